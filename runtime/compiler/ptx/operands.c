/* Operands: registers, special registers, literals, symbols, {lists} and [addresses]. */
#include "runtime/compiler/ptx/ptx.h"

#include <llvm-c/Target.h>

GStrv ptx_split_operands(const char *text)
{
    GPtrArray *operands = g_ptr_array_new();
    int depth = 0;
    for (const char *at = text, *start = text; *text; at++) {
        depth += (*at == '{') - (*at == '}');
        if (*at && (*at != ',' || depth > 0))
            continue;
        g_ptr_array_add(operands, g_strstrip(g_strndup(start, at - start)));
        start = at + 1;
        if (!*at)
            break;
    }
    g_ptr_array_add(operands, NULL);
    return (GStrv)g_ptr_array_free(operands, false);
}

bool ptx_is_predicate(const struct ptx *ptx, const char *operand)
{
    const struct ptx_name *named = ptx_find_name(ptx, operand + (operand[0] == '!'));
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
    if (from == type)
        return value;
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
    if (operand[0] != '{')
        return false;
    size_t length = strcspn(operand + 1, "{}");
    return g_str_equal(operand + 1 + length, "}") && strspn(operand + 1, " \t\n\v\f\r") < length;
}

unsigned ptx_list_length(const char *operand)
{
    if (!is_list(operand))
        return 0;
    g_autofree char *inside = inside_of(operand);
    g_auto(GStrv) parts = ptx_split_operands(inside);
    return g_strv_length(parts);
}

/* A vector is taken apart as one, since the vectoriser does badly with very wide integers. NULL for
 * another type. */
static LLVMTypeRef vector_of(const struct ptx *ptx, LLVMTypeRef type, unsigned parts)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind ||
        LLVMGetIntTypeWidth(bits_of(ptx, type, 1)) % parts != 0)
        return NULL;
    return LLVMVectorType(bits_of(ptx, type, parts), parts);
}

static LLVMValueRef index_of(const struct ptx *ptx, unsigned index)
{
    return kiln_constant(LLVMInt32TypeInContext(ptx->context), index);
}

