/* Warp operations. A vector is one warp here, so its lanes have no need to wait for each other. */
#include "runtime/compiler/simd/emit/emitter.h"

static LLVMValueRef bit_at(struct emitter *e, LLVMValueRef bits, LLVMValueRef positions)
{
    return LLVMBuildTrunc(e->builder, LLVMBuildLShr(e->builder, bits, positions, ""),
                          LLVMTypeOf(e->all_lanes), "");
}

/* `bits`, less the lanes that each caller's mask leaves out; a scalar if they all give one mask. */
static LLVMValueRef named(struct emitter *e, const struct piece *piece, LLVMValueRef bits)
{
    LLVMValueRef mask = LLVMGetOperand(piece->instruction, 0);
    if (shape_is_scalar(emit_shape(e, mask)))
        return LLVMBuildAnd(e->builder, bits, emit_base(e, mask, piece->part), "");
    return LLVMBuildAnd(e->builder, emit_splat(e, bits), emit_vector(e, mask, piece->part), "");
}

static LLVMValueRef as_vector(struct emitter *e, LLVMValueRef value)
{
    return simd_component_count(LLVMTypeOf(value)) ? value : emit_splat(e, value);
}

static LLVMValueRef shuffle(struct emitter *e, const struct piece *piece)
{
    LLVMValueRef values = emit_vector(e, LLVMGetOperand(piece->instruction, 1), piece->part);
    LLVMValueRef source = LLVMGetOperand(piece->instruction, 2);
    LLVMValueRef last = simd_i32(e->builder, e->lanes - 1);
    LLVMValueRef sources =
        LLVMBuildAnd(e->builder, emit_vector(e, source, piece->part), emit_splat(e, last), "");
    LLVMValueRef moved;
    if (shape_is_scalar(emit_shape(e, source))) {
        LLVMValueRef lane = LLVMBuildAnd(e->builder, emit_base(e, source, piece->part), last, "");
        moved = LLVMBuildExtractElement(e->builder, values, lane, "");
        if (shape_is_scalar(emit_shape(e, piece->instruction)))
            return moved;
        moved = emit_splat(e, moved);
    } else {
        moved = simd_build_marker(e->builder, MARKER_PERMUTE, LLVMTypeOf(values),
                                  (LLVMValueRef[]){ values, sources }, 2);
    }
    LLVMValueRef members = named(e, piece, mask_bits(e, piece->mask));
    if (members == simd_i32(e->builder, -1))
        return moved;
    return mask_blend(e, bit_at(e, as_vector(e, members), sources), moved, values);
}

static LLVMValueRef ballot(struct emitter *e, const struct piece *piece)
{
    LLVMValueRef votes = LLVMBuildIsNotNull(
        e->builder, emit_vector(e, LLVMGetOperand(piece->instruction, 1), piece->part), "");
    return named(e, piece, mask_bits(e, mask_and(e, piece->mask, votes)));
}

/* One trip for each different value. */
static LLVMValueRef match(struct emitter *e, const struct piece *piece)
{
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef values = emit_vector(e, LLVMGetOperand(piece->instruction, 1), piece->part);
    values = LLVMBuildFreeze(builder, values, "");
    LLVMTypeRef type = emit_wide(e, LLVMTypeOf(piece->instruction));
    LLVMValueRef peers = emit_variable(e, type), left = emit_variable(e, LLVMTypeOf(piece->mask));
    emit_set(e, peers, LLVMConstNull(type));
    emit_set(e, left, piece->mask);
    LLVMBasicBlockRef again = emit_new_block(e);
    emit_enter(e, again);

    LLVMValueRef open = emit_get(e, left);
    LLVMBasicBlockRef end = emit_if(e, mask_any(e, open));
    LLVMValueRef leader = LLVMBuildExtractElement(builder, values, mask_first_lane(e, open), "");
    LLVMValueRef equal =
        mask_and(e, open, LLVMBuildICmp(builder, LLVMIntEQ, values, emit_splat(e, leader), ""));
    emit_set(e, peers,
             mask_blend(e, equal, as_vector(e, named(e, piece, mask_bits(e, equal))),
                        emit_get(e, peers)));
    emit_set(e, left, LLVMBuildXor(builder, open, equal, ""));
    emit_jump(e, again);
    emit_enter(e, end);
    return emit_get(e, peers);
}

void emit_missed_lanes_check(struct emitter *e, const struct piece *piece, LLVMValueRef site)
{
    LLVMValueRef late = LLVMBuildAnd(e->builder, emit_get(e, e->missed[piece->part]),
                                     mask_bits(e, piece->mask), "");
    LLVMBasicBlockRef wrong = emit_if_likely(e, LLVMBuildIsNull(e->builder, late, ""));
    LLVMBasicBlockRef end = emit_else(e, wrong);
    kiln_build_op(e->builder, KILN_OP_DIVERGED,
                  (LLVMValueRef[]){ site, emit_get(e, e->missed_site) });
    LLVMBuildUnreachable(e->builder);
    emit_enter(e, end);
}

/* Lanes that are named but absent must return before they wait anywhere else. */
static void note_missed_lanes(struct emitter *e, const struct piece *piece, LLVMValueRef site)
{
    LLVMValueRef absent = named(e, piece, LLVMBuildNot(e->builder, mask_bits(e, piece->mask), ""));
    if (simd_component_count(LLVMTypeOf(absent))) {
        absent = mask_blend(e, piece->mask, absent, LLVMConstNull(LLVMTypeOf(absent)));
        absent = kiln_build_intrinsic(e->builder, "llvm.vector.reduce.or", &absent);
    } else if (!piece->occupied) {
        absent = LLVMBuildSelect(e->builder, mask_any(e, piece->mask), absent,
                                 simd_i32(e->builder, 0), "");
    }
    LLVMValueRef earlier = emit_get(e, e->missed[piece->part]);
    LLVMValueRef now = LLVMBuildOr(e->builder, earlier, absent, "");
    emit_set(e, e->missed[piece->part], now);
    emit_set(e, e->missed_site,
             LLVMBuildSelect(e->builder, LLVMBuildICmp(e->builder, LLVMIntEQ, now, earlier, ""),
                             emit_get(e, e->missed_site), site, ""));
}

void emit_warp_operation(struct emitter *e, const struct piece *piece)
{
    LLVMValueRef call = piece->instruction;
    enum kiln_op op = kiln_op_of(call);
    if (op == KILN_OP_SUB_GROUP) {
        emit_sub_group_exchange(e, piece);
        return;
    }
    if (op == KILN_OP_WARP_ACTIVE) {
        emit_define(e, piece, 0, mask_bits(e, piece->mask));
        return;
    }
    if (e->phase->may_miss_lanes) {
        LLVMValueRef site = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
        emit_missed_lanes_check(e, piece, site);
        note_missed_lanes(e, piece, site);
    }
    if (op == KILN_OP_WARP_SHUFFLE)
        emit_define(e, piece, 0, shuffle(e, piece));
    else if (op == KILN_OP_WARP_BALLOT)
        emit_define(e, piece, 0, ballot(e, piece));
    else if (op == KILN_OP_WARP_MATCH)
        emit_define(e, piece, 0, match(e, piece));
}
