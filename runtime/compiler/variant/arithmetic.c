/* Gives a value to the operations that LLVM leaves undefined and a GPU does not.
 * It must come before anything folds constants, inlining included. */
#include "runtime/compiler/variant/variant.h"

#include <math.h>

static bool is_constant_within(LLVMValueRef value, uint64_t low, uint64_t high)
{
    if (LLVMIsAConstantInt(value))
        return LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64 &&
               LLVMConstIntGetZExtValue(value) >= low && LLVMConstIntGetZExtValue(value) <= high;
    if (!LLVMIsAConstantDataVector(value))
        return false;
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(value)); i++)
        if (!is_constant_within(LLVMGetAggregateElement(value, i), low, high))
            return false;
    return true;
}

/* Divides by one in place of zero, and of -1, which traps under the lowest number. The new divisor
 * depends on the old one alone, so it is as uniform and as invariant. */
static void guard_division(LLVMBuilderRef builder, LLVMValueRef division, LLVMOpcode opcode)
{
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    if (is_constant_within(divisor, 1, INT8_MAX))
        return;
    kiln_build_before(builder, division);
    LLVMTypeRef type = LLVMTypeOf(divisor);
    LLVMValueRef one = kiln_constant(type, 1);
    LLVMValueRef traps =
        opcode == LLVMUDiv || opcode == LLVMURem
            ? LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstNull(type), "")
            : LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, divisor, one, ""), one, "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, traps, one, divisor, ""));
    if (opcode != LLVMSDiv || (LLVMIsConstant(traps) && LLVMIsNull(traps)))
        return;
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(type), "");
    LLVMSetOperand(
        division, 0,
        LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, dividend, ""), dividend, ""));
}

/* PTX shifts every bit out, and CUDA programs count on it, as in (1u << lanes) - 1. */
static void clamp_shift(LLVMBuilderRef builder, LLVMValueRef shift, LLVMOpcode opcode)
{
    LLVMValueRef value = LLVMGetOperand(shift, 0), amount = LLVMGetOperand(shift, 1);
    LLVMTypeRef type = LLVMTypeOf(amount);
    unsigned last = LLVMGetIntTypeWidth(kiln_scalar_type(type)) - 1;
    if (is_constant_within(amount, 0, last))
        return;
    kiln_build_before(builder, shift);
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntULE, amount, kiln_constant(type, last), "");
    LLVMValueRef result =
        opcode == LLVMAShr
            ? LLVMBuildAShr(builder, value,
                            LLVMBuildSelect(builder, fits, amount, kiln_constant(type, last), ""),
                            "")
            : LLVMBuildSelect(builder, fits, LLVMBuildBinOp(builder, opcode, value, amount, ""),
                              LLVMConstNull(type), "");
    kiln_replace_instruction(shift, result);
}

static LLVMValueRef unless(LLVMBuilderRef builder, LLVMValueRef result, LLVMValueRef real,
                           LLVMRealPredicate predicate, double bound, uint64_t instead)
{
    LLVMValueRef holds =
        LLVMBuildFCmp(builder, predicate, real, LLVMConstReal(LLVMTypeOf(real), bound), "");
    return LLVMBuildSelect(builder, holds, LLVMConstInt(LLVMTypeOf(result), instead, false), result,
                           "");
}

/* PTX converts to 32 or 64 bits, and saturates. LLVM's own saturating conversion has no vector code
 * on x86. */
static void saturate(LLVMBuilderRef builder, LLVMValueRef conversion, LLVMOpcode opcode)
{
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(conversion);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) > 64)
        return;
    kiln_build_before(builder, conversion);
    unsigned width = LLVMGetIntTypeWidth(type) > 32 ? 64 : 32,
             digits = width - (opcode == LLVMFPToSI);
    uint64_t highest = UINT64_MAX >> (64 - digits);
    LLVMValueRef result = LLVMBuildCast(builder, opcode, real,
                                        LLVMIntTypeInContext(LLVMGetTypeContext(type), width), "");
    result = unless(builder, result, real, LLVMRealOGE, ldexp(1, digits), highest);
    if (opcode == LLVMFPToSI) {
        result = unless(builder, result, real, LLVMRealOLE, -ldexp(1, digits), highest + 1);
        result = unless(builder, result, real, LLVMRealUNO, 0, 0);
    } else {
        result = unless(builder, result, real, LLVMRealULE, 0, 0);
    }
    kiln_replace_instruction(conversion, LLVMBuildTrunc(builder, result, type, ""));
}

static void define_as_on_a_gpu(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMOpcode opcode)
{
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        clamp_shift(builder, instruction, opcode);
    else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
        saturate(builder, instruction, opcode);
}

void kiln_define_arithmetic(struct kiln_variant *variant)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    bool cuda = variant->source->language == KILN__LANGUAGE__LANGUAGE_CUDA;
    FOR_EACH_FUNCTION (function, variant->module) {
        FOR_EACH_IN_FUNCTION (instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem ||
                opcode == LLVMURem)
                guard_division(builder, instruction, opcode);
            /* The built-ins, which have no lines, keep their operands in range. */
            else if (cuda && LLVMGetDebugLocLine(instruction))
                define_as_on_a_gpu(builder, instruction, opcode);
        }
    }
}
