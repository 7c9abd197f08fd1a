#include "runtime/compiler/simd/emit/access.h"

#include "runtime/device/abi.h"

enum { DEEPEST_GUESS = 8 };

struct access access_of(struct emitter *e, const struct piece *piece, LLVMValueRef pointer,
                        LLVMTypeRef type)
{
    return (struct access){ piece, pointer, emit_shape(e, pointer), type, 0 };
}

struct access access_component(struct emitter *e, const struct access *whole, unsigned index)
{
    struct access component = *whole;
    component.type = simd_component_type(whole->type, index);
    component.offset +=
        (int64_t)(LLVMGetTypeKind(whole->type) == LLVMStructTypeKind
                      ? LLVMOffsetOfElement(LLVMGetModuleDataLayout(e->plan->module), whole->type,
                                            index)
                      : index * access_bytes(e, &component));
    return component;
}

uint64_t access_bytes(const struct emitter *e, const struct access *access)
{
    return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(e->plan->module), access->type);
}

static bool fills_its_bytes(const struct emitter *e, const struct access *access)
{
    uint64_t bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(e->plan->module), access->type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

bool access_is_native(const struct emitter *e, const struct access *access)
{
    return e->plan->has_gather && fills_its_bytes(e, access) && access_bytes(e, access) >= 4;
}

bool access_window(const struct emitter *e, const struct access *access, struct window *ret)
{
    const int32_t *offsets = access->shape->offsets;
    int32_t bytes = (int32_t)access_bytes(e, access), lowest = 0, highest = 0;
    if (access->shape->form == FORM_VARYING || !fills_its_bytes(e, access))
        return false;
    for (unsigned lane = 0; lane < e->lanes; lane++) {
        if (offsets[lane] % bytes)
            return false;
        lowest = MIN(lowest, offsets[lane]);
        highest = MAX(highest, offsets[lane]);
    }
    struct window window = { .start = lowest, .length = (highest - lowest) / bytes + 1 };
    if (window.length > WIDEST_WINDOW * e->lanes || window.length * bytes > SPARE_BYTES)
        return false;

    uint64_t taken = 0;
    for (unsigned lane = 0; lane < e->lanes; lane++) {
        window.places[lane] = (offsets[lane] - lowest) / bytes;
        taken |= UINT64_C(1) << MIN(window.places[lane], 63);
    }
    window.one_to_one = taken == (UINT64_C(1) << e->lanes) - 1;
    *ret = window;
    return true;
}

/* Whether lanes that follow the offsets before this instruction also do after it. */
static bool keeps_guess(const struct emitter *e, LLVMValueRef value)
{
    if (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value))
        return !e->plan->task->key->wide_range &&
               LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0))) >= 32;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMMul || opcode == LLVMShl)
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
               shape_has_offsets(emit_shape(e, value));
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMAdd ||
           opcode == LLVMSub;
}

static LLVMValueRef strays(struct emitter *e, const struct piece *piece, LLVMValueRef value,
                           LLVMValueRef lane, unsigned depth)
{
    const struct shape *shape = emit_shape(e, value);
    LLVMValueRef found = e->no_lanes;
    if (shape->form != FORM_LIKELY)
        return found;
    if (depth < DEEPEST_GUESS && keeps_guess(e, value)) {
        for (unsigned i = 0; i < simd_operand_count(value); i++)
            found = mask_or(e, found, strays(e, piece, LLVMGetOperand(value, i), lane, depth + 1));
        return found;
    }
    LLVMValueRef lanes = emit_vector(e, value, piece->part);
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        lanes = LLVMBuildPtrToInt(e->builder, lanes,
                                  emit_wide(e, LLVMInt64TypeInContext(e->plan->context)), "");
    LLVMValueRef offsets =
        emit_numbers(LLVMGetElementType(LLVMTypeOf(lanes)), shape->offsets, e->lanes);
    LLVMValueRef bases = LLVMBuildSub(e->builder, lanes, offsets, "");
    LLVMValueRef base = LLVMBuildExtractElement(e->builder, bases, lane, "");
    return LLVMBuildICmp(e->builder, LLVMIntNE, bases, emit_splat(e, base), "");
}

