/* Single results that a user would check by hand. Z is a zero that the compiler cannot see. */
#include "tests/builtins/probe.h"
#include "tests/support/fixture.h"

TestSuite(facts, .init = fixture_start, .fini = fixture_stop);

enum { SAMPLES = 64 };

/* In a fact, `i` counts the samples from zero, and T is `type`. */
static void check_facts(const char *type, const char *const *facts)
{
    g_autoptr(probe_set) probes = probes_new(SAMPLES);
    for (; *facts; facts++) {
        struct probe *probe =
            probes_add(probes, *facts, "({ typedef %s T; T Z = b; int i = a; %s; })", type, *facts);
        for (size_t i = 0; i < SAMPLES; i++)
            probe->operands[0][i] = i;
    }
    probes_run(probes);

    for (guint fact = 0; fact < probes->list->len; fact++) {
        const struct probe *probe = probes->list->pdata[fact];
        size_t i = 0;
        while (i < SAMPLES && probe->results[i] == 1)
            i++;
        cr_expect_eq(i, SAMPLES, "false for %s, i = %zu: %s", type, i, (char *)probe->subject);
    }
}

static const char *const exact_results[] = {
    "T n = i; pow(n, Z + 3) == n * n * n && pow(-n, Z + 2) == n * n",
    "T n = i; pow(n * n, Z + 0.5f) == n && cbrt(-n * n * n) == -n",
    "T n = i; rootn(n * n * n, 3) == n",
    "pow(Z + 2, (T)i) == 1UL << i && exp2((T)i) == 1UL << i && log2((T)(1UL << i)) == i",
    ("T p = 1; for (int k = 0; k < i % 11; k++) p *= 10; exp10(Z + i % 11) == p && log10(p) == i % "
     "11"),
    "T p = 1; for (int k = 2; k <= i % 14; k++) p *= k; tgamma(Z + i % 14 + 1) == p",
    "exp(Z) == 1 && cos(Z) == 1 && cosh(Z) == 1 && erfc(Z) == 1 && erf(1 / Z) == 1",
    "tanh(1 / Z) == 1 && expm1(-1 / Z) == -1 && erfc(-1 / Z) == 2",
    "sinpi(i + Z + 0.5f) == 1 - i % 2 * 2 && cospi(i + Z) == 1 - i % 2 * 2",
    "acospi(Z - 1) == 1 && atanpi(-1 / Z) == -0.5f && atan2pi(1 / Z, -1 / Z) == 0.75f",
    "acos(Z - 1) == (T)M_PI && 4 * atan(Z + 1) == (T)M_PI && 2 * asin(Z + 1) == (T)M_PI",
    "fabs(lgamma(Z - 2.5f) + 0.05624371649767405) < 1e-8",
    "T whole; fract(Z - 0x1p-80f, &whole) < 1 && whole == -1",
    "T next = nextafter(Z + 1, Z + 2); next > 1 && (next + 1) / 2 == 1",
    "T next = nextafter(Z, Z - 1); next < 0 && next / 2 == 0",
    "isnan(nextafter(Z, Z / Z)) && isfinite(nextafter(1 / Z, Z))",
    "clamp(Z + i, Z + 3, Z + 5) == (i < 3 ? 3 : i > 5 ? 5 : i) && step(Z + 7, Z + i) == (i >= 7)",
    "mix(Z + 2, Z + 6, Z + 0.25f) == 3 && smoothstep(Z, Z + 4, Z + 1) == 0.15625f",
    "sign(Z - i) == -(i > 0) && sign(Z / Z) == 0 && fmin(Z / Z, Z + 1) == 1",
    NULL,
};

Test(facts, float_results_that_can_be_exact_are, .timeout = 120)
{
    check_facts("float", exact_results);
}

Test(facts, double_results_that_can_be_exact_are, .timeout = 120)
{
    check_facts("double", exact_results);
}

Test(facts, vector_forms_agree_with_scalars, .timeout = 120)
{
    const char *const facts[] = {
        "float3 v = exp((float3)(i, 1, 2) + Z); v.x == exp((T)i) && v.z == exp(Z + 2)",
        "float16 v = log((float16)((float8)1, (float8)i)); v.s7 == 0 && v.sf == log((T)i)",
        ("float8 w, v = sincos((float8)(1, 2, 3, 4, 5, 6, i * 1e9f, 8), &w);"
         "v.s6 == sin(i * 1e9f) && w.s6 == cos(i * 1e9f)"),
        "int2 e; double2 v = frexp((double2)(3, 1UL << i), &e); v.x == 0.75 && e.y == i + 1",
        "float4 v = ldexp((float4)(1, 2, 3, 4), i); v.z == 3.0f * (1UL << i)",
        "all(isless((float4)(Z), (float4)(1)) == -1) && isless(Z, 1) == 1",
        "any(isnan((double2)(Z / Z, 1))) && !all(isnan((double2)(Z / Z, 1)))",
        "select(1, 2, i) == 1 + (i > 0) && select((int2)1, (int2)2, (int2)(i, -1 - i)).x == 1",
        "bitselect(0x0f0f, 0x3355, i) == (0x0f0f & ~i | 0x3355 & i)",
        "shuffle2((int4)(0, 1, 2, 3), (int4)(4, 5, 6, 7), (uint2)(0, i)).y == i % 8",
        "int m[7] = { 0 }; vstore3((int3)(1, i, 3), 1, m); !m[6] && vload2(2, m).x == i",
        NULL,
    };
    check_facts("float", facts);
}

