#include "tests/builtins/integer_types.h"
#include "tests/builtins/probe.h"
#include "tests/support/fixture.h"

#include <float.h>
#include <math.h>

TestSuite(conversion, .init = fixture_start, .fini = fixture_stop);

enum { SAMPLES = 1024 };

static const struct rounding {
    const char *suffix;
    long double (*to_integer)(long double);
} roundings[] = { { "_rte", rintl }, { "_rtz", truncl }, { "_rtp", ceill }, { "_rtn", floorl } };
enum { ROUNDINGS = G_N_ELEMENTS(roundings) };

static const struct real_type {
    const char *name;
    int digits, min_exponent, max_exponent;
} real_types[] = {
    { "float", FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP },
    { "double", DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP },
}, half_type = { "half", 11, -13, 16 };

static uint64_t rounded_bits(const struct real_type *type, const struct rounding *rounding,
                             long double x)
{
    if (x == 0 || !isfinite(x))
        return isnan(x) ? UINT64_MAX : bits_of_double((double)x);
    int place = MAX(ilogbl(x) + 1, type->min_exponent) - type->digits;
    long double result = ldexpl(rounding->to_integer(ldexpl(x, -place)), place);

    long double largest = ldexpl(1 - ldexpl(1, -type->digits), type->max_exponent);
    bool outward = rounding->to_integer(copysignl(0.75L, x)) != 0;
    if (fabsl(result) > largest)
        result = copysignl(outward ? INFINITY : largest, x);
    return bits_of_double((double)result);
}

/* Integers and ties, scaled by up to 2^-down. */
static void fill_reals(struct probe *probe, int down, GRand *random)
{
    static const double specials[] = { 0, -0.0, NAN, INFINITY, -INFINITY, 1e300, -1e300, 0x1p64 };
    for (size_t i = 0; i < SAMPLES; i++) {
        double value = ldexp((int64_t)random_integer(random), -g_rand_int_range(random, 0, down));
        probe->operands[0][i] = bits_of_double(i < G_N_ELEMENTS(specials) ? specials[i] : value);
    }
}

static void fill_integers(struct probe *probe, GRand *random)
{
    for (size_t i = 0; i < SAMPLES; i++)
        probe->operands[0][i] = random_integer(random);
}

static double real_operand(const struct probe *probe, const struct real_type *type, size_t sample)
{
    double value = double_of_bits(probe->operands[0][sample]);
    return type->digits == FLT_MANT_DIG ? (float)value : value;
}

Test(conversion, integers_saturate, .timeout = 120)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t to = 0; to < INTEGER_TYPE_COUNT; to++)
        for (size_t from = 0; from < INTEGER_TYPE_COUNT; from++)
            fill_integers(probes_add(probes, &integer_types[from], "convert_%s_sat((%s)a)",
                                     integer_types[to].name, integer_types[from].name),
                          random);
    probes_run(probes);

    for (size_t i = 0; i < probes->list->len; i++) {
        const struct probe *probe = probes->list->pdata[i];
        for (size_t at = 0; at < SAMPLES; at++) {
            exact_integer x = wrapped(probe->subject, probe->operands[0][at]);
            probe_check(probe, at, saturated(&integer_types[i / INTEGER_TYPE_COUNT], x));
        }
    }
}

/* One of a real type, an integer type and a rounding. */
struct pairing {
    const struct real_type *real;
    const struct integer_type *integer;
    const struct rounding *rounding;
};
enum { PAIRINGS = 2 * INTEGER_TYPE_COUNT * ROUNDINGS };

static struct pairing pairing_at(size_t i)
{
    return (struct pairing){ &real_types[i % 2], &integer_types[i / 2 / ROUNDINGS],
                             &roundings[i / 2 % ROUNDINGS] };
}

Test(conversion, reals_round_and_saturate, .timeout = 120)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < PAIRINGS; i++) {
        struct pairing p = pairing_at(i);
        fill_reals(probes_add(probes, NULL, "convert_%s_sat%s((%s)as_double(a))", p.integer->name,
                              p.rounding->suffix, p.real->name),
                   3, random);
    }
    probes_run(probes);

    for (size_t i = 0; i < PAIRINGS; i++) {
        struct pairing p = pairing_at(i);
        const struct probe *probe = probes->list->pdata[i];
        for (size_t at = 0; at < SAMPLES; at++) {
            long double x = p.rounding->to_integer(real_operand(probe, p.real, at));
            exact_integer held = isnan(x) ? 0 : (exact_integer)CLAMP(x, -0x1p70, 0x1p70);
            probe_check(probe, at, saturated(p.integer, held));
        }
    }
}

Test(conversion, integers_round_to_reals, .timeout = 120)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < PAIRINGS; i++) {
        struct pairing p = pairing_at(i);
        fill_integers(probes_add(probes, NULL, "real_bits(convert_%s%s((%s)a))", p.real->name,
                                 p.rounding->suffix, p.integer->name),
                      random);
    }
    probes_run(probes);

    for (size_t i = 0; i < PAIRINGS; i++) {
        struct pairing p = pairing_at(i);
        const struct probe *probe = probes->list->pdata[i];
        for (size_t at = 0; at < SAMPLES; at++) {
            long double x = (long double)wrapped(p.integer, probe->operands[0][at]);
            probe_check(probe, at, rounded_bits(p.real, p.rounding, x));
        }
    }
}

Test(conversion, doubles_round_to_floats, .timeout = 120)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < ROUNDINGS; i++)
        fill_reals(probes_add(probes, NULL, "real_bits(convert_float%s(as_double(a)))",
                              roundings[i].suffix),
                   200, random);
    probes_run(probes);

    for (size_t i = 0; i < ROUNDINGS; i++) {
        const struct probe *probe = probes->list->pdata[i];
        for (size_t at = 0; at < SAMPLES; at++) {
            double x = double_of_bits(probe->operands[0][at]);
            probe_check(probe, at, rounded_bits(&real_types[0], &roundings[i], x));
        }
    }
}

Test(conversion, a_stored_half_loads_as_the_rounded_value, .timeout = 120)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 2 * ROUNDINGS; i++)
        fill_reals(probes_add(probes, &real_types[i % 2],
                              "({ ushort h; vstore_half%s((%s)as_double(a), 0, (half *)&h);"
                              "   real_bits(vload_half(0, (half *)&h)); })",
                              roundings[i / 2].suffix, real_types[i % 2].name),
                   60, random);
    probes_run(probes);

    for (size_t i = 0; i < 2 * ROUNDINGS; i++) {
        const struct probe *probe = probes->list->pdata[i];
        for (size_t at = 0; at < SAMPLES; at++) {
            double x = real_operand(probe, probe->subject, at);
            probe_check(probe, at, rounded_bits(&half_type, &roundings[i / 2], x));
        }
    }
}

Test(conversion, every_half_loads, .timeout = 120)
{
    enum { HALVES = 1 << 16 };
    g_autoptr(probe_set) probes = probes_new(HALVES);
    struct probe *probe =
        probes_add(probes, NULL, "({ ushort h = a; real_bits(vload_half(0, (half *)&h)); })");
    for (size_t bits = 0; bits < HALVES; bits++)
        probe->operands[0][bits] = bits;
    probes_run(probes);

    for (int bits = 0; bits < HALVES; bits++) {
        int exponent = bits >> 10 & 31, fraction = bits & 1023;
        double size = ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
        double value = copysign(exponent == 31 ? INFINITY : size, bits >> 15 ? -1 : 1);
        probe_check(probe, bits, exponent == 31 && fraction ? UINT64_MAX : bits_of_double(value));
    }
}
