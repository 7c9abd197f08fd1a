/* Walks a phase's flow tree for one chunk.
 *
 * A branch on which the chunk agrees stays a branch. Otherwise both sides run in turn, each under a
 * mask, and are skipped when it is empty. Units that cannot jump to a node at once leave a flag or
 * a mask in its arrival, and control falls through the rest of the tree until it gets there.
 * Where lanes seldom disagree, an arm or a loop gets a second copy without masks. */
#include "runtime/compiler/simd/emit/arrival.h"

#include <llvm-c/DebugInfo.h>

enum {
    UNSKIPPED_SIZE = 12,  /* A shorter arm runs in less time than the test that would skip it. */
    SIZE_PER_ACCESS = 24, /* With fewer accesses than this, masks cost too little for a copy. */
};

static void emit_node(struct emitter *e, const struct node *node, const struct scope *scope);

static struct node *node_at(const struct emitter *e, unsigned order)
{
    return e->phase->flow->nodes->pdata[order];
}

static struct node *successor(const struct emitter *e, const struct node *node, unsigned index)
{
    return flow_successor(e->phase->flow, node, index);
}

/* Spends the budget on an unmasked copy of the nodes from `first` to `end`, if that pays. */
static bool buy_copy(struct emitter *e, const struct node *first, unsigned end, unsigned variation)
{
    unsigned size = 0, accesses = 0;
    for (unsigned i = first->order; i < end && size <= (unsigned)e->budget; i++) {
        const struct node *node = node_at(e, i);
        bool has_own_copy = node->loop && node->loop->order > first->order && node->loop->uneven;
        size += node->size * e->parts;
        accesses += has_own_copy ? 0 : node->accesses * e->parts;
    }
    if ((variation & BY_DATA) || first->is_rare || accesses * SIZE_PER_ACCESS < size ||
        size > (unsigned)e->budget)
        return false;
    e->budget -= (int)size;
    return true;
}

static bool is_only_arithmetic(const struct node *node)
{
    if (node->size > UNSKIPPED_SIZE || node->tree_end > node->order + 1 || node->loop == node ||
        node->successors->len != 1)
        return false;
    FOR_EACH_INSTRUCTION (instruction, node->block)
        if (!LLVMIsATerminatorInst(instruction) && !LLVMIsAPHINode(instruction) &&
            (!simd_is_lanewise(instruction) || simd_is_division(instruction)))
            return false;
    return true;
}

static void arrive(struct emitter *e, const struct node *node)
{
    struct arrival *arrival = arrival_of(e, node);
    struct scope narrowed;
    const struct scope *scope = arrival->scope;
    LLVMValueRef anyone = NULL;
    if (emit_is_live(e) && arrival->waited_for) {
        if (arrival->by_mask) {
            narrowed = arrival_units(e, arrival);
            scope = &narrowed;
            anyone = scope_any(e, scope);
            if (arrival->is_arm && !LLVMIsNull(anyone) && is_only_arithmetic(node))
                anyone = simd_bool(e->builder, true);
        } else {
            anyone = emit_get(e, arrival->flag);
        }
    }

    LLVMBasicBlockRef after = emit_new_block(e);
    if (!anyone || LLVMIsNull(anyone))
        emit_jump(e, after);
    else if (LLVMIsAConstantInt(anyone))
        emit_jump(e, arrival->entry);
    else if (!node->is_rare)
        LLVMBuildCondBr(e->builder, anyone, arrival->entry, after);
    else
        emit_mark_likely(LLVMBuildCondBr(e->builder, LLVMBuildNot(e->builder, anyone, ""), after,
                                         arrival->entry));
    emit_enter(e, arrival->entry);
    if (emit_is_live(e))
        emit_node(e, node, scope);
    emit_enter(e, after);
}

static void emit_uniform_branch(struct emitter *e, const struct node *node,
                                const struct scope *scope)
{
    /* All parts that have units agree, but a part without any may hold anything. */
    LLVMValueRef condition = emit_base(e, flow_condition(node), 0);
    if (LLVMIsAConstantInt(condition)) {
        arrival_send(e, node, successor(e, node, LLVMIsNull(condition)), scope);
        return;
    }
    LLVMBasicBlockRef otherwise = emit_if(e, condition);
    arrival_send(e, node, successor(e, node, 0), scope);
    LLVMBasicBlockRef end = emit_else(e, otherwise);
    arrival_send(e, node, successor(e, node, 1), scope);
    emit_enter(e, end);
}

