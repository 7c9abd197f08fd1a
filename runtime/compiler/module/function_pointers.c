/* Makes every call direct.
 *
 *   before:  p = &f;  ...  p(x)
 *   after:   p = 4096;  ...  switch (p) { case 4096: f(x); case 4112: g(x); default: trap }
 *
 * A function's number is the same in all variants of a module, so one kernel can store it for
 * another, or for the host. It also keeps the call graph exact for the analysis of barriers. */
#include "runtime/compiler/module/module.h"
#include "runtime/compiler/ops.h"
#include "runtime/device/abi.h"

/* Numbers are even: in a pointer to a member function, the lowest bit means "virtual". */
enum { FIRST_NUMBER = 4096, NUMBER_STEP = 16 };

static LLVMValueRef number_of(LLVMContextRef context, unsigned index)
{
    return LLVMConstInt(LLVMInt64TypeInContext(context), FIRST_NUMBER + NUMBER_STEP * index, false);
}

static void replace_address(LLVMValueRef function, GPtrArray *numbered)
{
    g_autoptr(GPtrArray) calls = kiln_calls_of(function);
    unsigned uses = 0;
    FOR_EACH_USE (use, function)
        uses++;
    if (uses == calls->len)
        return;
    LLVMValueRef number = number_of(LLVMGetTypeContext(LLVMTypeOf(function)), numbered->len);
    LLVMReplaceAllUsesWith(function, LLVMConstIntToPtr(number, LLVMTypeOf(function)));
    FOR_EACH_VALUE (call, calls)
        LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, function);
    g_ptr_array_add(numbered, function);
}

static void build_case(LLVMBuilderRef builder, LLVMValueRef dispatcher, LLVMValueRef target)
{
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, LLVMCountParams(dispatcher));
    LLVMGetParams(dispatcher, operands);
    LLVMValueRef result = LLVMBuildCall2(builder, LLVMGlobalGetValueType(target), target, operands,
                                         LLVMCountParams(dispatcher) - 1, "");
    LLVMBuildRet(builder, LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind ? NULL : result);
}

/* Its parameters are the operands of `call`, of which the last is the pointer. */
static LLVMValueRef build_dispatcher(LLVMModuleRef module, LLVMValueRef call,
                                     const GPtrArray *numbered)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    unsigned count = LLVMGetNumOperands(call);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(LLVMGetOperand(call, i));
    LLVMValueRef dispatcher = LLVMAddFunction(
        module, "kiln.dispatch", LLVMFunctionType(LLVMTypeOf(call), types, count, false));
    LLVMSetLinkage(dispatcher, LLVMInternalLinkage);

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, dispatcher, ""));
    LLVMBasicBlockRef unknown = LLVMAppendBasicBlockInContext(context, dispatcher, "");
    LLVMValueRef number = LLVMBuildPtrToInt(builder, LLVMGetLastParam(dispatcher),
                                            LLVMInt64TypeInContext(context), "");
    LLVMValueRef choice = LLVMBuildSwitch(builder, number, unknown, numbered->len);
    for (unsigned i = 0; i < numbered->len; i++) {
        if (LLVMGlobalGetValueType(numbered->pdata[i]) != LLVMGetCalledFunctionType(call))
            continue;
        LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(context, dispatcher, "");
        LLVMAddCase(choice, number_of(context, i), block);
        LLVMPositionBuilderAtEnd(builder, block);
        build_case(builder, dispatcher, numbered->pdata[i]);
    }
    LLVMPositionBuilderAtEnd(builder, unknown);
    LLVMValueRef text =
        LLVMBuildGlobalStringPtr(builder, "the pointer is to a function of this type", "");
    kiln_build_dialect_op(
        builder, KILN_OP_TRAP,
        (LLVMValueRef[]){ kiln_constant(LLVMInt32TypeInContext(context), KILN_TRAP_ASSERTION),
                          text });
    LLVMBuildUnreachable(builder);
    return dispatcher;
}

static void dispatch(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef dispatcher)
{
    unsigned count = LLVMGetNumOperands(call);
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(call, i);
    kiln_build_before(builder, call);
    kiln_replace_instruction(call, LLVMBuildCall2(builder, LLVMGlobalGetValueType(dispatcher),
                                                  dispatcher, operands, count, ""));
}

void kiln_number_functions(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) numbered = g_ptr_array_new();
    FOR_EACH_FUNCTION (function, module)
        replace_address(function, numbered);

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GHashTable) dispatchers = g_hash_table_new(NULL, NULL);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_IN_FUNCTION (call, function) {
            if (!LLVMIsACallInst(call) || kiln_callee(call))
                continue;
            LLVMTypeRef type = LLVMGetCalledFunctionType(call);
            if (LLVMIsFunctionVarArg(type) || !g_hash_table_contains(dispatchers, type))
                g_hash_table_insert(dispatchers, type, build_dispatcher(module, call, numbered));
            dispatch(builder, call, g_hash_table_lookup(dispatchers, type));
        }
    }
}
