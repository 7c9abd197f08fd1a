#include "client/kctl/scalar.h"

#include "client/kctl/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static const struct scalar scalars[] = {
    [KILN_SCALAR_BOOL] = { "bool", "bool", 'b', 1 },
    [KILN_SCALAR_INT8] = { "char", "int8", 'i', 1 },
    [KILN_SCALAR_UINT8] = { "uchar", "uint8", 'u', 1 },
    [KILN_SCALAR_INT16] = { "short", "int16", 'i', 2 },
    [KILN_SCALAR_UINT16] = { "ushort", "uint16", 'u', 2 },
    [KILN_SCALAR_INT32] = { "int", "int32", 'i', 4 },
    [KILN_SCALAR_UINT32] = { "uint", "uint32", 'u', 4 },
    [KILN_SCALAR_INT64] = { "long", "int64", 'i', 8 },
    [KILN_SCALAR_UINT64] = { "ulong", "uint64", 'u', 8 },
    [KILN_SCALAR_FLOAT16] = { "half", "float16", 'f', 2 },
    [KILN_SCALAR_FLOAT32] = { "float", "float32", 'f', 4 },
    [KILN_SCALAR_FLOAT64] = { "double", "float64", 'f', 8 },
};

union floating {
    _Float16 half;
    float single;
    double wide;
};

const struct scalar *scalar_of(kiln_scalar scalar)
{
    return scalar < G_N_ELEMENTS(scalars) && scalars[scalar].name ? &scalars[scalar] : NULL;
}

const struct scalar *scalar_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++)
        if (g_strcmp0(scalars[i].name, name) == 0)
            return &scalars[i];
    return NULL;
}

const struct scalar *scalar_like(char kind, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++)
        if (scalars[i].name && scalars[i].kind == kind && scalars[i].size == size)
            return &scalars[i];
    return NULL;
}

uint64_t scalar_max(const struct scalar *type)
{
    if (type->kind == 'b')
        return 1;
    if (type->kind == 'f')
        return type->size == 2 ? 65504 : UINT64_MAX;
    return UINT64_MAX >> (64 - 8 * type->size + (type->kind == 'i'));
}

static void store_floating(const struct scalar *type, double value, void *to)
{
    union floating bits = { .wide = value };
    if (type->size == 2)
        bits.half = (_Float16)value;
    else if (type->size == 4)
        bits.single = (float)value;
    memcpy(to, &bits, type->size);
}

static double load_floating(const struct scalar *type, const void *from)
{
    union floating bits;
    memcpy(&bits, from, type->size);
    return type->size == 2 ? (double)bits.half : type->size == 4 ? bits.single : bits.wide;
}

static bool parse_floating(const struct scalar *type, const char *text, void *to, GError **error)
{
    char *end;
    errno = 0;
    /* Going through double would round a float twice. */
    double value = type->size == 4 ? strtof(text, &end) : strtod(text, &end);
    bool range_error = errno == ERANGE;
    bool has_suffix = end != text && g_str_equal(end, "f");
    if (end == text || (*end && !has_suffix))
        return refuse(error, "'%s' is not a number%s", text, number_advice(text));

    store_floating(type, value, to);
    double stored = load_floating(type, to);
    if ((isinf(stored) || stored == 0) && (range_error || stored != value))
        return refuse(error, "%s does not fit in %s: it would become %g", text, type->name, stored);
    return true;
}

static bool parse_integer(const struct scalar *type, const char *text, void *to, GError **error)
{
    bool negative = text[0] == '-';
    const char *digits = text + (negative || text[0] == '+');
    bool hexadecimal = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    uint64_t highest = scalar_max(type);
    uint64_t lowest = type->kind == 'i' ? highest + 1 : 0;

    uint64_t magnitude;
    g_autoptr(GError) cause = NULL;
    if (!g_ascii_string_to_unsigned(digits + (hexadecimal ? 2 : 0), hexadecimal ? 16 : 10, 0,
                                    negative ? lowest : highest, &magnitude, &cause)) {
        if (cause->code == G_NUMBER_PARSER_ERROR_INVALID)
            return refuse(error, "'%s' is not a whole number, as %s needs%s", text, type->name,
                          number_advice(text));
        return refuse(error, "%s does not fit in %s, which holds %s%" PRIu64 " to %" PRIu64, text,
                      type->name, lowest ? "-" : "", lowest, highest);
    }
    scalar_store_count(type, negative ? -magnitude : magnitude, to);
    return true;
}

bool scalar_parse(const struct scalar *type, const char *text, void *to, GError **error)
{
    if (type->kind == 'b' && (g_str_equal(text, "true") || g_str_equal(text, "false")))
        text = text[0] == 't' ? "1" : "0";
    return (type->kind == 'f' ? parse_floating : parse_integer)(type, text, to, error);
}

void scalar_store_count(const struct scalar *type, uint64_t count, void *to)
{
    if (type->kind == 'f')
        store_floating(type, (double)count, to);
    else
        memcpy(to, &count, type->size);
}

void scalar_store_random(const struct scalar *type, GRand *random, uint64_t bound, void *to)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32;
    bits |= g_rand_int(random);
    if (type->kind != 'f') {
        scalar_store_count(type, bound ? bits % bound : type->kind == 'b' ? bits & 1 : bits, to);
        return;
    }
    /* No more digits than the type has, so that none is rounded up to 1. */
    int digits = type->size == 2 ? 11 : type->size == 4 ? 24 : 53;
    store_floating(type, ldexp((double)(bits >> (64 - digits)), -digits) * MAX(bound, 1), to);
}

static void print_floating(const struct scalar *type, const void *from, FILE *to)
{
    double value = load_floating(type, from);
    if (isnan(value)) {
        fputs("nan", to);
        return;
    }
    if (value == trunc(value) && fabs(value) < 1e16) {
        fprintf(to, "%.0f", value);
        return;
    }
    char text[32];
    union floating again;
    int digits = type->size == 2 ? 3 : type->size == 4 ? 6 : 15;
    do
        snprintf(text, sizeof text, "%.*g", digits++, value);
    while (!parse_floating(type, text, &again, NULL) || load_floating(type, &again) != value);
    fputs(text, to);
}

void scalar_print(const struct scalar *type, const void *from, FILE *to)
{
    uint64_t bits = 0;
    memcpy(&bits, from, type->size);
    unsigned spare = 64 - 8 * type->size;
    if (type->kind == 'f')
        print_floating(type, from, to);
    else if (type->kind == 'i')
        fprintf(to, "%" PRId64, (int64_t)(bits << spare) >> spare);
    else
        fprintf(to, "%" PRIu64, bits);
}
