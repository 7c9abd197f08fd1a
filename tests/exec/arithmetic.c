/* What C leaves undefined, and a GPU does not: overflow, casts out of range and unset variables. */
#include "tests/exec/engines.h"

#include <inttypes.h>
#include <math.h>

TestSuite(arithmetic, .init = fixture_start, .fini = fixture_stop, .timeout = 120);

enum { UNITS = 32 };

static void run(kiln_kernel *kernel, kiln_engine engine, const void *in, size_t in_size,
                int64_t *out, size_t count)
{
    kiln_buffer *results = make_buffer(NULL, count * sizeof *out);
    launch(kernel,
           (kiln_launch_options){ .grid = EXTENTS(1),
                                  .block = EXTENTS(UNITS),
                                  .engine = engine,
                                  ARGUMENTS(BUFFER(results), BUFFER(make_buffer(in, in_size))) });
    read_buffer(results, out, count * sizeof *out);
}

/* `x` runs from 16 below the type's highest number `H` to beyond it, and `i` from 0. The host
 * computes the same text, with -fwrapv. */
// clang-format off
#define OVERFLOWS(each)                                                                            \
    each(r = x + 1 > x)                                                                            \
    each(r = x - 1 < x)                                                                            \
    each(r = x + 7)                                                                                \
    each(r = H - 9 + i < 0)                                                                        \
    each(r = -H - i < 0)                                                                           \
    each(r = (i + 3) * (H / 7))                                                                    \
    each(r = x * 2 / 2)                                                                            \
    each(r = x * 6 % 3)                                                                            \
    each(r = x * x >= 0)                                                                           \
    each(r = -x == x)                                                                              \
    each(r = (x < 0 ? -x : x) >= 0)                                                                \
    each(r = (x < 0 ? -x : x) % 1000)                                                              \
    each(r = x + 5 < x + 9)                                                                        \
    each(T y = x; r = ++y > x)                                                                     \
    each(T y = x; y--; r = y < x)                                                                  \
    each(T y = i + 17; for (int c = 0; c < 19; c++) y = y * 31 + c; r = y % 1000)                  \
    each(for (T y = H - i; y > 0; y++) r++)                                                        \
    each(for (T y = i + 1; y > 0; y *= 2) r++)                                                     \
    each(for (T y = x; y < x + 8; y++) r += y >> 8)                                                \
    each(T y = i + H - 9; r = table[y & 3] + (y < 0))                                              \
    each(T y = (i + 3) * (H / 7); r = table[(y % 2 + 2) % 4])                                      \
    each(T y = x + 1; r = table[y - x] + (y > x))                                                  \
    each(T y; for (y = H - i; y < H; y++) r += y + 2 > y; r += 64 * (y + 1 > y))                   \
    each(T y; for (y = i - H; y > -H - 1; y--) r += y - 2 < y; r += 64 * (y + -1 < y))
// clang-format on

#define AS_TEXT(...) #__VA_ARGS__,
static const char *const overflows[] = { OVERFLOWS(AS_TEXT) };

#define ON_HOST(...)                                                                               \
    {                                                                                              \
        int64_t r = 0;                                                                             \
        __VA_ARGS__;                                                                               \
        *out++ = r;                                                                                \
    }
#define DEFINE_HOST(name, type, highest)                                                           \
    static void name(int64_t *out, const int64_t *table)                                           \
    {                                                                                              \
        typedef type T;                                                                            \
        const T H = highest;                                                                       \
        for (T i = 0, x = H - 16; i < UNITS; i++, x++) {                                           \
            OVERFLOWS(ON_HOST)                                                                     \
        }                                                                                          \
    }
DEFINE_HOST(overflow_int, int32_t, INT32_MAX)
DEFINE_HOST(overflow_long, int64_t, INT64_MAX)

static const char *const frames[] = {
    [KILN_LANGUAGE_OPENCL] = "#define ID get_local_id(0)\n"
                             "kernel void k(global long *out, global const long *table)\n",
    [KILN_LANGUAGE_CUDA] = "#define ID threadIdx.x\n"
                           "__global__ void k(long *out, const long *table)\n",
};