Test(facts, lengths_neither_overflow_nor_vanish, .timeout = 120)
{
    const char *const facts[] = {
        "T s = ldexp(Z + 1, 4 * i - 140); length((float2)(3, 4) * s) == 5 * s",
        "T s = ldexp(Z + 1, 4 * i - 140); fabs(normalize((float3)(0, 3, 4) * s).z - 0.8f) < 2e-7f",
        ("double s = ldexp(1.0, 32 * i - 1070); distance((double2)(3 * s, 0), (double2)(0, 4 * s))"
         " == 5 * s"),
        "all(normalize((float2)Z) == 0) && all(normalize((float2)(-1 / Z, 5)) == (float2)(-1, 0))",
        ("T s = ldexp(Z + 1, 64 + i);"
         " normalize((float2)(s, 0x1.00002p-20f)).y == 0x1.00002p-20f / s"),
        "all(cross((float4)(i, 0, 0, 9), (float4)(0, 2, 0, 9)) == (float4)(0, 0, 2 * i, 0))",
        "dot((float4)(i, 2, 3, 4), (float4)(1, 10, 100, 1000)) == 4320 + i",
        NULL,
    };
    check_facts("float", facts);
}

Test(facts, native_functions_are_near_the_full_ones, .timeout = 120)
{
    const char *const facts[] = {
        "T x = i / 3.0f - 10; fabs(native_exp(x) / exp(x) - 1) < 2e-6f",
        "T x = i / 9.0f - 3; fabs(native_exp10(x) / exp10(x) - 1) < 2e-6f",
        "T x = i / 3.0f + 0.1f; fabs(native_log(x) - log(x)) < 5e-7f",
        "T x = i / 3.0f + 0.1f; fabs(native_log10(x) - log10(x)) < 5e-7f",
        "T x = i * 7.3f - 200; fabs(native_sin(x) - sin(x)) < 5e-7f",
        "T x = i * 7.3f - 200; fabs(native_cos(x) - cos(x)) < 5e-7f",
        "T x = i / 9.0f + 0.1f; fabs(native_powr(x, 2.2f) / powr(x, 2.2f) - 1) < 2e-6f",
        "native_exp(-200 - Z) == 0 && isinf(native_exp(200 + Z)) && native_exp2(Z + i) == 1UL << i",
        "native_log(Z) == -INFINITY && isnan(native_log(Z - 1)) && native_powr(Z, 2) == 0",
        "native_cos(Z) == 1 && native_sin(Z) == 0 && fabs(native_sin(i * 1e9f)) <= 1",
        NULL,
    };
    check_facts("float", facts);
}

Test(facts, atomics_return_the_old_value, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(
        KILN_LANGUAGE_OPENCL,
        "kernel void k(global long *totals, global int *seen) {\n"
        "    long i = get_global_id(0);\n"
        "    atomic_inc(&seen[atom_inc(&totals[0])]);\n"
        "    atom_add(&totals[1], i << 32);\n"
        "    atom_min(&totals[2], -i);\n"
        "    atom_max((global ulong *)&totals[3], (ulong)(1 - i));\n"
        "    for (long old = 0, now; (now = atom_cmpxchg(&totals[4], old, old + 2)) != old;)\n"
        "        old = now;\n"
        "}",
        "k");
    enum { UNITS = 1000 };
    int64_t totals[5];
    int32_t seen[UNITS];
    kiln_buffer *buffers[] = { make_buffer(NULL, sizeof totals), make_buffer(NULL, sizeof seen) };
    launch(kernel, (kiln_launch_options){ .global_size = EXTENTS(UNITS),
                                          ARGUMENTS(BUFFER(buffers[0]), BUFFER(buffers[1])) });
    read_buffer(buffers[0], totals, sizeof totals);
    read_buffer(buffers[1], seen, sizeof seen);

    const int64_t expected[] = { UNITS, (int64_t)(UNITS * (UNITS - 1) / 2) << 32, 1 - UNITS, -1,
                                 2 * UNITS };
    cr_assert_arr_eq(totals, expected, sizeof totals);
    for (size_t i = 0; i < UNITS; i++)
        cr_assert_eq(seen[i], 1, "ticket %zu", i);
}
