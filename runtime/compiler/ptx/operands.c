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

struct ptx_register *ptx_declare(struct ptx *ptx, const char *name, LLVMTypeRef type)
{
    struct ptx_register declared = { g_strdup(name), type, kiln_build_local(ptx->builder, type),
                                     ptx->depth };
    /* A predicated instruction may leave it unwritten. */
    LLVMBuildStore(ptx->builder, LLVMConstNull(type), declared.slot);
    g_array_append_val(ptx->registers, declared);
    return &g_array_index(ptx->registers, struct ptx_register, ptx->registers->len - 1);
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
    LLVMValueRef offset = ptx_read(ptx, g_strstrip(terms[1]), LLVMInt32TypeInContext(ptx->context));
    return LLVMBuildGEP2(ptx->builder, LLVMInt8TypeInContext(ptx->context), address, &offset, 1,
                         "");
}

/* NULL if the operand is no literal. */
static LLVMValueRef read_literal(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    bool is_real = kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    LLVMTypeRef widest = LLVMInt64TypeInContext(ptx->context);
    if (g_regex_match_simple("^0(f[[:xdigit:]]{8}|d[[:xdigit:]]{16})$", operand,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        LLVMValueRef bits = LLVMConstInt(widest, g_ascii_strtoull(operand + 2, NULL, 16), false);
        LLVMTypeRef written = g_ascii_tolower(operand[1]) == 'f'
                                  ? LLVMFloatTypeInContext(ptx->context)
                                  : LLVMDoubleTypeInContext(ptx->context);
        return is_real ? LLVMBuildFPCast(ptx->builder, fit(ptx, bits, written, false), type, "")
                       : fit(ptx, bits, type, false);
    }
    char *end;
    LLVMValueRef value =
        is_real ? LLVMConstReal(type, g_ascii_strtod(operand, &end))
                : fit(ptx, LLVMConstInt(widest, g_ascii_strtoull(operand, &end, 0), false), type,
                      false);
    return end > operand && (!*end || g_str_equal(end, "U")) ? value : NULL;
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
        return fit(ptx, LLVMBuildLoad2(ptx->builder, source->type, source->slot, ""), type, false);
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
        LLVMBuildStore(ptx->builder, fit(ptx, value, target->type, is_signed), target->slot);
    else if (is_list(operand))
        write_list(ptx, operand, value, is_signed);
    else if (!g_str_equal(operand, "_"))
        ptx_fail(ptx, "the PTX operand '%s'", operand);
}
