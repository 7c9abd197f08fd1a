/* Gives every value of every phase its shape, and every node its divergence.
 *
 * The analysis is optimistic: a value starts unknown and its shape only ever weakens, until nothing
 * changes. Slots carry shapes from one phase to the next. Since all live units of a block leave a
 * phase by one barrier, that is as exact as within a phase. */
#include "runtime/compiler/simd/plan.h"

#include <string.h>

const struct shape *simd_shape(const struct simd_plan *plan, LLVMValueRef value)
{
    struct shape *shape = g_hash_table_lookup(plan->shapes, value);
    if (!shape) {
        shape = g_new0(struct shape, 1);
        if (!LLVMIsAInstruction(value))
            *shape = shape_scalar(value, 0);
        if (LLVMIsAArgument(value))
            shape->owned = value == LLVMGetParam(LLVMGetParamParent(value), KERNEL_SHARED);
        g_hash_table_insert(plan->shapes, value, shape);
    }
    return shape;
}

static bool same_offsets(const struct shape *left, const struct shape *right)
{
    return memcmp(left->offsets, right->offsets, sizeof left->offsets) == 0;
}

/* Weakens `shape` until it also describes `other`. Returns whether it changed. */
static bool join(struct shape *shape, const struct shape *other)
{
    struct shape old = *shape;
    if (other->form == FORM_UNKNOWN)
        return false;
    if (old.form == FORM_UNKNOWN) {
        *shape = *other;
        return true;
    }
    shape->form = MAX(MAX(old.form, other->form), same_offsets(&old, other) ? 0 : FORM_LIKELY);
    if (!shape_has_offsets(&old))
        memcpy(shape->offsets, other->offsets, sizeof other->offsets);
    shape->variation |= other->variation | (shape->form > FORM_AFFINE ? BY_LANE : 0);
    shape->across = MAX(old.across, other->across);
    if (shape->form > FORM_WRAPPING)
        shape->across = FORM_VARYING;
    shape->zero_bits = MIN(old.zero_bits, other->zero_bits);
    shape->breaks = MAX(old.breaks, other->breaks);
    shape->owned &= other->owned;
    shape->lowest = MIN(old.lowest, other->lowest);
    shape->highest = MAX(old.highest, other->highest);
    return shape->form != old.form || shape->breaks != old.breaks || shape->across != old.across ||
           shape->variation != old.variation || shape->zero_bits != old.zero_bits ||
           shape->owned != old.owned || shape->lowest != old.lowest ||
           shape->highest != old.highest || !same_offsets(shape, &old);
}

/* Bounds that went round a loop would grow for ever. */
static struct shape unbounded(struct shape shape, LLVMValueRef value)
{
    struct shape any = shape_scalar(LLVMGetUndef(LLVMTypeOf(value)), 0);
    shape.lowest = any.lowest;
    shape.highest = any.highest;
    return shape;
}

static struct shape varying(const struct simd_plan *plan, LLVMValueRef value, unsigned variation)
{
    struct shape shape = shape_scalar(value, variation & ~BY_LANE);
    if (plan->layout.lanes > 1 && (variation & BY_LANE)) {
        shape.form = shape.across = FORM_VARYING;
        shape.variation |= BY_LANE;
    }
    return shape;
}

static struct shape strided(const struct simd_plan *plan, LLVMValueRef value, unsigned variation,
                            int64_t stride)
{
    struct shape shape = shape_scalar(value, variation | (plan->layout.lanes > 1 ? BY_LANE : 0));
    for (unsigned lane = 0; lane < plan->layout.lanes; lane++)
        shape.offsets[lane] = lane * stride;
    return shape;
}

static struct shape bounded(struct shape shape, int64_t highest)
{
    shape.lowest = 0;
    shape.highest = highest;
    return shape;
}

static struct simd_slot *slot_of(const struct simd_plan *plan, LLVMValueRef marker)
{
    return &g_array_index(plan->slots, struct simd_slot, simd_literal(marker, 0));
}

