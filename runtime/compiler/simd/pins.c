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
    g_auto(LLVMBuilderRef) builder = simd_builder_before(simd_first_after_phis(arm->block));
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

/* The only number from `first` to `last` for which `test` is `wanted`. */
static bool only_number(LLVMValueRef test, bool wanted, int64_t first, int64_t last, int64_t *ret)
{
    int64_t limit = LLVMConstIntGetSExtValue(LLVMGetOperand(test, 1));
    switch (LLVMGetICmpPredicate(test)) {
    case LLVMIntEQ:
    case LLVMIntNE:
        *ret = limit;
        return wanted == (LLVMGetICmpPredicate(test) == LLVMIntEQ);
    case LLVMIntSLT:
    case LLVMIntULT:
        *ret = wanted ? limit - 1 : limit;
        return first >= 0 && last <= INT32_MAX && *ret == (wanted ? first : last);
    case LLVMIntSGT:
    case LLVMIntUGT:
        *ret = wanted ? limit + 1 : limit;
        return first >= 0 && last <= INT32_MAX && *ret == (wanted ? last : first);
    default:
        return false;
    }
}

void simd_pin_columns(const struct simd_layout *layout, const struct flow *flow)
{
    int64_t last = layout->fused ? INT32_MAX : layout->columns - 1;
    FOR_EACH (struct node *, node, flow->nodes) {
        LLVMValueRef test = LLVMIsAICmpInst(flow_condition(node));
        if (!test || !LLVMIsAConstantInt(LLVMGetOperand(test, 1)) ||
            LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(test, 1))) != 32)
            continue;
        LLVMValueRef column = LLVMGetOperand(test, 0);
        int64_t added = 0, only;
        if (LLVMGetInstructionOpcode(column) == LLVMAdd &&
            LLVMIsAConstantInt(LLVMGetOperand(column, 1))) {
            added = LLVMConstIntGetSExtValue(LLVMGetOperand(column, 1));
            column = LLVMGetOperand(column, 0);
        }
        for (unsigned side = 0; side < 2 && simd_marker_of(column) == MARKER_COLUMN; side++) {
            const struct node *arm = flow_successor(flow, node, side);
            if (arm->predecessors->len == 1 &&
                only_number(test, side == 0, added, added + last, &only))
                pin_arm(flow, arm, column, kiln_constant(LLVMTypeOf(column), only - added));
        }
    }
}