LLVMValueRef access_guess_holds(struct emitter *e, const struct access *access)
{
    const struct piece *piece = access->piece;
    LLVMValueRef found = strays(e, piece, access->pointer, mask_first_lane(e, piece->mask), 0);
    return LLVMBuildNot(e->builder, mask_any(e, mask_and(e, piece->mask, found)), "");
}

/* Follows the same instructions as strays(), so that only the guessed values need to be vectors. */
static LLVMValueRef guessed_lane(struct emitter *e, LLVMValueRef value, unsigned part,
                                 LLVMValueRef lane, unsigned depth)
{
    if (emit_shape(e, value)->form != FORM_LIKELY || depth == DEEPEST_GUESS ||
        !keeps_guess(e, value))
        return emit_lane(e, value, part, lane);
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, simd_operand_count(value));
    for (unsigned i = 0; i < simd_operand_count(value); i++)
        operands[i] = guessed_lane(e, LLVMGetOperand(value, i), part, lane, depth + 1);
    return simd_rebuild(e->builder, value, LLVMTypeOf(value), operands);
}

LLVMValueRef access_start(struct emitter *e, const struct access *access)
{
    const struct shape *shape = access->shape;
    const struct piece *piece = access->piece;
    unsigned across = piece->part % e->parts_x, first = piece->part - across;
    if (shape->across <= FORM_WRAPPING && piece->mask == e->all_lanes &&
        e->scope->masks[first] == e->all_lanes)
        return emit_plus(e, emit_base(e, access->pointer, first),
                         access->offset + (int64_t)shape->offsets[1] * e->lanes * across);

    LLVMValueRef start;
    if (shape->form == FORM_AFFINE || (shape_has_base(shape) && piece->mask == e->all_lanes)) {
        start = emit_base(e, access->pointer, piece->part);
    } else {
        LLVMValueRef lane = mask_first_lane(e, piece->mask);
        start = emit_back_to_base(e, guessed_lane(e, access->pointer, piece->part, lane, 0), shape,
                                  lane);
    }
    return emit_plus(e, start, access->offset);
}

static LLVMValueRef or_spare(struct emitter *e, LLVMValueRef active, LLVMValueRef address)
{
    LLVMValueRef spare = LLVMBuildPointerCast(e->builder, e->scratch, LLVMTypeOf(address), "");
    if (LLVMIsAConstantInt(active))
        return LLVMIsNull(active) ? spare : address;
    return LLVMBuildSelect(e->builder, active, address, spare, "");
}

LLVMValueRef access_if_occupied(struct emitter *e, const struct access *access,
                                LLVMValueRef address)
{
    const struct shape *shape = access->shape;
    struct piece piece = *access->piece;
    /* Within the margin of what another part of the row touches. */
    int64_t row_bytes = ABS((int64_t)shape->offsets[1]) * e->lanes * e->parts_x;
    if (!piece.occupied && shape->owned && shape->offsets[1] && shape->across == FORM_AFFINE &&
        row_bytes < KILN_ABI_MARGIN_BYTES)
        piece = scope_piece(e, e->scope, NULL, emit_owner(e, piece.part, shape->variation & BY_ROW),
                            shape->variation & BY_ROW);
    return piece.occupied ? address : or_spare(e, mask_any(e, piece.mask), address);
}

LLVMValueRef access_lane(struct emitter *e, const struct access *access, LLVMValueRef lane)
{
    return emit_plus(e, emit_lane(e, access->pointer, access->piece->part, lane), access->offset);
}

void access_lanes(struct emitter *e, const struct access *access, LLVMValueRef *ret_addresses)
{
    const struct piece *piece = access->piece;
    LLVMValueRef start = shape_has_base(access->shape) ? access_start(e, access) : NULL;
    LLVMValueRef bits = mask_bits(e, piece->mask);
    for (unsigned lane = 0; lane < e->lanes; lane++) {
        LLVMValueRef address = start ? emit_plus(e, start, access->shape->offsets[lane])
                                     : access_lane(e, access, simd_i32(e->builder, lane));
        LLVMValueRef bit =
            LLVMBuildAnd(e->builder, bits, simd_i32(e->builder, INT64_C(1) << lane), "");
        ret_addresses[lane] = or_spare(e, LLVMBuildIsNotNull(e->builder, bit, ""), address);
    }
}

/* An address as `base` + `unit` * `index`, with indices of 32 bits. */
struct indexed {
    LLVMValueRef base, index;
    int64_t unit;
    unsigned terms;
};