static struct shape marker_shape(const struct simd_plan *plan, LLVMValueRef marker)
{
    const struct simd_layout *layout = &plan->layout;
    struct shape shape = shape_scalar(marker, 0);
    switch (simd_marker_of(marker)) {
    case MARKER_COLUMN:
        shape = strided(plan, marker, BY_COLUMN, 1);
        shape.across = layout->lanes > 1 ? FORM_AFFINE : FORM_VARYING;
        shape.zero_bits = __builtin_ctz(layout->lanes);
        return bounded(shape, layout->fused ? INT32_MAX : layout->columns - 1);
    case MARKER_ROW:
        return bounded(shape_scalar(marker, BY_ROW), layout->rows - 1);
    case MARKER_FIRST_ID:
        if (!plan->task->key->partial_blocks)
            shape.zero_bits = __builtin_ctz(plan->task->key->block[simd_literal(marker, 0)]);
        return bounded(shape, INT32_MAX - plan->task->key->block[simd_literal(marker, 0)]);
    case MARKER_PRIVATE: {
        const struct simd_private *array =
            &g_array_index(plan->privates, struct simd_private, simd_literal(marker, 0));
        shape = strided(plan, marker, BY_COLUMN | (array->is_shared ? 0 : BY_ROW),
                        array->element_bytes);
        shape.owned = true;
        return shape;
    }
    case MARKER_RESTORE:
        return slot_of(plan, marker)->shape;
    case MARKER_ALWAYS:
        return shape_scalar(marker, BY_COLUMN | BY_ROW);
    default:
        return shape;
    }
}

static struct shape phi_shape(const struct simd_plan *plan, const struct node *node,
                              LLVMValueRef phi)
{
    struct shape shape = { 0 };
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (!LLVMIsUndef(LLVMGetIncomingValue(phi, i)))
            join(&shape, simd_shape(plan, LLVMGetIncomingValue(phi, i)));
    if (shape.form == FORM_UNKNOWN)
        shape = shape_scalar(phi, 0);
    shape.variation |= node->mixed;
    if (node->mixed & (BY_LANE | BY_COLUMN))
        shape.across = FORM_VARYING;
    if (node->mixed & BY_LANE)
        shape.form = MAX(shape.form, node->mixed & BY_DATA ? FORM_VARYING : FORM_LIKELY);
    return unbounded(shape, phi);
}

static struct shape load_shape(const struct simd_plan *plan, LLVMValueRef load)
{
    const struct shape *pointer = simd_shape(plan, LLVMGetOperand(load, 0));
    unsigned variation = pointer->variation | (pointer->owned ? 0 : BY_TIME);
    if (LLVMGetVolatile(load))
        variation |= BY_COLUMN | BY_ROW;
    if (!(variation & BY_LANE) || pointer->form == FORM_VARYING || shape_has_offsets(pointer))
        return varying(plan, load, variation | (variation & BY_LANE ? BY_DATA : 0));
    /* Lanes that likely share an address likely get one value. */
    struct shape shape = varying(plan, load, variation);
    shape.form = FORM_LIKELY;
    return shape;
}

static struct shape derive(const struct simd_plan *plan, const struct node *node,
                           LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction))
        return phi_shape(plan, node, instruction);
    if (simd_marker_of(instruction))
        return marker_shape(plan, instruction);
    if (simd_is_lanewise(instruction))
        return shape_derive(plan, instruction);

    unsigned variation = 0;
    for (unsigned i = 0; i < simd_operand_count(instruction); i++)
        variation |= simd_shape(plan, LLVMGetOperand(instruction, i))->variation;
    switch (kiln_op_of(instruction)) {
    case KILN_OP_WARP_BALLOT:
    case KILN_OP_WARP_ACTIVE:
        variation = kiln_op_of(instruction) == KILN_OP_WARP_ACTIVE
                        ? 0
                        : simd_shape(plan, LLVMGetOperand(instruction, 0))->variation;
        return varying(plan, instruction, variation | BY_COLUMN | BY_ROW);
    case KILN_OP_WARP_SHUFFLE:
        /* A lane gets its own value back if the source is absent. */
        if (simd_names_whole_warp(instruction) &&
            shape_is_scalar(simd_shape(plan, LLVMGetOperand(instruction, 2))) &&
            simd_warp_is_whole(plan, node))
            return varying(plan, instruction, BY_COLUMN | BY_ROW);
        break;
    case KILN_OP_SUB_GROUP:
        if (simd_lanes_get_one_result(plan, instruction))
            return varying(plan, instruction, BY_COLUMN | BY_ROW);
        break;
    default:
        break;
    }
    if (LLVMIsAStoreInst(instruction) && !LLVMGetOrdering(instruction))
        return varying(plan, instruction, variation);
    if (simd_has_effect(instruction))
        return varying(plan, instruction, BY_UNIT | BY_DATA);
    if (LLVMIsALoadInst(instruction))
        return load_shape(plan, instruction);
    return varying(plan, instruction, variation);
}

