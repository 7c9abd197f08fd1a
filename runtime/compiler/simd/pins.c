/* Uses what a branch proves: in the arm of `lid == 0`, all that follows from `lid` is the same in
 * every lane, so gathers and masks there become scalar code.
 *
 *   before:  x = first + lid;  if (lid == 0) load a[max(x - 1, 0)]
 *   after:   x = first + lid;  if (lid == 0) load a[max(first + 0 - 1, 0)] */
#include "runtime/compiler/simd/plan.h"

enum { DEEPEST = 12 };

struct pin {
    const struct flow *flow;
    const struct node *arm;
    LLVMBuilderRef builder;
    GHashTable *pinned; /* What stands for each value from outside the arm. */
};

static bool is_in_arm(const struct pin *pin, LLVMValueRef instruction)
{
    const struct node *node =
        g_hash_table_lookup(pin->flow->node_of, LLVMGetInstructionParent(instruction));
    return node->order >= pin->arm->order && node->order < pin->arm->tree_end;
}

static LLVMValueRef pinned(const struct pin *pin, LLVMValueRef value, unsigned depth)
{
    LLVMValueRef known = g_hash_table_lookup(pin->pinned, value);
    if (known)
        return known;
    if (!LLVMIsAInstruction(value) || !simd_is_lanewise(value) || simd_is_division(value) ||
        LLVMIsAFreezeInst(value) || depth == DEEPEST || is_in_arm(pin, value))
        return value;

    known = value;
    for (unsigned i = 0; i < simd_operand_count(value); i++) {
        LLVMValueRef operand = pinned(pin, LLVMGetOperand(value, i), depth + 1);
        if (operand == LLVMGetOperand(value, i))
            continue;
        if (known == value)
            known = LLVMInstructionClone(value);
        LLVMSetOperand(known, i, operand);
    }
    if (known != value)
        simd_move(known, pin->builder);
    g_hash_table_insert(pin->pinned, value, known);
    return known;
}

static void pin_arm(const struct flow *flow, const struct node *arm, LLVMValueRef column,
                    LLVMValueRef constant)
{
    g_autoptr(SimdBuilder) builder = simd_builder_before(simd_first_after_phis(arm->block));
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    struct pin pin = { flow, arm, builder, values };
    g_hash_table_insert(values, column, constant);
    for (unsigned i = arm->order; i < arm->tree_end; i++)
        FOR_EACH_INSTRUCTION (user, ((struct node *)flow->nodes->pdata[i])->block)
            for (int o = 0; o < LLVMGetNumOperands(user); o++) {
                LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(user, o));
                if (operand && !LLVMIsAPHINode(user) && simd_marker_of(user) != MARKER_SAVE)
                    LLVMSetOperand(user, o, pinned(&pin, operand, 0));
            }
}

/* The only column for which `test` is `wanted`, or NULL. */
static LLVMValueRef only_column(const struct simd_layout *layout, LLVMValueRef test, bool wanted)
{
    LLVMValueRef limit = LLVMGetOperand(test, 1);
    int64_t number = LLVMConstIntGetSExtValue(limit);
    int64_t last = layout->fused ? INT32_MAX : layout->columns - 1, only;
    switch (LLVMGetICmpPredicate(test)) {
    case LLVMIntEQ:
    case LLVMIntNE:
        return wanted == (LLVMGetICmpPredicate(test) == LLVMIntEQ) ? limit : NULL;
    case LLVMIntSLT:
    case LLVMIntULT:
        only = wanted ? number - 1 : number;
        return only == (wanted ? 0 : last) ? kiln_constant(LLVMTypeOf(limit), only) : NULL;
    case LLVMIntSGT:
    case LLVMIntUGT:
        only = wanted ? number + 1 : number;
        return only == (wanted ? last : 0) ? kiln_constant(LLVMTypeOf(limit), only) : NULL;
    default:
        return NULL;
    }
}

void simd_pin_columns(const struct simd_layout *layout, const struct flow *flow)
{
    FOR_EACH (struct node *, node, flow->nodes) {
        LLVMValueRef test = LLVMIsAICmpInst(flow_condition(node));
        if (!test || simd_marker_of(LLVMGetOperand(test, 0)) != MARKER_COLUMN ||
            !LLVMIsAConstantInt(LLVMGetOperand(test, 1)))
            continue;
        for (unsigned side = 0; side < 2; side++) {
            const struct node *arm = flow_successor(flow, node, side);
            LLVMValueRef column = only_column(layout, test, side == 0);
            if (column && arm->predecessors->len == 1)
                pin_arm(flow, arm, LLVMGetOperand(test, 0), column);
        }
    }
}
