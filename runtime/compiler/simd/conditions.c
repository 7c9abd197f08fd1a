/* Recognises conditions that can be decided for many lanes at once. */
#include "runtime/compiler/simd/plan.h"

static const struct {
    LLVMIntPredicate negated, mirrored;
} predicates[] = {
    [LLVMIntEQ] = { LLVMIntNE, LLVMIntEQ },    [LLVMIntNE] = { LLVMIntEQ, LLVMIntNE },
    [LLVMIntUGT] = { LLVMIntULE, LLVMIntULT }, [LLVMIntUGE] = { LLVMIntULT, LLVMIntULE },
    [LLVMIntULT] = { LLVMIntUGE, LLVMIntUGT }, [LLVMIntULE] = { LLVMIntUGT, LLVMIntUGE },
    [LLVMIntSGT] = { LLVMIntSLE, LLVMIntSLT }, [LLVMIntSGE] = { LLVMIntSLT, LLVMIntSLE },
    [LLVMIntSLT] = { LLVMIntSGE, LLVMIntSGT }, [LLVMIntSLE] = { LLVMIntSGT, LLVMIntSGE },
};

bool simd_match_bound(const struct simd_plan *plan, LLVMValueRef condition, bool wanted,
                      struct simd_bound *ret)
{
    if (!LLVMIsAICmpInst(condition))
        return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
    bool mirrored = shape_is_scalar(simd_shape(plan, LLVMGetOperand(condition, 0)));
    predicate = wanted ? predicate : predicates[predicate].negated;
    predicate = mirrored ? predicates[predicate].mirrored : predicate;
    LLVMValueRef value = LLVMGetOperand(condition, mirrored);
    LLVMValueRef limit = LLVMGetOperand(condition, !mirrored);
    const struct shape *shape = simd_shape(plan, value);
    if (shape->form != FORM_AFFINE || !shape_has_offsets(shape) ||
        !shape_is_scalar(simd_shape(plan, limit)) ||
        LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return false;
    *ret = (struct simd_bound){
        .value = value,
        .limit = limit,
        .predicate = predicate,
        .is_signed = predicate >= LLVMIntSGT,
        .is_upper = predicate == LLVMIntULT || predicate == LLVMIntULE || predicate == LLVMIntSLT ||
                    predicate == LLVMIntSLE,
    };
    return true;
}

bool simd_match_both(LLVMValueRef condition, bool wanted, LLVMValueRef *ret_terms)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(condition);
    bool is_logical =
        opcode == LLVMSelect && LLVMGetOperand(condition, 1 + wanted) ==
                                    LLVMConstInt(LLVMTypeOf(condition), !wanted, false);
    if (!is_logical && opcode != (wanted ? LLVMAnd : LLVMOr))
        return false;
    ret_terms[0] = LLVMGetOperand(condition, 0);
    ret_terms[1] = LLVMGetOperand(condition, is_logical ? 2 - wanted : 1);
    return true;
}