static LLVMValueRef read_list(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    g_autofree char *inside = inside_of(operand);
    g_auto(GStrv) parts = ptx_split_operands(inside);
    LLVMTypeRef whole = bits_of(ptx, type, 1), part = bits_of(ptx, type, g_strv_length(parts));
    LLVMTypeRef vector = vector_of(ptx, type, g_strv_length(parts));
    if (vector) {
        LLVMValueRef value = LLVMGetPoison(vector);
        for (unsigned i = 0; parts[i]; i++)
            value = LLVMBuildInsertElement(ptx->builder, value, ptx_read(ptx, parts[i], part),
                                           index_of(ptx, i), "");
        return LLVMBuildBitCast(ptx->builder, value, type, "");
    }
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
    LLVMTypeRef vector = vector_of(ptx, LLVMTypeOf(value), g_strv_length(parts));
    if (vector) {
        value = LLVMBuildBitCast(ptx->builder, value, vector, "");
        for (unsigned i = 0; parts[i]; i++)
            ptx_write(ptx, parts[i],
                      LLVMBuildExtractElement(ptx->builder, value, index_of(ptx, i), ""),
                      is_signed);
        return;
    }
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

#define DIGITS "0123456789"
#define HEXADECIMAL_DIGITS DIGITS "abcdefABCDEF"

/* "0f" and eight digits, or "0d" and sixteen. */
static bool is_bits_of_real(const char *text)
{
    int letter = text[0] == '0' ? g_ascii_tolower(text[1]) : 0;
    size_t digits = letter == 'f' ? 8 : letter == 'd' ? 16 : 0;
    return digits && strspn(text + 2, HEXADECIMAL_DIGITS) == digits && !text[2 + digits];
}

static bool is_integer(const char *text, uint64_t *ret)
{
    if (!g_ascii_isdigit(text[text[0] == '-' || text[0] == '+']))
        return false;
    char *end;
    bool is_binary = g_ascii_strncasecmp(text, "0b", 2) == 0 && g_ascii_isdigit(text[2]);
    *ret = is_binary ? g_ascii_strtoull(text + 2, &end, 2) : g_ascii_strtoull(text, &end, 0);
    return !end[g_ascii_toupper(*end) == 'U'];
}

static bool is_decimal_real(const char *text, double *ret)
{
    char *end;
    *ret = g_ascii_strtod(text, &end);
    return !*end && strpbrk(text, ".eE") && !text[strspn(text, DIGITS "+-.eE")];
}

/* A real literal is a double, which an operand of 32 bits rounds. */
static LLVMValueRef fit_real(struct ptx *ptx, LLVMValueRef value, LLVMTypeRef type)
{
    unsigned bits = LLVMGetIntTypeWidth(bits_of(ptx, type, 1));
    if (bits == 32)
        value = LLVMBuildFPTrunc(ptx->builder, value, LLVMFloatTypeInContext(ptx->context), "");
    return bits == 32 || bits == 64 ? fit(ptx, value, type, false) : NULL;
}

LLVMValueRef ptx_read_literal(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    LLVMTypeRef whole = LLVMInt64TypeInContext(ptx->context);
    LLVMTypeRef real = LLVMDoubleTypeInContext(ptx->context);
    if (is_bits_of_real(operand)) {
        LLVMValueRef bits = LLVMConstInt(whole, g_ascii_strtoull(operand + 2, NULL, 16), false);
        /* ptxas never converts one that starts with 0f: a double gets its bits. */
        return g_ascii_tolower(operand[1]) == 'f'
                   ? fit(ptx, bits, type, false)
                   : fit_real(ptx, fit(ptx, bits, real, false), type);
    }
    uint64_t integer;
    if (is_integer(operand, &integer)) {
        LLVMValueRef value = LLVMConstInt(whole, integer, false);
        bool is_real = type == real || LLVMGetTypeKind(type) == LLVMFloatTypeKind;
        return is_real ? LLVMBuildSIToFP(ptx->builder, value, type, "")
                       : fit(ptx, value, type, true);
    }
    double number;
    return is_decimal_real(operand, &number) ? fit_real(ptx, LLVMConstReal(real, number), type)
                                             : NULL;
}

/* The address of "name", "name+bytes" or "name[index]", or NULL. */
static LLVMValueRef read_symbol(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    g_autofree char *name = g_strndup(operand, ptx_word_length(operand));
    const struct ptx_name *symbol = ptx_find_name(ptx, name);
    if (!symbol || !symbol->address)
        return NULL;
    g_autofree char *rest = g_strchug(g_strdup(operand + strlen(name)));
    bool is_index = rest[0] == '[' && g_str_has_suffix(rest, "]");
    g_autofree char *number = is_index ? inside_of(rest) : g_strdup(rest + (rest[0] == '+'));
    uint64_t offset = 0;
    if (*rest && ((!is_index && rest[0] != '+') || !is_integer(g_strchug(number), &offset)))
        return NULL;
    if (is_index)
        offset *= LLVMABISizeOfType(LLVMGetModuleDataLayout(ptx->library), symbol->type);
    LLVMValueRef address = symbol->address;
    if (offset)
        address = kiln_build_offset(ptx->builder, address, offset);
    if (is_pointer(type))
        return fit(ptx, address, type, false);
    /* Through a slot, so that arithmetic on it stays instructions, where pointers.c looks. */
    LLVMValueRef slot = kiln_build_local(ptx->builder, LLVMTypeOf(address));
    LLVMBuildStore(ptx->builder, address, slot);
    return fit(ptx, LLVMBuildLoad2(ptx->builder, LLVMTypeOf(address), slot, ""), type, false);
}

LLVMValueRef ptx_read(struct ptx *ptx, const char *operand, LLVMTypeRef type)
{
    if (is_list(operand))
        return read_list(ptx, operand, type);
    if (operand[0] == '[' && g_str_has_suffix(operand, "]") && is_pointer(type))
        return read_address(ptx, operand, type);
    if (operand[0] == '!' && type == LLVMInt1TypeInContext(ptx->context))
        return LLVMBuildNot(ptx->builder, ptx_read(ptx, operand + 1, type), "");

    struct ptx_name *source = ptx_find_name(ptx, operand);
    if (source && !source->address)
        return fit(ptx, ptx_load(ptx, source), type, false);
    bool is_special = operand[0] == '%' || g_str_equal(operand, "WARP_SZ");
    LLVMValueRef special = is_special ? ptx_find(ptx, operand) : NULL;
    if (special)
        return fit(ptx, ptx_call(ptx, special, NULL), type, false);
    LLVMValueRef literal = ptx_read_literal(ptx, operand, type) ?: read_symbol(ptx, operand, type);
    if (!literal)
        ptx_fail(ptx, "the PTX operand '%s'", operand);
    return literal ?: LLVMGetPoison(type);
}

void ptx_write(struct ptx *ptx, const char *operand, LLVMValueRef value, bool is_signed)
{
    struct ptx_name *target = ptx_find_name(ptx, operand);
    if (target && !target->address)
        ptx_store(ptx, target, fit(ptx, value, target->type, is_signed));
    else if (is_list(operand))
        write_list(ptx, operand, value, is_signed);
    else if (!g_str_equal(operand, "_"))
        ptx_fail(ptx, "the PTX operand '%s'", operand);
}
