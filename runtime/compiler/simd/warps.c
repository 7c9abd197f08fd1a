/* Decides whether a warp operation under a branch can run in lock-step.
 *
 * The lanes that took the other side cannot join it. If its mask names one of them, that lane
 * either returns, which is fine; or waits elsewhere, an error that the vector code finds at run
 * time; or joins from another call of the same operation with the same mask. Only fibers can run
 * that. */
#include "runtime/compiler/simd/plan.h"

enum { DEEPEST_MASK = 4 };

static bool waits_for_lanes(LLVMValueRef instruction)
{
    return simd_is_warp_operation(instruction) && kiln_op_of(instruction) != KILN_OP_WARP_ACTIVE;
}

/* Such a mask is made for the lanes that go one way together. */
static bool comes_from_vote(LLVMValueRef mask, unsigned depth)
{
    enum kiln_op op = kiln_op_of(mask);
    if (op == KILN_OP_WARP_ACTIVE || op == KILN_OP_WARP_BALLOT || op == KILN_OP_WARP_MATCH)
        return true;
    if (depth == DEEPEST_MASK || (!LLVMIsABinaryOperator(mask) && !LLVMIsAPHINode(mask)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(mask); i++)
        if (comes_from_vote(LLVMGetOperand(mask, i), depth + 1))
            return true;
    return false;
}

static bool may_pair(LLVMValueRef one, LLVMValueRef other)
{
    if (kiln_op_of(one) != kiln_op_of(other))
        return false;
    LLVMValueRef left = LLVMGetOperand(one, 0), right = LLVMGetOperand(other, 0);
    bool told_apart = (LLVMIsAConstant(left) && LLVMIsAConstant(right)) ||
                      comes_from_vote(left, 0) || comes_from_vote(right, 0);
    return left == right || !told_apart;
}

/* The nodes that units reach from `start` without passing `end`. */
static GPtrArray *nodes_between(const struct node *start, const struct node *end)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, (void *)end);
    if (g_hash_table_add(seen, (void *)start))
        g_ptr_array_add(nodes, (void *)start);
    for (unsigned next = 0; next < nodes->len; next++)
        FOR_EACH (struct node *, to, ((struct node *)nodes->pdata[next])->successors)
            if (g_hash_table_add(seen, to))
                g_ptr_array_add(nodes, to);
    return nodes;
}

/* Whether lanes from `start` that miss `operation` can come to a partner of it later. */
static bool may_join_later(const struct node *start, const struct node *home,
                           LLVMValueRef operation)
{
    g_autoptr(GPtrArray) nodes = nodes_between(start, home);
    FOR_EACH (const struct node *, node, nodes) {
        FOR_EACH (const struct node *, to, node->successors)
            if (node->order > home->order && flow_closes_loop(node, to) && flow_in_loop(home, to) &&
                !comes_from_vote(LLVMGetOperand(operation, 0), 0))
                return true;
        if (node->order > home->order)
            FOR_EACH_INSTRUCTION (other, node->block)
                if (may_pair(operation, other))
                    return true;
    }
    return false;
}

/* Whether the way to `node` tests that a vote had every lane, as a fast path for whole warps does.
 */
static bool follows_full_vote(const struct flow *flow, const struct node *node)
{
    for (; node->parent; node = node->parent) {
        LLVMValueRef test = LLVMIsAICmpInst(flow_condition(node->parent));
        if (test && LLVMGetICmpPredicate(test) == LLVMIntEQ && node->predecessors->len == 1 &&
            flow_successor(flow, node->parent, 0) == node &&
            kiln_op_of(LLVMGetOperand(test, 0)) == KILN_OP_WARP_BALLOT &&
            LLVMGetOperand(test, 1) == LLVMConstAllOnes(LLVMTypeOf(LLVMGetOperand(test, 1))))
            return true;
    }
    return false;
}

static int check_side(const struct simd_plan *plan, struct simd_phase *phase,
                      const struct node *branch, unsigned side, struct kiln_failure *failure)
{
    const struct node *other = flow_successor(phase->flow, branch, !side);
    g_autoptr(GPtrArray) nodes =
        nodes_between(flow_successor(phase->flow, branch, side), branch->meeting);
    FOR_EACH (const struct node *, node, nodes)
        FOR_EACH_INSTRUCTION (operation, node->block) {
            if (!waits_for_lanes(operation))
                continue;
            phase->may_miss_lanes = true;
            /* The phase before a round has the same code, with the kernel's own branches. */
            if (!plan->task->forced && !phase->is_round && !follows_full_vote(phase->flow, node) &&
                may_join_later(other, node, operation))
                return simd_refuse(failure, operation,
                                   "a warp operation may wait for lanes that took another branch");
        }
    return 0;
}

int simd_check_warps(const struct simd_plan *plan, struct simd_phase *phase,
                     struct kiln_failure *failure)
{
    FOR_EACH (const struct node *, branch, phase->flow->nodes)
        for (unsigned side = 0; side < 2 && (branch->splits & BY_LANE); side++)
            if (check_side(plan, phase, branch, side, failure))
                return failure->code;
    return 0;
}

static bool keeps_lanes_together(const struct node *node)
{
    for (const struct node *above = node; above; above = above->parent)
        if ((above->partial & BY_LANE) || ((above->uneven & BY_LANE) && flow_in_loop(node, above)))
            return false;
    return true;
}

bool simd_warp_is_whole(const struct simd_plan *plan, const struct node *node)
{
    if (plan->task->key->partial_blocks || plan->layout.columns % plan->layout.lanes)
        return false;
    const struct simd_phase *first = plan->phases->pdata[0];
    if (LLVMGetBasicBlockParent(node->block) != first->function)
        FOR_EACH (const struct simd_phase *, phase, plan->phases) {
            const struct node *waiting = flow_named(phase->flow, FLOW_WAITING);
            if (waiting && !keeps_lanes_together(waiting))
                return false;
        }
    return keeps_lanes_together(node);
}