static void expect_wrapping(kiln_language language, const char *type, int64_t highest,
                            void (*on_host)(int64_t *, const int64_t *))
{
    enum { COUNT = G_N_ELEMENTS(overflows) };
    static const int64_t table[] = { 100, 200, 300, 400 };
    g_autoptr(GString) text = g_string_new(frames[language]);
    g_string_append_printf(text, "{ typedef %s T; T H = %" PRId64 ", i = ID, x = H - 16 + i;\n",
                           type, highest);
    for (size_t k = 0; k < COUNT; k++)
        g_string_append_printf(text, "{ long r = 0; %s; out[ID * %d + %zu] = r; }\n", overflows[k],
                               COUNT, k);
    kiln_kernel *kernel = build_kernel(language, g_string_append(text, "}")->str, "k");

    int64_t expected[UNITS * COUNT], out[UNITS * COUNT];
    on_host(expected, table);
    FOR_EACH_ENGINE (engine) {
        run(kernel, engine, table, sizeof table, out, G_N_ELEMENTS(out));
        for (size_t k = 0; k < G_N_ELEMENTS(out); k++)
            cr_assert_eq(out[k], expected[k], "%s: %" PRId64 " for %s %zu on engine %d",
                         overflows[k % COUNT], out[k], type, k / COUNT, engine);
    }
}

Test(arithmetic, signed_numbers_wrap)
{
    for (kiln_language language = KILN_LANGUAGE_OPENCL; language <= KILN_LANGUAGE_CUDA;
         language++) {
        expect_wrapping(language, "int", INT32_MAX, overflow_int);
        expect_wrapping(language, "long", INT64_MAX, overflow_long);
    }
}

/* Each of the `count` results of unit 16, whose `x` is the lowest int, must be one. */
static void expect_all_hold(kiln_language language, const char *body, size_t count)
{
    g_autofree char *text = g_strdup_printf(
        "%s{ int x = 2147483632 + (int)ID; out += ID * %zu; %s }", frames[language], count, body);
    kiln_kernel *kernel = build_kernel(language, text, "k");
    g_autofree int64_t *out = g_new(int64_t, UNITS *count);
    FOR_EACH_ENGINE (engine) {
        run(kernel, engine, NULL, sizeof *out, out, UNITS * count);
        for (size_t k = 0; k < count; k++)
            cr_expect_eq(out[16 * count + k], 1, "result %zu on engine %d", k, engine);
    }
}

Test(arithmetic, vectors_and_built_ins_wrap)
{
    expect_all_hold(KILN_LANGUAGE_OPENCL,
                    "int4 v = x; short2 s = (short)(x >> 16); char8 c = (char)(x >> 24);\n"
                    "out[0] = all(v - 1 > v); out[1] = all(-s == s); out[2] = all(--c > (char)0);\n"
                    "out[3] = (int)abs(x) < 0; out[4] = mad24((int)ID << 15, 1 << 12, 1) < 0;\n"
                    "out[5] = mul24((int)ID << 15, 1 << 12) < 0; out[6] = mad_hi(-1, 1, x) > x;\n"
                    "out[7] = ((int)ID << 27) < 0; out[8] = 2147483647 + 1 == x;",
                    9);
    expect_all_hold(KILN_LANGUAGE_CUDA,
                    "out[0] = abs(x) < 0; out[1] = llabs((long long)x << 32) < 0;\n"
                    "out[2] = __builtin_abs(x) < 0; out[3] = __mul24(ID << 15, 1 << 12) < 0;\n"
                    "out[4] = ((int)ID << 27) < 0; __int128 w = (__int128)x << 96;\n"
                    "out[5] = w - 1 > w; unsigned short u = ID * 4000; out[6] = u * u < 0;\n"
                    "out[7] = x / -1 < 0;",
                    8);
}

