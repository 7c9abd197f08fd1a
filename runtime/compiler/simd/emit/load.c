/* Loads: one scalar, a few plain vectors and a shuffle, a masked load or a gather. */
#include "runtime/compiler/simd/emit/access.h"

enum { SMALLEST_PAGE = 4096 };

static LLVMValueRef load_scattered(struct emitter *e, const struct access *access)
{
    const struct piece *piece = access->piece;
    LLVMTypeRef type = emit_wide(e, access->type);
    bool at_fixed_offsets = shape_has_base(access->shape) && piece->mask == e->all_lanes;
    if (access_is_native(e, access) && !at_fixed_offsets) {
        LLVMValueRef addresses = access_vector(e, access);
        return kiln_build_overloaded(e->builder, "llvm.masked.gather",
                                     (LLVMTypeRef[]){ type, LLVMTypeOf(addresses) }, 2,
                                     (LLVMValueRef[]){ addresses, simd_i32(e->builder, 1),
                                                       piece->mask, LLVMConstNull(type) });
    }
    LLVMValueRef lanes[MOST_LANES];
    access_lanes(e, access, lanes);
    for (unsigned lane = 0; lane < e->lanes; lane++)
        lanes[lane] = access_load(e, access->type, lanes[lane]);
    return simd_compose(e->builder, type, lanes);
}

/* For the few vectors that a window does not suit: slow, but short. */
static LLVMValueRef load_in_turns(struct emitter *e, const struct access *access)
{
    LLVMTypeRef type = emit_wide(e, access->type);
    LLVMValueRef lanes = emit_variable(e, type);
    emit_set(e, lanes, LLVMConstNull(type));
    struct turns turns = emit_turns(e, access->piece->mask);
    access_store(e, access_load(e, access->type, access_lane(e, access, turns.lane)),
                 LLVMBuildGEP2(e->builder, access->type, lanes, &turns.lane, 1, ""));
    emit_turns_end(e, &turns);
    return emit_get(e, lanes);
}

/* Reads nothing outside the window: the last load overlaps the one before. */
static LLVMValueRef read_window(struct emitter *e, const struct access *access,
                                const struct window *window, LLVMValueRef start)
{
    if (window->length == 1)
        return emit_splat(e, access_load(e, access->type, start));
    unsigned width = e->lanes;
    while (width > window->length)
        width /= 2;
    LLVMValueRef result = LLVMGetPoison(emit_wide(e, access->type));
    for (unsigned next = 0; next < window->length; next += width) {
        unsigned first = MIN(next, window->length - width);
        int32_t from_run[MOST_LANES], merged[MOST_LANES];
        for (unsigned lane = 0; lane < e->lanes; lane++) {
            unsigned place = window->places[lane];
            bool inside = place >= next && place < first + width;
            from_run[lane] = (int32_t)(inside ? place - first : width);
            merged[lane] = (int32_t)(inside ? e->lanes + lane : lane);
        }
        LLVMValueRef run =
            access_load(e, LLVMVectorType(access->type, width),
                        emit_plus(e, start, (int64_t)(first * access_bytes(e, access))));
        result = emit_shuffle(e, result, emit_shuffle(e, run, NULL, from_run, e->lanes), merged,
                              e->lanes);
    }
    return result;
}

/* A window that an active lane shares a page with cannot fault. */
static LLVMValueRef is_in_one_page(struct emitter *e, LLVMValueRef start, uint64_t bytes)
{
    LLVMValueRef last = simd_i64(e->builder, SMALLEST_PAGE - 1);
    LLVMValueRef address = LLVMBuildPtrToInt(e->builder, start, LLVMTypeOf(last), "");
    return LLVMBuildICmp(e->builder, LLVMIntULE, LLVMBuildAnd(e->builder, address, last, ""),
                         simd_i64(e->builder, (int64_t)(SMALLEST_PAGE - bytes)), "");
}

