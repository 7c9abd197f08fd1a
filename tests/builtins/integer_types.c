#include "tests/builtins/integer_types.h"

#include "tests/builtins/probe.h"

const struct integer_type integer_types[INTEGER_TYPE_COUNT] = {
    { "char", 8, true }, { "uchar", 8, false }, { "short", 16, true }, { "ushort", 16, false },
    { "int", 32, true }, { "uint", 32, false }, { "long", 64, true },  { "ulong", 64, false },
};

static exact_integer highest(const struct integer_type *type)
{
    return ((exact_integer)1 << (type->bits - type->is_signed)) - 1;
}

exact_integer wrapped(const struct integer_type *type, exact_integer value)
{
    exact_integer modulus = (exact_integer)1 << type->bits, low = value & (modulus - 1);
    return low > highest(type) ? low - modulus : low;
}

exact_integer saturated(const struct integer_type *type, exact_integer value)
{
    return CLAMP(value, type->is_signed ? -highest(type) - 1 : 0, highest(type));
}

uint64_t random_integer(GRand *random)
{
    int shift = g_rand_int_range(random, 0, 64);
    uint64_t value = random_bits(random) >> shift;
    if (g_rand_boolean(random)) {
        int place = g_rand_boolean(random) ? shift : (8 << shift % 4) - 1;
        value = (UINT64_C(1) << place) + g_rand_int_range(random, -2, 3);
    }
    return g_rand_boolean(random) ? value : -value;
}
