/* Operands: registers, special registers, literals, {lists} and [addresses]. */
#include "runtime/compiler/ptx/ptx.h"

#include <llvm-c/Target.h>

GStrv ptx_split_operands(const char *text)
{
    GStrv operands = g_regex_split_simple(",(?![^{]*})", text, G_REGEX_RAW, 0);
    for (GStrv operand = operands; *operand; operand++)
        g_strstrip(*operand);
    return operands;
}

static LLVMValueRef slot_of(struct ptx *ptx, const struct ptx_register *named)
{
    return named->slot ?: kiln_build_offset(ptx->builder, ptx->frame, named->offset);
}

void ptx_declare(struct ptx *ptx, const char *name, LLVMTypeRef type, bool lasts)
{
    struct ptx_register declared = { g_strdup(name), type, NULL, ptx->frame_bytes, ptx->depth };
    if (lasts && ptx->frame) {
        ptx->frame_bytes += PTX_SLOT_BYTES;
    } else {
        /* A predicated instruction may leave it unwritten. It is cleared only once, since a loop
         * may pass its declaration again. */
        declared.slot = kiln_build_local(ptx->builder, type);
        g_auto(LLVMBuilderRef) at_entry = LLVMCreateBuilderInContext(ptx->context);
        LLVMPositionBuilder(at_entry, LLVMGetInstructionParent(declared.slot),
                            LLVMGetNextInstruction(declared.slot));
        LLVMBuildStore(at_entry, LLVMConstNull(type), declared.slot);
    }
    g_array_append_val(ptx->registers, declared);
}

static struct ptx_register *find_register(const struct ptx *ptx, const char *name)
{
    for (unsigned i = ptx->registers->len; i-- > 0;) {
        struct ptx_register *candidate = &g_array_index(ptx->registers, struct ptx_register, i);
        if (g_str_equal(candidate->name, name))
            return candidate;
    }
    return NULL;
}

bool ptx_is_predicate(const struct ptx *ptx, const char *operand)
{
    const struct ptx_register *named = find_register(ptx, operand + (operand[0] == '!'));
    return named && named->type == LLVMInt1TypeInContext(ptx->context);
}

static bool is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

/* The integer that is as wide as one of `parts` equal parts of `type`. */
static LLVMTypeRef bits_of(const struct ptx *ptx, LLVMTypeRef type, unsigned parts)
{
    unsigned bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ptx->library), type);
    return LLVMIntTypeInContext(ptx->context, MAX(bits / parts, 1));
}

static LLVMValueRef fit(struct ptx *ptx, LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    LLVMTypeRef from = LLVMTypeOf(value);
    if (is_pointer(from) && is_pointer(type))
        return LLVMBuildPointerCast(ptx->builder, value, type, "");
    value = LLVMBuildCast(ptx->builder, is_pointer(from) ? LLVMPtrToInt : LLVMBitCast, value,
                          bits_of(ptx, from, 1), "");
    if (type == LLVMInt1TypeInContext(ptx->context))
        return LLVMBuildIsNotNull(ptx->builder, value, "");
    value = LLVMBuildIntCast2(ptx->builder, value, bits_of(ptx, type, 1), is_signed, "");
    return LLVMBuildCast(ptx->builder, is_pointer(type) ? LLVMIntToPtr : LLVMBitCast, value, type,
                         "");
}

/* What stands between an operand's first and last characters. */
static char *inside_of(const char *operand)
{
    return g_strstrip(g_strndup(operand + 1, strlen(operand) - 2));
}

static bool is_list(const char *operand)
{
    return g_regex_match_simple("^\\{\\s*[^\\s{}][^{}]*\\}$", operand, G_REGEX_RAW, 0);
}

unsigned ptx_list_length(const char *operand)
{
    if (!is_list(operand))
        return 0;
    g_autofree char *inside = inside_of(operand);
    g_auto(GStrv) parts = ptx_split_operands(inside);
    return g_strv_length(parts);
}

static LLVMValueRef read_list(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    g_autofree char *inside = inside_of(operand);
    g_auto(GStrv) parts = ptx_split_operands(inside);
    LLVMTypeRef whole = bits_of(ptx, type, 1), part = bits_of(ptx, type, g_strv_length(parts));
    LLVMValueRef bits = LLVMConstNull(whole);
    for (unsigned i = 0; parts[i]; i++) {
        LLVMValueRef piece = fit(ptx, ptx_read(ptx, parts[i], part), whole, false);
        LLVMValueRef shift = kiln_constant(whole, i * LLVMGetIntTypeWidth(part));
        bits = LLVMBuildOr(ptx->builder, bits, LLVMBuildShl(ptx->builder, piece, shift, ""), "");
    }
    return fit(ptx, bits, type, false);
}

