/* What the checker does across launches, and to the program that it watches. */
#include "tests/checker/findings.h"

TestSuite(launches, .init = start_with_findings, .fini = fixture_stop);

static const char source[] = "kernel void shift(global int *to, global const int *from, int by)\n"
                             "{\n"
                             "    to[get_global_id(0)] = from[(int)get_global_id(0) + by] + 1;\n"
                             "}\n";

static void shift(kiln_kernel *kernel, uint64_t units, kiln_argument to, kiln_argument from, int by)
{
    forget_findings();
    launch(kernel, (kiln_launch_options){ .global_size = &units,
                                          .block = EXTENTS(4),
                                          ARGUMENTS(to, from, VALUE(int, by)),
                                          .flags = KILN_LAUNCH_CHECK });
    assert_ok(kiln_stream_sync(fixture.stream));
}

#define assert_says(phrase) cr_assert(strstr(found_text(), phrase), "%s", found_text())
#define assert_clean() cr_assert_str_empty(found_text(), "%s", found_text())

Test(launches, a_bad_read_gives_zero_and_a_bad_write_is_lost, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL, source, "shift");
    kiln_buffer *from = make_buffer((int[]){ 10, 20, 30, 40 }, 4 * sizeof(int));
    kiln_buffer *to = make_buffer(NULL, 4 * sizeof(int)), *next = make_buffer(NULL, 1024);
    shift(kernel, 256, BUFFER(to), BUFFER(from), 1);
    assert_says("the read of from[4]");
    assert_says("the write of to[4]");
    assert_says("252 times");

    int got[4], untouched[256];
    read_buffer(to, got, sizeof got);
    cr_assert_arr_eq(got, ((int[]){ 21, 31, 41, 1 }), sizeof got);
    read_buffer(next, untouched, sizeof untouched);
    cr_assert_arr_eq(untouched, (int[256]){ 0 }, sizeof untouched);
}

Test(launches, sees_parameters_that_alias_and_forgets_earlier_launches, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL, source, "shift");
    kiln_buffer *a = make_buffer(NULL, 4096), *b = make_buffer(NULL, 4096);
    kiln_argument upper_half = { KILN_ARGUMENT_BUFFER, .buffer = a, .offset = 2048 };
    for (int round = 0; round < 3; round++) {
        shift(kernel, 512, BUFFER(a), BUFFER(b), round);
        assert_clean();
        shift(kernel, 512, BUFFER(b), BUFFER(a), round);
        assert_clean();
        shift(kernel, 512, upper_half, BUFFER(a), 0);
        assert_clean();
        shift(kernel, 512, upper_half, BUFFER(a), 1);
        assert_says("the read of from[512] by unit (3, 0, 0) of block (127, 0, 0)");
        assert_says("that write is by unit (0, 0, 0) of block (0, 0, 0)");
    }
}

Test(launches, knows_freed_buffers_and_null_pointers, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL, source, "shift");
    kiln_buffer *to = make_buffer(NULL, 16), *from = make_buffer(NULL, 16);
    kiln_argument address = { KILN_ARGUMENT_ADDRESS, .offset = kiln_buffer_address(from) };
    shift(kernel, 4, BUFFER(to), address, 0);
    assert_clean();
    kiln_buffer_free(from);
    shift(kernel, 4, BUFFER(to), address, 0);
    assert_says("the read of from[0] goes to a buffer that has been freed");
    shift(kernel, 4, BUFFER(to), BUFFER(NULL), 0);
    assert_says("the read of from[0] goes through a null pointer");
}

Test(launches, names_units_and_blocks_in_three_dimensions, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(
        KILN_LANGUAGE_OPENCL,
        "kernel void k(global int *out)\n"
        "{\n"
        "    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
        "    /* Blocks take uneven time, so a block cannot be told from the time alone. */\n"
        "    for (int i = 0; i < get_group_id(1) * 300; i++)\n"
        "        barrier(CLK_GLOBAL_MEM_FENCE);\n"
        "    if ((x == 5 && y == 4 && z == 1) || (x == 2 && y == 7 && z == 3))\n"
        "        *out = x;\n"
        "}\n",
        "k");
    launch(kernel, (kiln_launch_options){ .dimensions = 3,
                                          .grid = EXTENTS(3, 3, 2),
                                          .block = EXTENTS(2, 3, 2),
                                          ARGUMENTS(BUFFER(make_buffer(NULL, 4))),
                                          .flags = KILN_LAUNCH_CHECK });
    assert_ok(kiln_stream_sync(fixture.stream));
    assert_says("the write of out[0] by unit (0, 1, 1) of block (1, 2, 1)");
    assert_says("that write is by unit (1, 1, 1) of block (2, 1, 0)");
}

Test(launches, reports_what_it_found_before_a_timeout, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL,
                                       "kernel void k(global int *out)\n"
                                       "{\n"
                                       "    while (out[1] == 0) {}\n"
                                       "}\n",
                                       "k");
    kiln_buffer *out = make_buffer(NULL, 4);
    /* On a busy machine the kernel may not have started by the first timeout. */
    for (int milliseconds = 50; !*found_text(); milliseconds *= 2) {
        launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1),
                                              ARGUMENTS(BUFFER(out)),
                                              .flags = KILN_LAUNCH_CHECK,
                                              .timeout_seconds = milliseconds / 1e3 });
        cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_TIMEOUT);
    }
    assert_says("test.cl:3:12: out-of-bounds: the read of out[1]");
}
