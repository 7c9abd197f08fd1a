/* Finds what the kernel needs, and turns away one whose units must be able to overtake each other.
 */
#include "runtime/compiler/simd/plan.h"

static const char *obstacle(LLVMValueRef instruction, LLVMValueRef kernel)
{
    bool in_kernel = kiln_function_of(instruction) == kernel;
    enum kiln_op op = kiln_op_of(instruction);
    if (op == KILN_OP_YIELD)
        return "a loop waits for another unit";
    if (op == KILN_OP_SYNC_OBJECT)
        return "a group waits at a barrier object of its own";
    if (!in_kernel && (simd_is_barrier(instruction) || simd_is_warp_operation(instruction) ||
                       op == KILN_OP_ONCE_BEGIN))
        return "units wait for each other in a function that cannot be inlined";
    if (in_kernel && LLVMIsAAllocaInst(instruction) &&
        !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        return "a private array has no fixed size";
    return NULL;
}

void simd_survey(struct simd_plan *plan)
{
    plan->has_barriers = plan->has_warp_operations = false;
    FOR_EACH_IN_FUNCTION (instruction, plan->job->kernel) {
        plan->has_warp_operations |= simd_is_warp_operation(instruction);
        if (!simd_is_barrier(instruction))
            continue;
        plan->has_barriers = true;
        /* Each copy would be a region of its own. */
        kiln_add_attribute(LLVMGetCalledValue(instruction), LLVMAttributeFunctionIndex,
                           "noduplicate", 0);
    }
}

int simd_check_operations(struct simd_plan *plan, struct kiln_failure *failure)
{
    FOR_EACH_FUNCTION (function, plan->module)
        FOR_EACH_IN_FUNCTION (instruction, function) {
            const char *reason = obstacle(instruction, plan->job->kernel);
            if (reason)
                return simd_refuse(failure, instruction, reason);
        }
    return 0;
}

static bool waits_for_lanes(LLVMValueRef instruction)
{
    return simd_is_warp_operation(instruction) && kiln_op_of(instruction) != KILN_OP_WARP_ACTIVE;
}

/* The warp operations that units can reach from `start` before they get to `end`. */
static GPtrArray *operations_between(const struct node *start, const struct node *end)
{
    GPtrArray *operations = g_ptr_array_new();
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(work, (void *)start);
    while (work->len) {
        struct node *node = g_ptr_array_steal_index(work, work->len - 1);
        if (!node || node == end || !g_hash_table_add(seen, node))
            continue;
        FOR_EACH_INSTRUCTION (instruction, node->block)
            if (simd_is_warp_operation(instruction))
                g_ptr_array_add(operations, instruction);
        g_ptr_array_extend(work, node->successors, NULL, NULL);
    }
    return operations;
}

static bool any_waits(GPtrArray *operations)
{
    FOR_EACH (LLVMValueRef, operation, operations)
        if (waits_for_lanes(operation))
            return true;
    return false;
}

/* Whether `mask` is known to name only lanes that took this side of the branch. */
static bool names_only_side(LLVMValueRef mask, const struct node *branch, unsigned side,
                            GPtrArray *on_side)
{
    enum kiln_op op = kiln_op_of(mask);
    if (LLVMGetInstructionOpcode(mask) == LLVMAnd)
        return names_only_side(LLVMGetOperand(mask, 0), branch, side, on_side) ||
               names_only_side(LLVMGetOperand(mask, 1), branch, side, on_side);
    if (op != KILN_OP_WARP_ACTIVE && op != KILN_OP_WARP_BALLOT && op != KILN_OP_WARP_MATCH)
        return false;
    LLVMValueRef vote = op == KILN_OP_WARP_BALLOT ? LLVMIsAZExtInst(LLVMGetOperand(mask, 1)) : NULL;
    return g_ptr_array_find(on_side, mask, NULL) ||
           (vote && side == 0 && LLVMGetOperand(vote, 0) == flow_condition(branch));
}

/* Lanes on the other side of a branch cannot join a warp operation. If they can only return or
 * reach a barrier, the vector code can tell a mistake; if they may reach another operation, it
 * cannot. */
static int check_split(const struct simd_plan *plan, struct simd_region *region,
                       const struct node *branch, struct kiln_failure *failure)
{
    g_autoptr(GPtrArray) first =
        operations_between(flow_successor(region->flow, branch, 0), branch->meeting);
    g_autoptr(GPtrArray) second =
        operations_between(flow_successor(region->flow, branch, 1), branch->meeting);
    GPtrArray *sides[] = { first, second };
    for (unsigned side = 0; side < 2; side++)
        FOR_EACH (LLVMValueRef, operation, sides[side]) {
            if (!waits_for_lanes(operation) ||
                names_only_side(LLVMGetOperand(operation, 0), branch, side, sides[side]))
                continue;
            region->may_miss_lanes = true;
            g_autoptr(GPtrArray) later = operations_between(branch->meeting, NULL);
            if (!plan->job->forced && (any_waits(sides[!side]) || any_waits(later)))
                return simd_refuse(failure, operation,
                                   "a warp operation may wait for lanes that took another branch");
        }
    return 0;
}

static int check_exits(struct simd_plan *plan, struct simd_region *region,
                       struct kiln_failure *failure)
{
    const struct node *waiting = flow_named(region->flow, FLOW_WAITING);
    const struct node *end = flow_named(region->flow, FLOW_END);
    region->may_return = end && end->predecessors->len > (waiting != NULL);
    region->exits_differ = waiting && waiting->mixed && region->exits->len > 1;
    region->notes_live_units = waiting && region->may_return && end->mixed;
    plan->units_leave |= region->notes_live_units;

    unsigned lenient = 0;
    FOR_EACH (struct simd_region *, next, region->exits)
        lenient += kiln_op_of(next->barrier) != KILN_OP_SYNC_BLOCK;
    if (region->exits_differ && (waiting->mixed & BY_UNIT) && lenient > 1)
        return simd_refuse(failure, ((struct simd_region *)region->exits->pdata[0])->barrier,
                           "units may meet at different calls of a group's sync");
    return 0;
}

int simd_check_convergence(struct simd_plan *plan, struct kiln_failure *failure)
{
    FOR_EACH (struct simd_region *, region, plan->regions) {
        if (check_exits(plan, region, failure))
            return failure->code;
        FOR_EACH (struct node *, node, region->flow->nodes)
            if (plan->has_warp_operations && (node->splits & BY_LANE) &&
                check_split(plan, region, node, failure))
                return failure->code;
    }
    ((struct simd_region *)plan->regions->pdata[0])->notes_live_units = plan->units_leave;
    return 0;
}
