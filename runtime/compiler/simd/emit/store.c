/* Stores: one scalar, a plain, blended or masked vector, or a scalar for each lane. */
#include "runtime/compiler/simd/emit/access.h"

#include <llvm-c/DebugInfo.h>

/* With more, visiting the idle lanes too costs more than a loop over the others. */
enum { MOST_UNROLLED_LANES = 8 };

static void store_scattered(struct emitter *e, const struct access *access, LLVMValueRef values)
{
    const struct piece *piece = access->piece;
    if (e->plan->target.has_mask_registers && access_is_native(e, access)) {
        LLVMValueRef addresses = access_vector(e, access);
        kiln_build_overloaded(
            e->builder, "llvm.masked.scatter",
            (LLVMTypeRef[]){ LLVMTypeOf(values), LLVMTypeOf(addresses) }, 2,
            (LLVMValueRef[]){ values, addresses, simd_i32(e->builder, 1), piece->mask });
        return;
    }
    if (piece->mask != e->all_lanes && e->lanes > MOST_UNROLLED_LANES) {
        LLVMValueRef lane = emit_turns(e, piece->mask);
        access_store(e, emit_element(e, values, lane), access_lane(e, access, lane));
        emit_turns_end(e);
        return;
    }
    LLVMValueRef addresses[MOST_LANES];
    access_lanes(e, access, addresses);
    for (unsigned lane = 0; lane < e->lanes; lane++)
        access_store(e, simd_extract(e->builder, values, lane), addresses[lane]);
}

static void store_window(struct emitter *e, const struct access *access,
                         const struct window *window, LLVMValueRef start, LLVMValueRef values)
{
    const struct piece *piece = access->piece;
    int32_t lane_at[MOST_LANES];
    for (unsigned lane = 0; lane < e->lanes; lane++)
        lane_at[window->places[lane]] = (int32_t)lane;
    LLVMValueRef run = emit_shuffle(e, values, NULL, lane_at, e->lanes);
    LLVMValueRef mask = emit_shuffle(e, piece->mask, NULL, lane_at, e->lanes);
    start = emit_plus(e, start, window->start);
    if (mask == e->all_lanes) {
        access_store(e, run, start);
        return;
    }
    if (access->shape->owned) {
        start = access_if_occupied(e, access, start);
        access_store(e, mask_blend(e, mask, run, access_load(e, LLVMTypeOf(run), start)), start);
        return;
    }

    /* Another worker may own the bytes of the idle lanes, and AVX2's masked stores are slow. */
    simd_explain(e->plan, piece->instruction, "this store needs a mask where some units sit out");
    LLVMBasicBlockRef end = NULL;
    if (!e->plan->target.has_mask_registers) {
        LLVMBasicBlockRef partly = emit_if(e, mask_all(e, piece->mask));
        access_store(e, run, start);
        end = emit_else(e, partly);
    }
    /* With no lane, the address may have no page, which costs a detour through microcode. */
    LLVMBasicBlockRef idle = piece->occupied ? NULL : emit_if(e, mask_any(e, piece->mask));
    if (access_takes_mask(e, access))
        kiln_build_overloaded(e->builder, "llvm.masked.store",
                              (LLVMTypeRef[]){ LLVMTypeOf(run), LLVMTypeOf(start) }, 2,
                              (LLVMValueRef[]){ run, start, simd_i32(e->builder, 1), mask });
    else
        store_scattered(e, access, values);
    if (idle)
        emit_enter(e, idle);
    if (end)
        emit_enter(e, end);
}

static void store_runs(struct emitter *e, const struct access *access, const struct window *window,
                       unsigned count, LLVMValueRef values)
{
    struct run runs[2];
    LLVMBasicBlockRef otherwise = emit_if_likely(e, access_find_runs(e, access, count, runs));
    for (struct run *run = runs; run < runs + count; run++) {
        struct access some = *access;
        some.piece = &run->piece;
        store_window(e, &some, window, run->start, values);
    }
    LLVMBasicBlockRef end = emit_else(e, otherwise);
    if (count == 1 && access_may_break(e, access) && e->plan->target.has_mask_registers)
        store_runs(e, access, window, 2, values);
    else
        store_scattered(e, access, values);
    emit_enter(e, end);
}

