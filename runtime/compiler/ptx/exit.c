/* Makes PTX's `exit` a return from the kernel, by inlining every function on the way to it. */
#include "runtime/compiler/ptx/ptx.h"

#define EXIT_MARKER "kiln.exit"

void ptx_build_exit(struct ptx *ptx)
{
    LLVMModuleRef module = kiln_builder_module(ptx->builder);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(ptx->context), NULL, 0, false);
    LLVMValueRef marker =
        LLVMGetNamedFunction(module, EXIT_MARKER) ?: LLVMAddFunction(module, EXIT_MARKER, type);
    LLVMBuildCall2(ptx->builder, type, marker, NULL, 0, "");
    LLVMBuildUnreachable(ptx->builder);
    ptx_begin_block(ptx);
}

/* By now only kernels are external. */
static bool is_kernel(LLVMValueRef function)
{
    return LLVMGetLinkage(function) == LLVMExternalLinkage;
}

static void mark_holders(const GPtrArray *instructions, GHashTable *marked)
{
    FOR_EACH_VALUE (instruction, instructions) {
        LLVMValueRef caller = kiln_function_of(instruction);
        if (is_kernel(caller) || !g_hash_table_add(marked, caller))
            continue;
        kiln_remove_attribute(caller, LLVMAttributeFunctionIndex, "noinline");
        kiln_add_attribute(caller, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        g_autoptr(GPtrArray) calls = kiln_calls_of(caller);
        mark_holders(calls, marked);
    }
}

int ptx_inline_into_kernels(struct kiln_build *build, LLVMModuleRef module,
                            const GPtrArray *instructions)
{
    g_autoptr(GHashTable) marked = g_hash_table_new(NULL, NULL);
    mark_holders(instructions, marked);
    return kiln_run_passes(module, NULL, "always-inline", &build->failure);
}

int ptx_lower_exits(struct kiln_build *build, LLVMModuleRef module)
{
    LLVMValueRef marker = LLVMGetNamedFunction(module, EXIT_MARKER);
    if (!marker)
        return 0;
    g_autoptr(GPtrArray) exits = kiln_calls_of(marker);
    KILN_TRY(ptx_inline_into_kernels(build, module, exits));

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GPtrArray) calls = kiln_calls_of(marker);
    FOR_EACH_VALUE (call, calls) {
        if (!is_kernel(kiln_function_of(call)))
            return kiln_error_at(build, call,
                                 "Kiln does not support PTX's exit in a function that recurses or "
                                 "is called through a pointer");
        kiln_build_before(builder, call);
        LLVMBuildRetVoid(builder);
        LLVMInstructionEraseFromParent(LLVMGetNextInstruction(call));
        LLVMInstructionEraseFromParent(call);
    }
    return 0;
}
