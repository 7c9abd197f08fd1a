/* Only the compiler knows what symbol an expression such as `scale<float>` has. A source asks with
 *
 *   extern "C" { __device__ const void *__kiln_name_0 = (const void *)(scale<float>); }
 *
 * and so on from zero, which also instantiates the template. */
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/location.h"

#include <string.h>

static bool is_kernel(const Kiln__Module *message, const char *symbol)
{
    for (size_t i = 0; i < message->n_kernels; i++)
        if (g_str_equal(message->kernels[i]->symbol, symbol))
            return true;
    return false;
}

static LLVMValueRef without_casts(LLVMValueRef constant)
{
    while (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMAddrSpaceCast)
        constant = LLVMGetOperand(constant, 0);
    return constant;
}

/* A question about a variable stays, so that the variable does even if no kernel uses it. Several
 * parts of a link may ask the same. */
static void retire(LLVMValueRef question, LLVMValueRef named)
{
    g_autofree char *name = g_strconcat(kiln_name_of(named), ".named", NULL);
    LLVMSetValueName2(question, name, strlen(name));
    LLVMSetLinkage(question, LLVMWeakAnyLinkage);
    if (LLVMIsAFunction(named))
        LLVMSetInitializer(question, LLVMConstNull(LLVMGlobalGetValueType(question)));
}

int kiln_read_named_symbols(struct kiln_build *build, LLVMModuleRef module, Kiln__Module *message)
{
    for (size_t i = 0;; i++) {
        g_autofree char *name = g_strdup_printf("__kiln_name_%zu", i);
        LLVMValueRef question = LLVMGetNamedGlobal(module, name);
        if (!question || LLVMIsDeclaration(question))
            return 0;
        LLVMValueRef named = without_casts(LLVMGetInitializer(question));
        if (LLVMIsAGlobalVariable(named)
                ? kiln_space_of(named) == KILN_SPACE_SHARED
                : !LLVMIsAFunction(named) || !is_kernel(message, kiln_name_of(named)))
            return kiln_error_at(build, NULL,
                                 "name expression %zu is neither a kernel nor the address of a "
                                 "__device__ or __constant__ variable",
                                 i + 1);
        message->named_symbols = g_renew(char *, message->named_symbols, i + 1);
        message->named_symbols[message->n_named_symbols++] = g_strdup(kiln_name_of(named));
        retire(question, named);
    }
}
