/* Gives the markers of ir.h their meaning. */
#include "runtime/compiler/simd/emit/access.h"

static LLVMValueRef column_of(struct emitter *e, unsigned part)
{
    return LLVMBuildNSWAdd(e->builder, e->column,
                           simd_i32(e->builder, (int64_t)(part % e->parts_x) * e->lanes), "");
}

static LLVMValueRef row_of(struct emitter *e, unsigned part)
{
    return LLVMBuildNSWAdd(e->builder, e->row, simd_i32(e->builder, part / e->parts_x), "");
}

LLVMValueRef emit_share(struct emitter *e, unsigned part, uint64_t offset, uint64_t bytes)
{
    LLVMBuilderRef builder = e->builder;
    /* With no barrier, a chunk has ended before the next one needs the memory. */
    if (!e->plan->has_barriers)
        return emit_plus(e, e->scratch, (int64_t)(offset + part * bytes));

    unsigned per_row = e->plan->layout.vectors_per_row;
    LLVMTypeRef wide = LLVMInt64TypeInContext(e->plan->context);
    LLVMValueRef across = LLVMBuildExactUDiv(builder, LLVMBuildZExt(builder, e->column, wide, ""),
                                             simd_i64(builder, e->lanes), "");
    LLVMValueRef down = LLVMBuildNSWMul(builder, LLVMBuildZExt(builder, e->row, wide, ""),
                                        simd_i64(builder, per_row), "");
    LLVMValueRef first = LLVMBuildNSWMul(builder, LLVMBuildNSWAdd(builder, down, across, ""),
                                         simd_i64(builder, (int64_t)bytes), "");
    uint64_t within = part / e->parts_x * per_row + part % e->parts_x;
    return emit_plus(e, simd_offset(builder, e->scratch, first),
                     (int64_t)(offset + within * bytes));
}

static LLVMValueRef first_id(struct emitter *e, LLVMValueRef dimension)
{
    unsigned number = LLVMConstIntGetZExtValue(dimension);
    LLVMValueRef offset =
        LLVMBuildTrunc(e->prologue, kiln_build_op(e->prologue, KILN_OP_GLOBAL_OFFSET, &dimension),
                       LLVMTypeOf(dimension), "");
    LLVMValueRef block =
        number ? kiln_build_op(e->prologue, KILN_OP_BLOCK_ID, &dimension) : e->block_x;
    LLVMValueRef extent = simd_i32(e->builder, e->plan->task->key->block[number]);
    return LLVMBuildNSWAdd(e->builder, LLVMBuildNSWMul(e->builder, block, extent, ""), offset, "");
}

static LLVMValueRef base_of(struct emitter *e, LLVMValueRef marker, unsigned part)
{
    switch (simd_marker_of(marker)) {
    case MARKER_COLUMN:
        return column_of(e, part);
    case MARKER_ROW:
        return row_of(e, part);
    case MARKER_FIRST_ID:
        return first_id(e, LLVMGetOperand(marker, 0));
    case MARKER_ROUND:
        return emit_get(e, e->round);
    case MARKER_ALWAYS:
        return simd_bool(e->builder, true);
    case MARKER_ARGUMENT: {
        LLVMValueRef at = kiln_build_offset(e->prologue, e->parameters[KERNEL_ARGUMENTS],
                                            simd_literal(marker, 0));
        LLVMValueRef load = LLVMBuildLoad2(e->prologue, LLVMTypeOf(marker), at, "");
        LLVMSetAlignment(load, 1);
        return load;
    }
    default: {
        const struct simd_private *array =
            &g_array_index(e->plan->privates, struct simd_private, simd_literal(marker, 0));
        LLVMValueRef first =
            array->is_shared ? emit_plus(e, e->scratch, (int64_t)array->offset)
                             : emit_share(e, part, array->offset,
                                          array->elements * array->element_bytes * array->lanes);
        return LLVMBuildPointerCast(e->builder, first, LLVMTypeOf(marker), "");
    }
    }
}