static LLVMValueRef load_element(struct emitter *e, const struct access *access)
{
    const struct piece *piece = access->piece;
    struct window window;
    struct swapped swapped;
    if (access_is_swapped(e, access, &swapped))
        return swapped_order(e, &swapped,
                             access_load(e, emit_wide(e, access->type), swapped.start));
    if (!access_window(e, access, &window)) {
        simd_explain(e->plan, piece->instruction, "this load is a gather");
        return load_scattered(e, access);
    }

    LLVMTypeRef type = emit_wide(e, access->type);
    uint64_t bytes = access_bytes(e, access);
    bool all_readable = piece->mask == e->all_lanes || access->shape->owned || window.length == 1;
    bool masked = !all_readable && access_is_native(e, access) &&
                  shape_has_stride(access->shape, e->lanes, (int64_t)bytes);
    LLVMValueRef start = emit_plus(e, access_start(e, access), window.start);
    if (!masked)
        start = access_if_occupied(e, access, start);

    LLVMValueRef usable = NULL;
    if (access->shape->form == FORM_LIKELY) {
        simd_explain(e->plan, piece->instruction,
                     "this load is a gather unless its addresses turn out to be regular");
        usable = access_guess_holds(e, access);
    }
    if (!all_readable && !masked) {
        LLVMValueRef safe = is_in_one_page(e, start, window.length * bytes);
        usable = usable ? LLVMBuildAnd(e->builder, usable, safe, "") : safe;
    }
    LLVMBasicBlockRef otherwise = usable ? emit_if_likely(e, usable) : NULL;
    LLVMValueRef loaded =
        masked ? kiln_build_overloaded(e->builder, "llvm.masked.load",
                                       (LLVMTypeRef[]){ type, LLVMTypeOf(start) }, 2,
                                       (LLVMValueRef[]){ start, simd_i32(e->builder, 1),
                                                         piece->mask, LLVMConstNull(type) })
               : read_window(e, access, &window, start);
    if (!otherwise)
        return loaded;

    LLVMValueRef result = emit_variable(e, type);
    emit_set(e, result, loaded);
    LLVMBasicBlockRef end = emit_else(e, otherwise);
    emit_set(
        e, result,
        (access_bytes(e, access) >= sizeof(uint32_t) ? load_scattered : load_in_turns)(e, access));
    emit_enter(e, end);
    return emit_get(e, result);
}

static LLVMValueRef load_shared_by_lanes(struct emitter *e, const struct access *access)
{
    const struct piece *piece = access->piece;
    LLVMValueRef load =
        access_load(e, access->type, access_if_occupied(e, access, access_start(e, access)));
    LLVMSetVolatile(load, LLVMGetVolatile(piece->instruction));
    return load;
}

/* Neighbours that LLVM has merged overlap between lanes. Where each is a word of smaller parts,
 * such as a pixel, they are loaded as they were written. Returns their bytes, or zero. */
static unsigned load_overlapping_words(struct emitter *e, struct access access,
                                       LLVMValueRef *ret_words)
{
    uint64_t bytes = access_bytes(e, &access);
    if (e->keeps_whole || LLVMGetTypeKind(access.type) != LLVMVectorTypeKind || bytes % 4 != 0 ||
        bytes <= 4 || bytes / 4 > MOST_WORDS || !shape_has_offsets(access.shape))
        return 0;
    uint64_t each = simd_size_of(e->plan->module, LLVMGetElementType(access.type));
    if (each > 2 || each * LLVMGetVectorSize(access.type) != bytes)
        return 0;
    struct window window;
    access.type = LLVMInt32TypeInContext(e->plan->context);
    if (!access_window(e, &access, &window) || window.length > e->lanes)
        return 0;
    for (unsigned word = 0; word < bytes / 4; word++, access.offset += 4)
        ret_words[word] = load_element(e, &access);
    return bytes;
}

static void load_words(struct emitter *e, struct access access, unsigned bytes,
                       LLVMValueRef *ret_words)
{
    LLVMContextRef context = e->plan->context;
    if (bytes <= sizeof(uint64_t)) {
        access.type = LLVMIntTypeInContext(context, 8 * bytes);
        words_from_integers(e, load_element(e, &access), ret_words);
        return;
    }
    LLVMTypeRef row_type = LLVMVectorType(LLVMInt32TypeInContext(context), WORDS_PER_ROW);
    LLVMValueRef addresses[MOST_LANES], rows[MOST_LANES];
    access_lanes(e, &access, addresses);
    for (unsigned word = 0; word < bytes / 4; word += WORDS_PER_ROW) {
        for (unsigned lane = 0; lane < e->lanes; lane++)
            rows[lane] = access_load(e, row_type, emit_plus(e, addresses[lane], INT64_C(4) * word));
        words_from_rows(e, rows, ret_words + word);
    }
}

void emit_load(struct emitter *e, const struct piece *piece)
{
    LLVMTypeRef type = LLVMTypeOf(piece->instruction);
    struct access whole = access_of(e, piece, LLVMGetOperand(piece->instruction, 0), type);
    bool is_shared = shape_is_scalar(whole.shape);
    unsigned count = simd_component_count(type);
    LLVMValueRef words[MOST_WORDS];
    access_prefetch(e, &whole);
    unsigned bytes = is_shared ? 0 : load_overlapping_words(e, whole, words);
    if (!is_shared && !bytes && (bytes = words_bytes(e, &whole)))
        load_words(e, whole, bytes, words);
    for (unsigned i = 0; i < MAX(count, 1); i++) {
        struct access access = count ? access_component(e, &whole, i) : whole;
        if (bytes)
            emit_define(e, piece, i, words_component(e, words, access.type, i));
        else
            emit_define(e, piece, i,
                        is_shared ? load_shared_by_lanes(e, &access) : load_element(e, &access));
    }
}
