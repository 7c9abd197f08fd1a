/* Hands each instruction to the file that knows its kind. */
#include "runtime/compiler/simd/emit/access.h"

#include <llvm-c/DebugInfo.h>

static void emit_query(struct emitter *e, LLVMValueRef call)
{
    enum kiln_op op = kiln_op_of(call);
    LLVMValueRef dimension = LLVMGetOperand(call, 0);
    emit_value(e, call)->bases[0] = op == KILN_OP_BLOCK_ID && LLVMIsNull(dimension)
                                        ? e->block_x
                                        : kiln_build_op(e->prologue, op, &dimension);
}

static void emit_once(struct emitter *e, LLVMValueRef call)
{
    LLVMBasicBlockRef end = emit_if(e, LLVMBuildNot(e->builder, emit_get(e, e->once_done), ""));
    /* The operands may differ between parts, so they come from the first that has a unit. */
    for (unsigned part = 0; part < e->parts && emit_is_live(e); part++) {
        struct piece piece = scope_piece(e, e->scope, call, part, BY_UNIT);
        LLVMBasicBlockRef idle = piece.occupied ? NULL : emit_if(e, mask_any(e, piece.mask));
        piece.occupied = true;
        emit_first_lane(e, &piece);
        emit_set(e, e->once_done, simd_bool(e->builder, true));
        emit_jump(e, end);
        if (idle)
            emit_enter(e, idle);
    }
    emit_enter(e, end);
}

static void emit_as_written(struct emitter *e, LLVMValueRef instruction, unsigned variation)
{
    int last = LLVMGetNumOperands(instruction) - 1;
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, last + 1);
    FOR_EACH_PART (part, e, variation) {
        for (int i = 0; i <= last; i++)
            operands[i] = emit_base(e, LLVMGetOperand(instruction, i), part);
        LLVMValueRef copy = emit_for_unit(e, instruction, operands);
        if (LLVMIsACallInst(copy))
            LLVMSetOperand(copy, last, operands[last]);
        emit_value(e, instruction)->bases[part] = copy;
    }
}

/* Fails for a volatile vector that would go by components, between which another block may act. */
static bool emit_access(struct emitter *e, const struct piece *piece)
{
    LLVMValueRef instruction = piece->instruction;
    struct access access =
        access_of(e, piece, kiln_address_of(instruction), kiln_accessed_type(instruction));
    e->keeps_whole = LLVMGetVolatile(instruction) && !access.shape->owned &&
                     (access_bytes(e, &access) == 8 || access_bytes(e, &access) == 16);
    bool suits = !e->keeps_whole || !simd_component_count(access.type) ||
                 (!shape_is_scalar(access.shape) && words_bytes(e, &access));
    if (suits)
        (LLVMIsALoadInst(instruction) ? emit_load : emit_store)(e, piece);
    e->keeps_whole = false;
    return suits;
}

static void emit_piece(struct emitter *e, const struct piece *piece)
{
    LLVMValueRef instruction = piece->instruction;
    if (kiln_is_plain_access(instruction) && emit_access(e, piece))
        return;
    if (LLVMIsAAtomicRMWInst(instruction)) {
        emit_atomic(e, piece);
    } else if (simd_is_warp_operation(instruction)) {
        emit_warp_operation(e, piece);
    } else if (shape_is_scalar(emit_shape(e, instruction))) {
        emit_first_lane(e, piece);
    } else {
        if (!e->node->is_rare)
            simd_explain(e->plan, instruction, "units take turns at this operation");
        emit_each_lane(e, piece);
    }
}

static void emit_pieces(struct emitter *e, LLVMValueRef instruction)
{
    unsigned variation = emit_shape(e, instruction)->variation;
    FOR_EACH_PART (part, e, variation) {
        struct piece piece = scope_piece(e, e->scope, instruction, part, variation);
        /* A part with no unit must not keep a result from another copy of the code. */
        for (unsigned i = 0; i < MAX(simd_component_count(LLVMTypeOf(instruction)), 1); i++)
            emit_define(e, &piece, i, NULL);
        if (piece.mask != e->no_lanes)
            emit_piece(e, &piece);
    }
}

static bool needs_masked_store(const struct emitter *e, LLVMValueRef instruction)
{
    if (!LLVMIsAStoreInst(instruction) || e->parts == 1 || LLVMIsAConstant(e->scope->masks[0]) ||
        (e->scope->variation & BY_DATA))
        return false;
    const struct shape *pointer = emit_shape(e, LLVMGetOperand(instruction, 1));
    return !pointer->owned && shape_has_base(pointer) && !shape_is_scalar(pointer);
}

/* One test for the whole chunk. With a branch for each part alone, LLVM would sink each part's
 * arithmetic down to its store, and the parts would no longer overlap. */
static void emit_masked_store(struct emitter *e, LLVMValueRef store)
{
    const struct scope *scope = e->scope, all = scope_of_all(e);
    LLVMBasicBlockRef partly = emit_if_likely(e, scope_all(e, scope));
    e->scope = &all;
    emit_pieces(e, store);
    e->scope = scope;
    LLVMBasicBlockRef end = emit_else(e, partly);
    emit_pieces(e, store);
    emit_enter(e, end);
}

static void emit_yield(struct emitter *e, LLVMValueRef yield)
{
    for (unsigned part = 0; part < e->parts; part++) {
        LLVMValueRef lanes = mask_bits(e, scope_piece(e, e->scope, NULL, part, BY_UNIT).mask);
        LLVMValueRef count = kiln_build_intrinsic(e->builder, "llvm.ctpop", &lanes);
        emit_set(e, e->pollers, LLVMBuildAdd(e->builder, emit_get(e, e->pollers), count, ""));
    }
    emit_as_written(e, yield, 0);
}

/* What takes a whole apart gets its value from the whole's maker, and what puts one together is
 * read by the whole's user. */
static bool only_repacks(LLVMValueRef instruction)
{
    return LLVMIsAExtractElementInst(instruction) || LLVMIsAExtractValueInst(instruction) ||
           LLVMIsAInsertElementInst(instruction) || LLVMIsAInsertValueInst(instruction);
}

void emit_instruction(struct emitter *e, LLVMValueRef instruction)
{
    LLVMSetCurrentDebugLocation2(e->builder, LLVMInstructionGetDebugLoc(instruction));
    if (simd_marker_of(instruction)) {
        emit_marker(e, instruction);
    } else if (simd_is_query(instruction)) {
        emit_query(e, instruction);
    } else if (simd_is_once_call(instruction)) {
        emit_once(e, instruction);
    } else if (kiln_op_of(instruction) == KILN_OP_YIELD) {
        emit_yield(e, instruction);
    } else if (LLVMGetInstructionOpcode(instruction) == LLVMFence) {
        emit_as_written(e, instruction, 0);
    } else if (e->lanes == 1) {
        emit_as_written(e, instruction, emit_shape(e, instruction)->variation);
    } else if (simd_is_lanewise(instruction)) {
        emit_lanewise(e, instruction);
    } else if (!only_repacks(instruction) && !simd_is_hint(instruction)) {
        (needs_masked_store(e, instruction) ? emit_masked_store : emit_pieces)(e, instruction);
    }
}