static const struct simd_slot *slot_of(const struct emitter *e, LLVMValueRef marker)
{
    return &g_array_index(e->plan->slots, struct simd_slot, simd_literal(marker, 0));
}

static LLVMValueRef slot_address(struct emitter *e, const struct simd_slot *slot, unsigned part,
                                 bool of_vector)
{
    uint64_t bytes = simd_size_of(e->plan->module, slot->type);
    return of_vector ? emit_share(e, part, slot->vector_offset, bytes * e->lanes)
                     : emit_share(e, part, slot->base_offset, bytes);
}

static void restore(struct emitter *e, LLVMValueRef marker)
{
    const struct simd_slot *slot = slot_of(e, marker);
    struct value *value = emit_value(e, marker);
    if (slot->variable) {
        value->bases[0] = e->restored->pdata[simd_literal(marker, 0)];
        return;
    }
    for (unsigned part = 0; part < e->parts; part++) {
        if (shape_has_base(&slot->shape))
            value->bases[part] = access_load(e, slot->type, slot_address(e, slot, part, false));
        if (shape_has_vector(&slot->shape))
            value->vectors[part] =
                access_load(e, emit_wide(e, slot->type), slot_address(e, slot, part, true));
    }
}

/* No mask is needed: an idle lane has returned, or will be found at another barrier. */
static void save(struct emitter *e, LLVMValueRef marker)
{
    const struct simd_slot *slot = slot_of(e, marker);
    LLVMValueRef source = LLVMGetOperand(marker, 1);
    if (LLVMIsUndef(source))
        return;
    if (slot->variable) {
        emit_set(e, slot->variable, emit_base(e, source, 0));
        return;
    }
    for (unsigned part = 0; part < e->parts; part++) {
        if (shape_has_base(&slot->shape))
            access_store(e, emit_base(e, source, part), slot_address(e, slot, part, false));
        if (shape_has_vector(&slot->shape))
            access_store(e, emit_vector(e, source, part), slot_address(e, slot, part, true));
    }
}

static void leave(struct emitter *e, unsigned exit)
{
    if (exit == e->phase->exits->len)
        return;
    const struct simd_phase *next = e->phase->exits->pdata[exit];
    LLVMValueRef bit = simd_i64(e->builder, (int64_t)(UINT64_C(1) << exit));
    emit_set(e, e->reached,
             e->phase->exits_differ ? LLVMBuildOr(e->builder, emit_get(e, e->reached), bit, "")
                                    : bit);
    for (unsigned part = 0; part < e->parts; part++) {
        struct piece piece = scope_piece(e, e->scope, NULL, part, BY_UNIT);
        if (e->staying[part])
            emit_set(e, e->staying[part], piece.mask);
        if (e->phase->may_miss_lanes)
            emit_missed_lanes_check(e, &piece, LLVMGetOperand(next->barrier, 0));
    }
}

/* A warp operation that went ahead without these lanes may yet see them return. */
static void hold(struct emitter *e)
{
    emit_set(e, e->holds, simd_bool(e->builder, true));
    for (unsigned part = 0; e->phase->may_miss_lanes && part < e->parts; part++) {
        LLVMValueRef held = mask_bits(e, scope_piece(e, e->scope, NULL, part, BY_UNIT).mask);
        emit_set(e, e->missed[part],
                 LLVMBuildAnd(e->builder, emit_get(e, e->missed[part]),
                              LLVMBuildNot(e->builder, held, ""), ""));
    }
}

void emit_marker(struct emitter *e, LLVMValueRef marker)
{
    switch (simd_marker_of(marker)) {
    case MARKER_RESTORE:
        restore(e, marker);
        break;
    case MARKER_SAVE:
        save(e, marker);
        break;
    case MARKER_HOLD:
        hold(e);
        break;
    case MARKER_LEAVE:
        leave(e, simd_literal(marker, 0));
        break;
    default:
        FOR_EACH_PART (part, e, shape_base_variation(emit_shape(e, marker)))
            emit_value(e, marker)->bases[part] = base_of(e, marker, part);
    }
}