/* Handles the case that the whole chunk takes this side of the branch, if that is worth it. */
static void emit_shortcut(struct emitter *e, const struct node *node, unsigned side,
                          const struct scope *scope, LLVMBasicBlockRef rejoin)
{
    const struct node *to = successor(e, node, side);
    struct arrival *arrival = arrival_for_edge(e, node, to);
    bool loops = flow_closes_loop(node, to) && arrival->takes_jumps && arrival->scope == scope;
    bool stays = node->loop && arrival_of(e, node->loop)->again->takes_jumps &&
                 node->loop->uneven && to->size <= 1 && to->successors->len == 1 &&
                 to->successors->pdata[0] == node->loop;
    if (!loops && !(arrival->is_arm && (stays || buy_copy(e, to, to->tree_end, node->splits))))
        return;

    LLVMValueRef unanimous = emit_unanimous(e, flow_condition(node), side == 0);
    if (LLVMIsNull(unanimous))
        return;
    LLVMBasicBlockRef otherwise =
        loops || stays ? emit_if_likely(e, unanimous) : emit_if(e, unanimous);
    if (loops) {
        arrival_send(e, node, to, scope);
    } else {
        arrival_set_phis(e, arrival, node, scope);
        emit_node(e, to, scope);
        e->scope = scope;
    }
    emit_jump(e, rejoin);
    emit_enter(e, otherwise);
}

static void emit_split(struct emitter *e, const struct node *node, const struct scope *scope)
{
    if ((node->splits & BY_LANE) && !flow_is_about_rare(node))
        simd_explain(e->plan, LLVMGetBasicBlockTerminator(node->block),
                     "units may disagree at this branch, so what follows runs under a mask");
    LLVMBasicBlockRef rejoin = emit_new_block(e);
    for (unsigned side = 0; side < 2 && scope_is_full(e, scope); side++)
        emit_shortcut(e, node, side, scope, rejoin);

    LLVMValueRef condition = flow_condition(node);
    for (unsigned side = 0; side < 2; side++) {
        struct scope units = { .variation = scope->variation | node->splits };
        for (unsigned part = 0; part < e->parts; part++) {
            unsigned owner = emit_owner(e, part, units.variation);
            if (owner != part) {
                units.masks[part] = units.masks[owner];
                continue;
            }
            LLVMValueRef lanes = emit_vector(e, condition, part);
            units.masks[part] =
                mask_and(e, scope->masks[part], side ? LLVMBuildNot(e->builder, lanes, "") : lanes);
        }
        arrival_send(e, node, successor(e, node, side), &units);
    }
    if (node->meeting)
        arrival_expect(e, arrival_of(e, node->meeting));
    FOR_EACH (const struct node *, child, node->children)
        if (arrival_of(e, child)->is_arm)
            arrive(e, child);
    emit_enter(e, rejoin);
}

/* See guards.c. */
static void note_row_goes_on(struct emitter *e, const struct node *node)
{
    struct simd_bound bound;
    if (node->needs_whole_row)
        emit_set(e, e->row_goes_on, simd_bool(e->builder, true));
    if (node->needs_whole_row || !simd_is_guard(e->plan, node, &bound, NULL))
        return;
    LLVMValueRef goes_on = emit_get(e, e->row_goes_on);
    for (unsigned part = e->parts_x - 1; part < e->parts; part += e->parts_x) {
        LLVMValueRef last = emit_lane(e, bound.value, part, simd_i32(e->builder, e->lanes - 1));
        LLVMValueRef passes =
            LLVMBuildICmp(e->builder, bound.predicate, last, emit_base(e, bound.limit, part), "");
        goes_on = LLVMBuildOr(e->builder, goes_on, LLVMBuildFreeze(e->builder, passes, ""), "");
    }
    emit_set(e, e->row_goes_on, goes_on);
}