static bool add_index(struct emitter *e, const struct access *access, LLVMValueRef index,
                      int64_t scale, struct indexed *sum)
{
    LLVMBuilderRef builder = e->builder;
    unsigned part = access->piece->part;
    bool is_unsigned = LLVMIsAZExtInst(index) && !LLVMGetNNeg(index);
    if (LLVMIsAZExtInst(index) || LLVMIsASExtInst(index))
        index = LLVMGetOperand(index, 0);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(index));
    bool owned = access->shape->owned;
    /* Elsewhere a sum could wrap, and hide an access that should fault. */
    if (!owned && (bits > 32 || sum->terms))
        return false;
    if (!sum->terms++ && !owned)
        sum->unit = MIN(scale & -scale, 8);
    if (!scale || scale % sum->unit ||
        (!owned && scale != sum->unit && e->plan->task->key->wide_range))
        return false;

    LLVMTypeRef type = LLVMTypeOf(sum->index);
    LLVMValueRef term =
        LLVMBuildIntCast2(builder, emit_vector(e, index, part), type, !is_unsigned, "");
    term = LLVMBuildMul(builder, term, kiln_constant(type, scale / sum->unit), "");
    if (is_unsigned && bits == 32 && !owned) {
        term = LLVMBuildXor(builder, term, kiln_constant(type, INT32_MIN), "");
        sum->base = emit_plus(e, sum->base, sum->unit << 31);
    }
    sum->index = LLVMBuildAdd(builder, sum->index, term, "");
    return true;
}

static bool decompose(struct emitter *e, const struct access *access, LLVMValueRef pointer,
                      struct indexed *sum)
{
    unsigned part = access->piece->part;
    const struct shape *shape = emit_shape(e, pointer);
    if (shape->form == FORM_AFFINE) {
        int32_t steps[MOST_LANES];
        for (unsigned lane = 0; lane < e->lanes; lane++) {
            if (shape->offsets[lane] % sum->unit)
                return false;
            steps[lane] = (int32_t)(shape->offsets[lane] / sum->unit);
        }
        sum->base = emit_base(e, pointer, part);
        sum->index = emit_numbers(LLVMInt32TypeInContext(e->plan->context), steps, e->lanes);
        sum->terms = shape_has_offsets(shape);
        return true;
    }
    if (LLVMIsAAddrSpaceCastInst(pointer))
        return decompose(e, access, LLVMGetOperand(pointer, 0), sum);
    if (!LLVMIsAGetElementPtrInst(pointer) ||
        !decompose(e, access, LLVMGetOperand(pointer, 0), sum))
        return false;
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
        LLVMValueRef index = LLVMGetOperand(pointer, i);
        struct simd_gep_step step = simd_gep_step(pointer, i);
        if (!shape_is_scalar(emit_shape(e, index))) {
            if (!add_index(e, access, index, step.scale, sum))
                return false;
            continue;
        }
        LLVMValueRef scale = simd_i64(e->builder, step.scale);
        LLVMValueRef count =
            LLVMBuildIntCast2(e->builder, emit_base(e, index, part), LLVMTypeOf(scale), true, "");
        sum->base = simd_offset(e->builder, emit_plus(e, sum->base, step.constant),
                                LLVMBuildMul(e->builder, count, scale, ""));
    }
    return true;
}

LLVMValueRef access_vector(struct emitter *e, const struct access *access)
{
    struct indexed sum = { .unit = 4 };
    if (!decompose(e, access, access->pointer, &sum))
        return emit_plus(e, emit_vector(e, access->pointer, access->piece->part), access->offset);
    return LLVMBuildGEP2(e->builder, LLVMIntTypeInContext(e->plan->context, 8 * sum.unit),
                         emit_plus(e, sum.base, access->offset), &sum.index, 1, "");
}

LLVMValueRef access_load(struct emitter *e, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef load = LLVMBuildLoad2(e->builder, type, address, "");
    LLVMSetAlignment(load, 1);
    LLVMSetVolatile(load, e->keeps_whole);
    return load;
}

LLVMValueRef access_store(struct emitter *e, LLVMValueRef value, LLVMValueRef address)
{
    LLVMValueRef store = LLVMBuildStore(e->builder, value, address);
    LLVMSetAlignment(store, 1);
    LLVMSetVolatile(store, e->keeps_whole);
    return store;
}
