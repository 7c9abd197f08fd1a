/* Brings back the 32-bit index that LLVM has folded into shifts of a 64-bit value, so that its
 * shape can be followed.
 *
 *   before:  ((x << 32) + (c << 32)) >> 32
 *   after:   sext(trunc(x) + c) */
#include "runtime/compiler/simd/plan.h"

enum { HALF = 32, DEEPEST = 4 };

/* The upper half of `value` if its lower half is zero, or NULL. */
static LLVMValueRef upper_half(LLVMBuilderRef builder, LLVMValueRef value, unsigned depth)
{
    LLVMTypeRef half = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value)));
    if (LLVMIsAConstantInt(value)) {
        uint64_t number = LLVMConstIntGetZExtValue(value);
        return number & UINT32_MAX ? NULL : LLVMConstInt(half, number >> HALF, false);
    }
    if (!LLVMIsABinaryOperator(value) || depth == DEEPEST)
        return NULL;

    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    if (opcode == LLVMShl && LLVMIsAConstantInt(right) && simd_literal(value, 1) >= HALF)
        return LLVMBuildShl(builder, LLVMBuildTrunc(builder, left, half, ""),
                            LLVMConstInt(half, simd_literal(value, 1) - HALF, false), "");
    LLVMValueRef halves[] = { upper_half(builder, left, depth + 1),
                              upper_half(builder, right, depth + 1) };
    if (opcode == LLVMMul && (halves[0] || halves[1]))
        return halves[0]
                   ? LLVMBuildMul(builder, halves[0], LLVMBuildTrunc(builder, right, half, ""), "")
                   : LLVMBuildMul(builder, LLVMBuildTrunc(builder, left, half, ""), halves[1], "");
    bool keeps_halves_apart = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMAnd ||
                              opcode == LLVMOr || opcode == LLVMXor;
    return keeps_halves_apart && halves[0] && halves[1]
               ? LLVMBuildBinOp(builder, opcode, halves[0], halves[1], "")
               : NULL;
}

void simd_narrow_indices(struct simd_plan *plan)
{
    LLVMTypeRef wide = LLVMInt64TypeInContext(plan->context);
    FOR_EACH_IN_FUNCTION (shift, plan->task->kernel) {
        if (LLVMGetInstructionOpcode(shift) != LLVMAShr || LLVMTypeOf(shift) != wide ||
            !LLVMIsAConstantInt(LLVMGetOperand(shift, 1)) || simd_literal(shift, 1) > HALF)
            continue;
        g_auto(LLVMBuilderRef) builder = simd_builder_before(shift);
        LLVMValueRef index = upper_half(builder, LLVMGetOperand(shift, 0), 0);
        if (index)
            kiln_replace_instruction(
                shift, LLVMBuildShl(builder, LLVMBuildSExt(builder, index, wide, ""),
                                    simd_i64(builder, HALF - simd_literal(shift, 1)), ""));
    }
}
