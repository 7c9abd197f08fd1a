#include "tests/builtins/integer_types.h"
#include "tests/builtins/probe.h"
#include "tests/support/fixture.h"

TestSuite(integer, .init = fixture_start, .fini = fixture_stop);

enum { SAMPLES = 2048 };

static exact_integer high_product(const struct integer_type *type, exact_integer x, exact_integer y)
{
    return type->is_signed ? x * y >> type->bits
                           : (exact_integer)((unsigned __int128)x * y >> type->bits);
}

static exact_integer saturated_sum(const struct integer_type *type, exact_integer x,
                                   exact_integer y, exact_integer z)
{
    bool overflows = !type->is_signed && high_product(type, x, y) != 0;
    return saturated(type, overflows ? UINT64_MAX : x * y + z);
}

static exact_integer rotated(int bits, uint64_t pattern, exact_integer count)
{
    unsigned __int128 shifted = (unsigned __int128)pattern << (count & (bits - 1));
    return (exact_integer)(shifted | shifted >> bits);
}

/* `pattern` is x without its sign's extension. */
#define EACH_FUNCTION(F)                                                                           \
    F(abs, "x", ABS(x))                                                                            \
    F(abs_diff, "x, y", ABS(x - y))                                                                \
    F(add_sat, "x, y", saturated(type, x + y))                                                     \
    F(sub_sat, "x, y", saturated(type, x - y))                                                     \
    F(hadd, "x, y", (x + y) >> 1)                                                                  \
    F(rhadd, "x, y", (x + y + 1) >> 1)                                                             \
    F(clamp, "x, min(y, z), max(y, z)", CLAMP(x, MIN(y, z), MAX(y, z)))                            \
    F(clz, "x", pattern ? __builtin_clzll(pattern) - 64 + type->bits : type->bits)                 \
    F(popcount, "x", __builtin_popcountll(pattern))                                                \
    F(rotate, "x, y", rotated(type->bits, pattern, y))                                             \
    F(mad_hi, "x, y, z", high_product(type, x, y) + z)                                             \
    F(mad_sat, "x, y, z", saturated_sum(type, x, y, z))

#define LIST(name, arguments, reference) #name "(" arguments ")",
static const char *const calls[] = { EACH_FUNCTION(LIST) };

static exact_integer expected(const struct probe *probe, size_t call, size_t sample)
{
    const struct integer_type *type = probe->subject;
    exact_integer x = wrapped(type, probe->operands[0][sample]);
    exact_integer y = wrapped(type, probe->operands[1][sample]);
    exact_integer z = wrapped(type, probe->operands[2][sample]);
    uint64_t pattern = (uint64_t)x & UINT64_MAX >> (64 - type->bits);
#define EVALUATE(name, arguments, reference) reference,
    return wrapped(type, ((exact_integer[]){ EACH_FUNCTION(EVALUATE) })[call]);
}

/* Checks the element that `selector` names, of vectors `width` wide. */
static void check_functions(const char *width, const char *selector)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < INTEGER_TYPE_COUNT * G_N_ELEMENTS(calls); i++) {
        const struct integer_type *type = &integer_types[i / G_N_ELEMENTS(calls)];
        struct probe *probe = probes_add(
            probes, type, "({ typedef %s T; %s%s x = (T)a, y = (T)b, z = (T)c; (T)%s%s; })",
            type->name, type->name, width, calls[i % G_N_ELEMENTS(calls)], selector);
        for (size_t at = 0; at < SAMPLES; at++)
            for (size_t operand = 0; operand < PROBE_OPERANDS; operand++)
                probe->operands[operand][at] = random_integer(random);
    }
    probes_run(probes);

    for (size_t i = 0; i < probes->list->len; i++) {
        const struct probe *probe = probes->list->pdata[i];
        for (size_t at = 0; at < SAMPLES; at++)
            probe_check(probe, at, (uint64_t)expected(probe, i % G_N_ELEMENTS(calls), at));
    }
}

Test(integer, scalars_give_the_exact_result, .timeout = 120)
{
    check_functions("", "");
}

Test(integer, vectors_give_the_exact_result, .timeout = 120)
{
    check_functions("3", ".z");
}