static void store_element(struct emitter *e, const struct access *access, LLVMValueRef values)
{
    struct window window;
    struct swapped swapped;
    if (access_is_swapped(e, access, &swapped)) {
        LLVMValueRef old = access_load(e, LLVMTypeOf(values), swapped.start);
        LLVMValueRef blended =
            mask_blend(e, access->piece->mask, values, swapped_order(e, &swapped, old));
        access_store(e, swapped_order(e, &swapped, blended), swapped.start);
        return;
    }
    bool two_runs = access_breaks_often(access);
    if (!access_window(e, access, &window) || !window.one_to_one ||
        (two_runs && !access->shape->owned && !e->plan->target.has_mask_registers)) {
        simd_explain(e->plan, access->piece->instruction, "this store is a scatter");
        store_scattered(e, access, values);
        return;
    }
    if (access->shape->form != FORM_LIKELY) {
        store_window(e, access, &window, access_start(e, access), values);
        return;
    }
    simd_explain(e->plan, access->piece->instruction,
                 "this store is a scatter unless its addresses turn out to be regular");
    store_runs(e, access, &window, two_runs ? 2 : 1, values);
}

static void store_words(struct emitter *e, struct access access, unsigned bytes, LLVMValueRef whole)
{
    LLVMValueRef words[MOST_WORDS] = { 0 };
    words_compose(e, whole, access.piece->part, words);
    if (bytes <= sizeof(uint64_t)) {
        access.type = LLVMIntTypeInContext(e->plan->context, 8 * bytes);
        store_element(e, &access, words_to_integers(e, words, bytes));
        return;
    }
    LLVMValueRef addresses[MOST_LANES], rows[MOST_WORDS / WORDS_PER_ROW][MOST_LANES];
    unsigned row_count = bytes / 4 / WORDS_PER_ROW;
    access_lanes(e, &access, addresses);
    for (size_t row = 0; row < row_count; row++)
        words_to_rows(e, words + row * WORDS_PER_ROW, rows[row]);
    for (unsigned lane = 0; lane < e->lanes; lane++)
        for (unsigned row = 0; row < row_count; row++)
            access_store(e, rows[row][lane],
                         emit_plus(e, addresses[lane], INT64_C(4) * WORDS_PER_ROW * row));
}

static void store_components(struct emitter *e, const struct access *whole, LLVMValueRef value)
{
    unsigned count = simd_component_count(whole->type), bytes = words_bytes(e, whole);
    unsigned part = whole->piece->part;
    if (bytes)
        store_words(e, *whole, bytes, value);
    else if (!count)
        store_element(e, whole, emit_vector(e, value, part));
    else
        for (unsigned i = 0; i < count; i++) {
            struct access access = access_component(e, whole, i);
            store_element(e, &access, emit_vector(e, simd_inserted(value, i), part));
        }
}

/* The vector of which `whole` has each component in its place, or else `whole`. */
static LLVMValueRef origin_of(LLVMValueRef whole)
{
    LLVMValueRef origin = NULL;
    for (unsigned i = 0; i < simd_component_count(LLVMTypeOf(whole)); i++) {
        LLVMValueRef part = LLVMIsAExtractElementInst(simd_inserted(whole, i));
        if (!part || simd_literal(part, 1) != i || (origin && origin != LLVMGetOperand(part, 0)))
            return whole;
        origin = LLVMGetOperand(part, 0);
    }
    return origin && LLVMTypeOf(origin) == LLVMTypeOf(whole) ? origin : whole;
}

