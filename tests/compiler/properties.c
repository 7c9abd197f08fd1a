/* Seeded checks over many inputs. */
#include "tests/compiler/helpers.h"

TestSuite(properties, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static const kiln_engine engines[] = { KILN_ENGINE_FIBERS, KILN_ENGINE_SIMD };

static int32_t edgy_number(GRand *random)
{
    static const int32_t edges[] = { 0, 1, -1, 2, -2, INT32_MIN, INT32_MAX };
    return g_rand_boolean(random) ? edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))]
                                  : (int32_t)g_rand_int(random) >> g_rand_int_range(random, 0, 32);
}

Test(properties, division_agrees_with_c_wherever_c_defines_it)
{
    enum { COUNT = 4096 };
    static int32_t operands[COUNT][2], results[COUNT][4];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 2 * COUNT; i++)
        operands[i / 2][i % 2] = edgy_number(random);
    kiln_kernel *kernel = build_kernel(
        KILN_LANGUAGE_OPENCL,
        "kernel void k(global int2 *in, global int4 *out) { int2 v = in[get_global_id(0)];\n"
        "  out[get_global_id(0)] = (int4)(v.x / v.y, v.x % v.y, (uint)v.x / v.y, (uint)v.x % v.y); "
        "}",
        "k");
    for (size_t e = 0; e < G_N_ELEMENTS(engines); e++) {
        kiln_buffer *out = make_buffer(NULL, sizeof results);
        launch(kernel,
               (kiln_launch_options){
                   .global_size = EXTENTS(COUNT),
                   .engine = engines[e],
                   ARGUMENTS(BUFFER(make_buffer(operands, sizeof operands)), BUFFER(out)) });
        read_buffer(out, results, sizeof results);
        for (size_t i = 0; i < COUNT; i++) {
            int32_t x = operands[i][0], y = operands[i][1], *got = results[i];
            if (y != 0 && (x != INT32_MIN || y != -1))
                cr_assert(got[0] == x / y && got[1] == x % y, "%d by %d", x, y);
            if (y != 0)
                cr_assert((uint32_t)got[2] == (uint32_t)x / y &&
                              (uint32_t)got[3] == (uint32_t)x % y,
                          "%u by %u", x, y);
        }
    }
}

/* The lines jump about, so the line table uses its long forms too. */
Test(properties, a_fault_at_any_access_names_that_line)
{
    enum { ACCESSES = 16 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) text =
        g_string_new("kernel void k(global int *good, global int *bad, int which) {\n"
                     "int i = get_global_id(0), x = i;\n");
    unsigned lines[ACCESSES];
    for (int i = 0; i < ACCESSES; i++) {
        lines[i] = g_rand_int_range(random, 1, 1 << g_rand_int_range(random, 2, 20));
        g_string_append_printf(text, "#line %u \"part%d/f.h\"\n", lines[i], i % 3);
        g_string_append_printf(text,
                               g_rand_boolean(random)
                                   ? "x = x * 3 + (which == %d ? bad : good)[i + %d];\n"
                                   : "(which == %d ? bad : good)[i + %d] = x;\n",
                               i, 64 * i);
    }
    g_string_append(text, "good[i] = x; }");
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL, text->str, "k");
    kiln_buffer *good = make_buffer(NULL, sizeof(int) * 64 * ACCESSES);
    for (int i = 0; i < 2 * ACCESSES; i++) {
        int which = i / 2;
        launch(kernel,
               (kiln_launch_options){ .grid = EXTENTS(1),
                                      .block = EXTENTS(64),
                                      .engine = engines[i % 2],
                                      ARGUMENTS(BUFFER(good), BUFFER(NULL), VALUE(int, which)) });
        cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_MEMORY_FAULT);
        g_autofree char *place = g_strdup_printf("part%d/f.h:%u:", which % 3, lines[which]);
        cr_expect(g_str_has_prefix(kiln_last_report()->text, place), "engine %d, %s: %s",
                  engines[i % 2], place, kiln_last_report()->text);
    }
}
