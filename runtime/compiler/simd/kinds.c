/* Sorts instructions by what the vectoriser may do with them. */
#include "runtime/compiler/simd/plan.h"

bool simd_is_barrier(LLVMValueRef instruction)
{
    return kiln_kind_of(instruction) == KILN_KIND_BARRIER;
}

bool simd_is_warp_operation(LLVMValueRef instruction)
{
    return kiln_kind_of(instruction) == KILN_KIND_WARP;
}

bool simd_names_whole_warp(LLVMValueRef instruction)
{
    enum kiln_op op = kiln_op_of(instruction);
    if (!simd_is_warp_operation(instruction) || op == KILN_OP_WARP_ACTIVE ||
        op == KILN_OP_SUB_GROUP)
        return false;
    LLVMValueRef mask = LLVMGetOperand(instruction, 0);
    return mask == LLVMConstAllOnes(LLVMTypeOf(mask));
}

bool simd_is_query(LLVMValueRef instruction)
{
    enum kiln_op_kind kind = kiln_kind_of(instruction);
    return kind == KILN_KIND_QUERY || kind == KILN_KIND_POSITION;
}

bool simd_is_once_call(LLVMValueRef instruction)
{
    return simd_calls(instruction, SIMD_ONCE_PREFIX);
}

static bool calls_one_of(LLVMValueRef instruction, const char *const *names)
{
    if (!LLVMIsAIntrinsicInst(instruction))
        return false;
    for (; *names; names++)
        if (simd_calls(instruction, *names))
            return true;
    return false;
}

bool simd_is_hint(LLVMValueRef instruction)
{
    static const char *const hints[] = {
        "llvm.assume",    "llvm.lifetime",   "llvm.experimental.noalias",
        "llvm.dbg",       "llvm.prefetch",   "llvm.invariant",
        "llvm.donothing", "llvm.sideeffect", NULL,
    };
    return calls_one_of(instruction, hints);
}

bool simd_is_division(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return (opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem) &&
           !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
}

bool simd_is_lanewise(LLVMValueRef instruction)
{
    static const char *const intrinsics[] = {
        "llvm.fmuladd",      "llvm.fma",        "llvm.fabs",
        "llvm.sqrt",         "llvm.minnum",     "llvm.maxnum",
        "llvm.minimum",      "llvm.maximum",    "llvm.smin",
        "llvm.smax",         "llvm.umin",       "llvm.umax",
        "llvm.abs",          "llvm.copysign",   "llvm.floor",
        "llvm.ceil",         "llvm.trunc",      "llvm.rint",
        "llvm.nearbyint",    "llvm.round",      "llvm.roundeven",
        "llvm.canonicalize", "llvm.is.fpclass", "llvm.ctpop",
        "llvm.ctlz",         "llvm.cttz",       "llvm.bswap",
        "llvm.bitreverse",   "llvm.fshl",       "llvm.fshr",
        "llvm.sadd.sat",     "llvm.ssub.sat",   "llvm.uadd.sat",
        "llvm.usub.sat",     "llvm.fptosi.sat", "llvm.fptoui.sat",
        "llvm.sin",          "llvm.cos",        "llvm.exp",
        "llvm.exp2",         "llvm.log",        "llvm.log2",
        "llvm.log10",        "llvm.pow",        NULL,
    };
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMFNeg:
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMGetElementPtr:
        return true;
    case LLVMCall:
        return calls_one_of(instruction, intrinsics);
    default:
        return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
    }
}

static bool touches_no_memory(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    LLVMAttributeRef memory =
        callee ? kiln_attribute(callee, LLVMAttributeFunctionIndex, "memory") : NULL;
    return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

bool simd_has_effect(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
        return true;
    case LLVMCall:
        return simd_is_warp_operation(instruction) ||
               (!simd_is_hint(instruction) && !simd_is_query(instruction) &&
                !touches_no_memory(instruction));
    default:
        return false;
    }
}

bool simd_keeps_scalar(LLVMValueRef call, unsigned operand)
{
    static const char *const with_flag[] = { "llvm.abs", "llvm.ctlz", "llvm.cttz",
                                             "llvm.is.fpclass", NULL };
    return operand == 1 && calls_one_of(call, with_flag);
}

unsigned simd_operand_count(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

static LLVMValueRef rebuild_intrinsic(LLVMBuilderRef builder, LLVMValueRef call, LLVMTypeRef type,
                                      LLVMValueRef *operands)
{
    bool converts = simd_calls(call, "llvm.fptosi.sat") || simd_calls(call, "llvm.fptoui.sat");
    LLVMTypeRef overloads[] = { converts ? type : LLVMTypeOf(operands[0]),
                                LLVMTypeOf(operands[0]) };
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        kiln_builder_module(builder), LLVMGetIntrinsicID(LLVMGetCalledValue(call)), overloads,
        1 + converts);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, operands,
                          LLVMGetNumArgOperands(call), "");
}

static LLVMValueRef rebuild(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMTypeRef type,
                            LLVMValueRef *operands)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operands[0], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), operands[0],
                             operands + 1, LLVMGetNumOperands(instruction) - 1, "");
    case LLVMCall:
        return rebuild_intrinsic(builder, instruction, type, operands);
    default:
        return LLVMIsACastInst(instruction)
                   ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                   : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

LLVMValueRef simd_rebuild(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMTypeRef type,
                          LLVMValueRef *operands)
{
    LLVMValueRef built = rebuild(builder, instruction, type, operands);
    if (LLVMGetInstructionOpcode(built) == LLVMGetInstructionOpcode(instruction) &&
        LLVMCanValueUseFastMathFlags(instruction) && LLVMCanValueUseFastMathFlags(built))
        LLVMSetFastMathFlags(built, LLVMGetFastMathFlags(instruction));
    if (LLVMIsAUIToFPInst(instruction) && LLVMIsAUIToFPInst(built))
        LLVMSetNNeg(built, LLVMGetNNeg(instruction));
    return built;
}
