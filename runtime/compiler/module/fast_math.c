/* With --use_fast_math, nvcc divides floats as __fdividef() does, so that a divisor over 2^126
 * gives zero. The headers see to the functions that the option replaces.
 *
 *   before:  x / y
 *   after:   __kiln_fast_divide(x, y) */
#include "runtime/compiler/module/module.h"

#include <llvm-c/DebugInfo.h>

#define DIVIDE "__kiln_fast_divide"

static bool asks_for_fast_division(const Kiln__SourceTask *task)
{
    bool is_fast = false, is_exact = false;
    for (size_t i = 0; i < task->n_options; i++) {
        is_fast |= g_str_equal(task->options[i], "--use_fast_math");
        if (g_str_has_prefix(task->options[i], "--prec-div="))
            is_exact = g_str_has_suffix(task->options[i], "true");
    }
    return is_fast && !is_exact;
}

void kiln_apply_fast_math(const Kiln__SourceTask *task, LLVMModuleRef module)
{
    if (!asks_for_fast_division(task))
        return;
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    LLVMTypeRef real = LLVMFloatTypeInContext(LLVMGetModuleContext(module));
    LLVMTypeRef type = LLVMFunctionType(real, (LLVMTypeRef[]){ real, real }, 2, false);
    LLVMValueRef divide =
        LLVMGetNamedFunction(module, DIVIDE) ?: LLVMAddFunction(module, DIVIDE, type);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_IN_FUNCTION (division, function) {
            /* Kiln's headers have no lines, and their divisions stay exact. */
            if (LLVMGetInstructionOpcode(division) != LLVMFDiv || LLVMTypeOf(division) != real ||
                !LLVMInstructionGetDebugLoc(division))
                continue;
            LLVMValueRef operands[] = { LLVMGetOperand(division, 0), LLVMGetOperand(division, 1) };
            kiln_build_before(builder, division);
            kiln_replace_instruction(division,
                                     LLVMBuildCall2(builder, type, divide, operands, 2, ""));
        }
    }
}