Test(arithmetic, a_variable_that_was_never_set_has_some_value)
{
    static const char body[] =
        "int never, late, array[4], count = 0;\n"
        "if (never) out[0] = 1; else out[1] = 1; out[0] += out[1]; out[1] = 1;\n"
        "for (int i = 0; i < 4; i++) if (array[i] > x) out[2] += 1; else out[3] += 1;\n"
        "out[2] = out[2] + out[3] == 4; out[3] = 1;\n"
        "if (table[0]) late = table[1]; switch (late) { case 1: out[4]++; break; default: "
        "out[5]++; }\n"
        "out[4] += out[5]; out[5] = 1;";
    expect_all_hold(KILN_LANGUAGE_OPENCL, body, 6);
    expect_all_hold(KILN_LANGUAGE_CUDA, body, 6);
}

static const struct target {
    const char *name;
    unsigned bits;
    bool is_signed;
} targets[] = {
    { "signed char", 8, true }, { "unsigned char", 8, false },
    { "short", 16, true },      { "unsigned short", 16, false },
    { "int", 32, true },        { "unsigned", 32, false },
    { "long", 64, true },       { "unsigned long", 64, false },
    { "__int128", 128, true },  { "unsigned __int128", 128, false },
};

/* PTX's cvt.rzi to at least 32 bits, which is what nvcc makes of a cast. Of 128 bits, the upper
 * half. */
static int64_t cast_on_gpu(double real, bool from_double, const struct target *target)
{
    int bits = (int)MAX(target->bits, 32);
    unsigned __int128 top = (unsigned __int128)1 << (bits - 1), result;
    if (isnan(real))
        result = from_double || bits > 32 ? top : 0;
    else if (real >= ldexp(1, bits - target->is_signed))
        result = target->is_signed ? top - 1 : 2 * top - 1;
    else if (real < 0)
        result = !target->is_signed           ? 0
                 : real < -ldexp(1, bits - 1) ? top
                                              : -(unsigned __int128)-real;
    else
        result = (unsigned __int128)real;
    if (bits == 128)
        return (int64_t)(result >> 64);
    uint64_t at_top = (uint64_t)result << (64 - target->bits);
    return target->is_signed ? (int64_t)at_top >> (64 - target->bits)
                             : (int64_t)(at_top >> (64 - target->bits));
}

Test(arithmetic, a_cast_in_cuda_gives_what_a_gpu_gives)
{
    static const double reals[UNITS] = { NAN,          -NAN,    INFINITY, -INFINITY, -0.5,
                                         -1,           300.5,   -300.5,   70000.5,   0x1p31,
                                         -0x1p31,      -0x1p32, 0x1p32,   0x1p63,    -0x1p63,
                                         0x1p64,       -0x1p70, 0x1p127,  -0x1p127,  0x1.fffffep30,
                                         0x1.fffffep63 };
    static const char *const literals[] = { "__builtin_nan(\"\")", "1e300", "-300.5" };
    static const double literal_values[] = { NAN, INFINITY, -300.5 };
    enum { SOURCES = 1 + G_N_ELEMENTS(literals), COUNT = 2 * SOURCES * G_N_ELEMENTS(targets) };

    g_autoptr(GString) text = g_string_new("__global__ void k(long *out, const double *in) {\n");
    for (size_t k = 0; k < COUNT; k++) {
        const struct target *target = &targets[k / 2 / SOURCES];
        size_t source = k / 2 % SOURCES;
        g_string_append_printf(text, "out[threadIdx.x * %d + %zu] = (%s)(%s)%s >> %d;\n", COUNT, k,
                               target->name, k % 2 ? "double" : "float",
                               source ? literals[source - 1] : "in[threadIdx.x]",
                               target->bits == 128 ? 64 : 0);
    }
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_CUDA, g_string_append(text, "}")->str, "k");

    int64_t out[UNITS * COUNT];
    FOR_EACH_ENGINE (engine) {
        run(kernel, engine, reals, sizeof reals, out, G_N_ELEMENTS(out));
        for (size_t i = 0; i < G_N_ELEMENTS(out); i++) {
            size_t k = i % COUNT, source = k / 2 % SOURCES;
            const struct target *target = &targets[k / 2 / SOURCES];
            double real = source ? literal_values[source - 1] : reals[i / COUNT];
            cr_assert_eq(out[i], cast_on_gpu(real, k % 2, target),
                         "(%s) of the %s %g gave %" PRId64 " on engine %d", target->name,
                         k % 2 ? "double" : "float", real, out[i], engine);
        }
    }
}