/* The load whose value it stores, if that can as well be done at the store; else NULL. */
static LLVMValueRef copied_load(LLVMValueRef store)
{
    LLVMValueRef load = LLVMIsALoadInst(origin_of(LLVMGetOperand(store, 0)));
    if (!load || LLVMGetVolatile(load) || LLVMGetVolatile(store))
        return NULL;
    for (LLVMValueRef at = load; at && !simd_has_effect(at);)
        if ((at = LLVMGetNextInstruction(at)) == store)
            return load;
    return NULL;
}

/* A fault in it is to name the load's line. */
static LLVMValueRef load_again(struct emitter *e, LLVMValueRef load, LLVMTypeRef type,
                               LLVMValueRef address)
{
    LLVMValueRef again = access_load(e, type, address);
    LLVMInstructionSetDebugLoc(again, LLVMInstructionGetDebugLoc(load));
    return again;
}

/* Goes on where the lanes are not all there and dense. Returns the block where the two ways meet.
 */
static LLVMBasicBlockRef copy_dense(struct emitter *e, LLVMValueRef load, const struct access *from,
                                    const struct access *to)
{
    struct run source, target;
    LLVMValueRef holds = mask_all(e, to->piece->mask);
    holds = LLVMBuildAnd(e->builder, holds, access_find_runs(e, from, 1, &source), "");
    holds = LLVMBuildAnd(e->builder, holds, access_find_runs(e, to, 1, &target), "");
    LLVMBasicBlockRef otherwise = emit_if_likely(e, holds);
    LLVMTypeRef all =
        LLVMVectorType(LLVMGetElementType(to->type), LLVMGetVectorSize(to->type) * e->lanes);
    access_store(e, load_again(e, load, all, source.start), target.start);
    return emit_else(e, otherwise);
}

/* Where some lanes may sit out, the others copy a vector that has just been loaded in a loop, and
 * the load is left with no use. Apart, each of the two takes several instructions for every lane,
 * and dozens of unrolled copies would cost seconds in the code generator. */
static bool copy_in_turns(struct emitter *e, const struct access *to)
{
    const struct piece *piece = to->piece;
    bool suits = piece->mask != e->all_lanes && words_bytes(e, to) > sizeof(uint64_t);
    LLVMValueRef load = suits ? copied_load(piece->instruction) : NULL;
    if (!load)
        return false;
    struct access from = access_of(e, piece, kiln_address_of(load), to->type);
    LLVMBasicBlockRef end =
        dense_suits(e, &from) && dense_suits(e, to) ? copy_dense(e, load, &from, to) : NULL;
    LLVMValueRef lane = emit_turns(e, piece->mask);
    LLVMValueRef value = load_again(e, load, to->type, access_lane(e, &from, lane));
    access_store(e, value, access_lane(e, to, lane));
    emit_turns_end(e);
    if (end)
        emit_enter(e, end);
    return true;
}

void emit_store(struct emitter *e, const struct piece *piece)
{
    LLVMValueRef value = LLVMGetOperand(piece->instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    struct access whole = access_of(e, piece, LLVMGetOperand(piece->instruction, 1), type);
    if (shape_is_scalar(whole.shape)) {
        LLVMValueRef chosen = emit_lane(e, value, piece->part, mask_first_lane(e, piece->mask));
        LLVMValueRef store =
            access_store(e, chosen, access_if_occupied(e, &whole, access_start(e, &whole)));
        /* LLVM would move it out of the loops, and lose the line that a fault must name. */
        LLVMSetVolatile(store, !whole.shape->owned);
        return;
    }

    access_prefetch(e, &whole);
    if (copy_in_turns(e, &whole))
        return;
    if (!dense_suits(e, &whole)) {
        store_components(e, &whole, value);
        return;
    }
    LLVMValueRef start;
    LLVMBasicBlockRef otherwise = dense_begin(e, &whole, &start);
    dense_store(e, &whole, start, value);
    if (otherwise) {
        LLVMBasicBlockRef end = emit_else(e, otherwise);
        store_components(e, &whole, value);
        emit_enter(e, end);
    }
}