static void emit_body(struct emitter *e, const struct node *node, const struct scope *scope)
{
    e->node = node;
    e->scope = scope;
    arrival_get_phis(e, arrival_of(e, node));
    FOR_EACH (const struct node *, child, node->children)
        arrival_open(e, child, scope);
    LLVMValueRef last = LLVMGetBasicBlockTerminator(node->block);
    FOR_EACH_INSTRUCTION (instruction, node->block)
        if (!LLVMIsAPHINode(instruction) && instruction != last)
            emit_instruction(e, instruction);
    if (e->row_goes_on && !node->is_guarded)
        note_row_goes_on(e, node);

    LLVMSetCurrentDebugLocation2(e->builder, LLVMInstructionGetDebugLoc(last));
    if (LLVMIsAUnreachableInst(last))
        LLVMBuildUnreachable(e->builder);
    else if (node->splits & e->spread)
        emit_split(e, node, scope);
    else if (flow_condition(node))
        emit_uniform_branch(e, node, scope);
    else if (node->successors->len)
        arrival_send(e, node, node->successors->pdata[0], scope);
    FOR_EACH (const struct node *, child, node->children)
        if (!arrival_of(e, child)->is_arm)
            arrive(e, child);
}

/* Goes to `target` if `condition` holds, and otherwise on. */
static void jump_if(struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef target)
{
    LLVMBasicBlockRef otherwise = emit_new_block(e);
    LLVMBuildCondBr(e->builder, condition, target, otherwise);
    emit_enter(e, otherwise);
}

static void emit_even_loop(struct emitter *e, const struct node *header, const struct scope *scope)
{
    struct arrival *again = arrival_open_again(e, header, scope);
    emit_enter(e, again->entry);
    emit_set(e, again->flag, simd_bool(e->builder, false));
    emit_body(e, header, scope);
    if (emit_is_live(e) && again->waited_for)
        jump_if(e, emit_get(e, again->flag), again->entry);
}

/* Runs the trips that every lane makes, and leaves the others' units in `again`. */
static void emit_full_trips(struct emitter *e, const struct node *header, struct arrival *again)
{
    const struct scope all = scope_of_all(e);
    again->entry = emit_new_block(e);
    again->scope = &all;
    again->takes_jumps = true;
    emit_enter(e, again->entry);
    arrival_set_units(e, again, NULL);
    emit_body(e, header, &all);
    if (emit_is_live(e)) {
        struct scope next = arrival_units(e, again);
        jump_if(e, scope_all(e, &next), again->entry);
    }
    again->takes_jumps = false;
    again->scope = NULL;
}

static void emit_uneven_loop(struct emitter *e, const struct node *header,
                             const struct scope *scope)
{
    struct arrival *again = arrival_open_again(e, header, scope);
    LLVMBasicBlockRef masked = again->entry, end = emit_new_block(e);
    arrival_set_units(e, again, scope);
    LLVMValueRef full = scope_all(e, scope);
    if (!LLVMIsNull(full) && buy_copy(e, header, header->loop_end, again->variation)) {
        jump_if(e, LLVMBuildNot(e->builder, full, ""), masked);
        emit_full_trips(e, header, again);
        if (emit_is_live(e)) {
            struct scope next = arrival_units(e, again);
            jump_if(e, LLVMBuildNot(e->builder, scope_any(e, &next), ""), end);
        }
    }

    emit_enter(e, masked);
    const struct scope trip = arrival_units(e, again);
    arrival_set_units(e, again, NULL);
    emit_body(e, header, &trip);
    if (emit_is_live(e)) {
        struct scope next = arrival_units(e, again);
        jump_if(e, scope_any(e, &next), masked);
    }
    emit_enter(e, end);
}

static void emit_node(struct emitter *e, const struct node *node, const struct scope *scope)
{
    if (node->loop != node) {
        emit_body(e, node, scope);
        return;
    }
    FOR_EACH (const struct node *, follower, node->followers)
        arrival_open(e, follower, scope);
    (node->uneven & e->spread ? emit_uneven_loop : emit_even_loop)(e, node, scope);
    FOR_EACH (const struct node *, follower, node->followers)
        arrive(e, follower);
}

void emit_phase(struct emitter *e, const struct scope *scope)
{
    const struct node *entry = node_at(e, 0);
    arrival_open(e, entry, scope);
    emit_enter(e, arrival_of(e, entry)->entry);
    emit_node(e, entry, scope);
}