/* Each vector has its own place in a slot, since any of its neighbours may have returned. */
static bool save(const struct simd_plan *plan, LLVMValueRef marker)
{
    LLVMValueRef value = LLVMGetOperand(marker, 1);
    struct shape *slot = &slot_of(plan, marker)->shape;
    struct shape shape = unbounded(*simd_shape(plan, value), value);
    if (shape.variation & BY_UNIT) {
        shape.variation |= BY_COLUMN | BY_ROW;
        shape.across = FORM_VARYING;
    }
    return (!LLVMIsUndef(value) || slot->form == FORM_UNKNOWN) && join(slot, &shape);
}

static bool is_ready(const struct simd_plan *plan, LLVMValueRef instruction)
{
    bool any = false, all = true;
    for (unsigned i = 0; i < simd_operand_count(instruction); i++) {
        bool known = simd_shape(plan, LLVMGetOperand(instruction, i))->form != FORM_UNKNOWN;
        any |= known;
        all &= known;
    }
    return LLVMIsAPHINode(instruction) ? any : all;
}

static bool visit(const struct simd_plan *plan, const struct flow *flow, struct node *node)
{
    bool changed = false;
    FOR_EACH_INSTRUCTION (instruction, node->block) {
        if (LLVMIsATerminatorInst(instruction) || !is_ready(plan, instruction))
            continue;
        if (simd_marker_of(instruction) == MARKER_SAVE)
            changed |= save(plan, instruction);
        struct shape shape = derive(plan, node, instruction);
        struct shape *known = (struct shape *)simd_shape(plan, instruction);
        changed |= join(known, &shape);
        /* A guess about an address is tested on its index, so the two must stay in step. */
        if (simd_is_lanewise(instruction) && !same_offsets(known, &shape)) {
            memcpy(known->offsets, shape.offsets, sizeof shape.offsets);
            changed = true;
        }
    }
    LLVMValueRef condition = flow_condition(node);
    unsigned variation = condition ? simd_shape(plan, condition)->variation : 0;
    if (variation & ~node->splits) {
        flow_split(flow, node, variation);
        changed = true;
    }
    return changed;
}

/* A value that a phase only passes on is still in its slot. */
static void drop_idle_saves(LLVMValueRef function)
{
    g_autoptr(GPtrArray) instructions = simd_instructions(function);
    FOR_EACH (LLVMValueRef, instruction, instructions) {
        if (simd_marker_of(instruction) != MARKER_SAVE)
            continue;
        LLVMValueRef value = LLVMGetOperand(instruction, 1);
        while (LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 1)
            value = LLVMGetIncomingValue(value, 0);
        if (simd_marker_of(value) == MARKER_RESTORE &&
            simd_literal(value, 0) == simd_literal(instruction, 0))
            LLVMInstructionEraseFromParent(instruction);
    }
}

void simd_find_shapes(struct simd_plan *plan)
{
    g_hash_table_remove_all(plan->shapes);
    for (unsigned i = 0; i < plan->slots->len; i++)
        g_array_index(plan->slots, struct simd_slot, i).shape = (struct shape){ 0 };
    FOR_EACH (struct simd_phase *, phase, plan->phases) {
        drop_idle_saves(phase->function);
        flow_free(phase->flow);
        phase->flow = flow_new(phase->function);
        simd_pin_columns(&plan->layout, phase->flow);
    }
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (struct simd_phase *, phase, plan->phases)
            FOR_EACH (struct node *, node, phase->flow->nodes)
                changed |= visit(plan, phase->flow, node);
    }
}
