/* Turns tests such as `lid < stride` and `lid == 0` into the end of the loop over a row.
 *
 * A guard is a branch whose arm only the row's first units enter. If a chunk's last unit failed all
 * the guards that it met, and the chunk did nothing outside their arms, then every later chunk
 * would take the same path and do nothing. This pass marks the nodes; the emitter keeps count. */
#include "runtime/compiler/simd/plan.h"

static bool rises_along_row(const struct shape *shape)
{
    return shape->across == FORM_AFFINE && shape->offsets[1] > 0 && shape->lowest >= 0 &&
           shape->highest < INT32_MAX && !(shape->variation & BY_TIME);
}

bool simd_is_guard(const struct simd_plan *plan, const struct node *node,
                   struct simd_bound *ret_bound, struct node **ret_arm)
{
    LLVMValueRef condition = flow_condition(node);
    FOR_EACH (struct node *, arm, node->successors) {
        struct simd_bound bound;
        bool wanted = condition &&
                      LLVMGetSuccessor(LLVMGetBasicBlockTerminator(node->block), 0) == arm->block;
        if (!condition || arm->predecessors->len > 1 || arm->loop != node->loop ||
            !simd_match_bound(plan, condition, wanted, &bound) ||
            LLVMGetIntTypeWidth(LLVMTypeOf(bound.value)) < 32 ||
            !rises_along_row(simd_shape(plan, bound.value)) ||
            (simd_shape(plan, bound.limit)->variation & (BY_COLUMN | BY_TIME)))
            continue;
        if (bound.predicate == LLVMIntEQ)
            bound.predicate = LLVMIntSLE;
        else if (!bound.is_upper)
            continue;
        *ret_bound = bound;
        if (ret_arm)
            *ret_arm = arm;
        return true;
    }
    return false;
}

/* The first chunk has already named the next barrier and saved the block's own values. */
static bool matters_in_every_chunk(const struct simd_plan *plan, LLVMValueRef instruction)
{
    switch (simd_marker_of(instruction)) {
    case MARKER_LEAVE:
        return false;
    case MARKER_SAVE:
        return g_array_index(plan->slots, struct simd_slot, simd_literal(instruction, 0))
                   .shape.variation &
               BY_UNIT;
    default:
        return simd_has_effect(instruction);
    }
}

void simd_find_guards(const struct simd_plan *plan, struct simd_phase *phase)
{
    unsigned guarded_until = 0;
    phase->runs_once = !plan->units_leave;
    FOR_EACH (struct node *, node, phase->flow->nodes) {
        node->is_guarded |= node->order < guarded_until;
        if (node->is_guarded) {
            guarded_until = MAX(guarded_until, node->tree_end);
            continue;
        }
        struct simd_bound bound;
        struct node *arm;
        if (simd_is_guard(plan, node, &bound, &arm))
            phase->has_guards = arm->is_guarded = true;
        else
            node->needs_whole_row = node->splits & (BY_LANE | BY_COLUMN | BY_TIME);
        FOR_EACH_INSTRUCTION (instruction, node->block)
            node->needs_whole_row |= matters_in_every_chunk(plan, instruction);
        phase->runs_once &= !node->needs_whole_row && !node->splits;
    }
    /* A row's last live unit is not known here. */
    phase->has_guards &= !plan->units_leave;
}
