/* Finds what the kernel needs, and turns away one that the vector code cannot run. */
#include "runtime/compiler/simd/plan.h"

static const char *obstacle(LLVMValueRef instruction, LLVMValueRef kernel)
{
    bool in_kernel = kiln_function_of(instruction) == kernel;
    enum kiln_op op = kiln_op_of(instruction);
    if (kiln_kind_of(instruction) == KILN_KIND_OBJECT)
        return "a group waits at a barrier object of its own";
    if (!in_kernel && (simd_is_barrier(instruction) || simd_is_warp_operation(instruction) ||
                       op == KILN_OP_ONCE_BEGIN))
        return "units wait for each other in a function that cannot be inlined";
    if (in_kernel && LLVMIsAAllocaInst(instruction) &&
        !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        return "a private array has no fixed size";
    return NULL;
}

/* Each copy would be a phase of its own. */
void simd_let_barriers_be_copied(const struct simd_plan *plan, bool lets)
{
    FOR_EACH_IN_FUNCTION (instruction, plan->task->kernel) {
        if (!simd_is_barrier(instruction))
            continue;
        LLVMValueRef barrier = LLVMGetCalledValue(instruction);
        if (lets)
            kiln_remove_attribute(barrier, LLVMAttributeFunctionIndex, "noduplicate");
        else
            kiln_add_attribute(barrier, LLVMAttributeFunctionIndex, "noduplicate", 0);
    }
}

void simd_survey(struct simd_plan *plan)
{
    plan->has_barriers = plan->has_warp_operations = plan->needs_whole_warps = plan->has_loops =
        plan->polls = false;
    struct flow *flow = flow_new(plan->task->kernel);
    FOR_EACH (struct node *, node, flow->nodes)
        plan->has_loops |= node->loop != NULL;
    flow_free(flow);
    FOR_EACH_IN_FUNCTION (instruction, plan->task->kernel) {
        plan->has_warp_operations |= simd_is_warp_operation(instruction);
        plan->needs_whole_warps |=
            simd_is_warp_operation(instruction) && kiln_op_of(instruction) != KILN_OP_SUB_GROUP;
        plan->polls |= kiln_op_of(instruction) == KILN_OP_YIELD;
        plan->has_barriers |= simd_is_barrier(instruction) || plan->polls;
    }
    simd_let_barriers_be_copied(plan, false);
}

int simd_check_operations(struct simd_plan *plan, struct kiln_failure *failure)
{
    FOR_EACH_FUNCTION (function, plan->module)
        FOR_EACH_IN_FUNCTION (instruction, function) {
            const char *reason = obstacle(instruction, plan->task->kernel);
            if (reason)
                return simd_refuse(failure, instruction, reason);
        }
    return 0;
}

static int check_exits(struct simd_plan *plan, struct simd_phase *phase,
                       struct kiln_failure *failure)
{
    const struct node *waiting = flow_named(phase->flow, FLOW_WAITING);
    const struct node *end = flow_named(phase->flow, FLOW_END);
    phase->may_return = end && end->predecessors->len > (waiting != NULL);
    phase->exits_differ = waiting && waiting->mixed && phase->exits->len > 1;
    phase->notes_live_units = waiting && phase->may_return && end->mixed;
    plan->units_leave |= phase->notes_live_units;

    if (plan->layout.across_blocks && phase->exits_differ && (waiting->mixed & BY_LANE))
        return KILN_FAIL(failure, UNSUPPORTED, "its blocks may be at different barriers");

    unsigned lenient = 0;
    FOR_EACH (struct simd_phase *, next, phase->exits)
        lenient += kiln_op_of(next->barrier) != KILN_OP_SYNC_BLOCK;
    if (phase->exits_differ && (waiting->mixed & BY_UNIT) && lenient > 1)
        return simd_refuse(failure, ((struct simd_phase *)phase->exits->pdata[0])->barrier,
                           "units may meet at different calls of a group's sync");
    return 0;
}

int simd_check_convergence(struct simd_plan *plan, struct kiln_failure *failure)
{
    FOR_EACH (struct simd_phase *, phase, plan->phases) {
        if (check_exits(plan, phase, failure) ||
            (plan->needs_whole_warps && simd_check_warps(plan, phase, failure)))
            return failure->code;
    }
    ((struct simd_phase *)plan->phases->pdata[0])->notes_live_units = plan->units_leave;
    return 0;
}