static void write_list(struct ptx *ptx, const char *operand, LLVMValueRef value, bool is_signed)
{
    g_autofree char *inside = inside_of(operand);
    g_auto(GStrv) parts = ptx_split_operands(inside);
    LLVMTypeRef whole = bits_of(ptx, LLVMTypeOf(value), 1);
    LLVMTypeRef part = bits_of(ptx, whole, g_strv_length(parts));
    for (unsigned i = 0; parts[i]; i++) {
        LLVMValueRef shift = kiln_constant(whole, i * LLVMGetIntTypeWidth(part));
        LLVMValueRef piece = LLVMBuildLShr(ptx->builder, fit(ptx, value, whole, false), shift, "");
        ptx_write(ptx, parts[i], fit(ptx, piece, part, false), is_signed);
    }
}

static LLVMValueRef read_address(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    g_autofree char *inside = inside_of(operand);
    g_auto(GStrv) terms = g_strsplit(inside, "+", 2);
    LLVMValueRef address = ptx_read(ptx, terms[0] ? g_strstrip(terms[0]) : "", type);
    if (!terms[0] || !terms[1])
        return address;
    LLVMValueRef offset = ptx_read(ptx, g_strstrip(terms[1]), LLVMInt64TypeInContext(ptx->context));
    return LLVMBuildGEP2(ptx->builder, LLVMInt8TypeInContext(ptx->context), address, &offset, 1,
                         "");
}

static bool matches(const char *pattern, const char *operand)
{
    return g_regex_match_simple(pattern, operand, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* A real literal is a double, which an operand of 32 bits rounds. */
static LLVMValueRef fit_real(struct ptx *ptx, LLVMValueRef value, LLVMTypeRef type)
{
    unsigned bits = LLVMGetIntTypeWidth(bits_of(ptx, type, 1));
    if (bits == 32)
        value = LLVMBuildFPTrunc(ptx->builder, value, LLVMFloatTypeInContext(ptx->context), "");
    return bits == 32 || bits == 64 ? fit(ptx, value, type, false) : NULL;
}

/* NULL if the operand is no literal. */
static LLVMValueRef read_literal(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    LLVMTypeRef whole = LLVMInt64TypeInContext(ptx->context);
    LLVMTypeRef real = LLVMDoubleTypeInContext(ptx->context);
    if (matches("^0(f[[:xdigit:]]{8}|d[[:xdigit:]]{16})$", operand)) {
        LLVMValueRef bits = LLVMConstInt(whole, g_ascii_strtoull(operand + 2, NULL, 16), false);
        /* ptxas never converts one that starts with 0f: a double gets its bits. */
        return g_ascii_tolower(operand[1]) == 'f'
                   ? fit(ptx, bits, type, false)
                   : fit_real(ptx, fit(ptx, bits, real, false), type);
    }
    if (matches("^[-+]?(0x[[:xdigit:]]+|0[0-7]*|[1-9]\\d*)U?$", operand)) {
        LLVMValueRef value = LLVMConstInt(whole, g_ascii_strtoull(operand, NULL, 0), false);
        bool is_real = type == real || LLVMGetTypeKind(type) == LLVMFloatTypeKind;
        return is_real ? LLVMBuildSIToFP(ptx->builder, value, type, "")
                       : fit(ptx, value, type, true);
    }
    if (matches("^[-+]?(?=.*[.e])(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?$", operand))
        return fit_real(ptx, LLVMConstReal(real, g_ascii_strtod(operand, NULL)), type);
    return NULL;
}

LLVMValueRef ptx_read(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    if (is_list(operand))
        return read_list(ptx, operand, type);
    if (operand[0] == '[' && g_str_has_suffix(operand, "]") && is_pointer(type))
        return read_address(ptx, operand, type);
    if (operand[0] == '!' && type == LLVMInt1TypeInContext(ptx->context))
        return LLVMBuildNot(ptx->builder, ptx_read(ptx, operand + 1, type), "");

    const struct ptx_register *source = find_register(ptx, operand);
    if (source)
        return fit(ptx, LLVMBuildLoad2(ptx->builder, source->type, slot_of(ptx, source), ""), type,
                   false);
    bool is_special = operand[0] == '%' || g_str_equal(operand, "WARP_SZ");
    LLVMValueRef special = is_special ? ptx_find(ptx, operand) : NULL;
    if (special)
        return fit(ptx, ptx_call(ptx, special, NULL), type, false);
    LLVMValueRef literal = read_literal(ptx, operand, type);
    if (!literal)
        ptx_fail(ptx, "the PTX operand '%s'", operand);
    return literal ?: LLVMGetPoison(type);
}

void ptx_write(struct ptx *ptx, const char *operand, LLVMValueRef value, bool is_signed)
{
    const struct ptx_register *target = find_register(ptx, operand);
    if (target)
        LLVMBuildStore(ptx->builder, fit(ptx, value, target->type, is_signed),
                       slot_of(ptx, target));
    else if (is_list(operand))
        write_list(ptx, operand, value, is_signed);
    else if (!g_str_equal(operand, "_"))
        ptx_fail(ptx, "the PTX operand '%s'", operand);
}
