/* Barriers and polling in OpenCL C. tests/cuda has the levels that only CUDA can name. */
#include "tests/exec/engines.h"

TestSuite(barriers, .init = fixture_start, .fini = fixture_stop);

static void run_and_read(kiln_kernel *kernel, kiln_launch_options options, int *out, size_t count)
{
    kiln_argument argument = BUFFER(make_buffer(NULL, count * sizeof *out));
    options.arguments = &argument;
    options.argument_count = 1;
    launch(kernel, options);
    read_buffer(argument.buffer, out, count * sizeof *out);
}

Test(barriers, a_unit_that_has_returned_counts_as_arrived, .timeout = 120)
{
    enum { UNITS = 1024, ACTIVE = 1000 };
    kiln_kernel *kernel = opencl_kernel("kernel void k(global int *out)\n"
                                        "{\n"
                                        "    local int cells[1024];\n"
                                        "    int i = get_local_id(0);\n"
                                        "    if (i >= 1000)\n"
                                        "        return;\n"
                                        "    cells[i] = i + 1;\n"
                                        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                        "    out[i] = cells[999 - i];\n"
                                        "}\n");
    FOR_EACH_ENGINE (engine) {
        int out[UNITS];
        run_and_read(
            kernel,
            (kiln_launch_options){ .grid = EXTENTS(1), .block = EXTENTS(UNITS), .engine = engine },
            out, UNITS);
        for (int i = 0; i < UNITS; i++)
            cr_assert_eq(out[i], MAX(ACTIVE - i, 0), "engine %d, unit %d", engine, i);
    }
}

static void assert_diverges(kiln_kernel *kernel, kiln_launch_options options)
{
    launch(kernel, options);
    const kiln_error *error = take_error(KILN_ERROR_DIVERGENCE);
    cr_assert_eq(error->note_count, 1, "%s", error->text);
    uint32_t line = error->location.line, other = error->notes[0].location.line;
    cr_assert(MIN(line, other) == 4 && MAX(line, other) == 6, "%s", error->text);
}

Test(barriers, two_different_barriers_are_an_error_with_both_lines, .timeout = 120)
{
    kiln_kernel *kernel = opencl_kernel("kernel void k(void)\n"
                                        "{\n"
                                        "    if (get_local_id(0) == 0)\n"
                                        "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                        "    else\n"
                                        "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                        "}\n");
    FOR_EACH_ENGINE (engine)
        assert_diverges(kernel, (kiln_launch_options){
                                    .grid = EXTENTS(50), .block = EXTENTS(64), .engine = engine });
    if (fixture.device->workers > 1)
        assert_diverges(kernel, (kiln_launch_options){ .grid = EXTENTS(5),
                                                       .block = EXTENTS(2),
                                                       .placement = KILN_PLACEMENT_SPREAD });
}

Test(barriers, a_unit_may_poll_for_a_later_unit_and_an_earlier_block, .timeout = 120)
{
    enum { BLOCKS = 20, UNITS = 16 };
    kiln_kernel *kernel =
        opencl_kernel("kernel void k(volatile global int *out)\n"
                      "{\n"
                      "    int i = get_global_id(0), size = get_local_size(0), seen = 0;\n"
                      "    int before = get_local_id(0) < size - 1 ? i + 1 : i + 1 - 2 * size;\n"
                      "    while (before >= 0 && !(seen = out[before])) {}\n"
                      "    out[i] = seen + 1;\n"
                      "}\n");
    int out[BLOCKS * UNITS];
    run_and_read(kernel, (kiln_launch_options){ .grid = EXTENTS(BLOCKS), .block = EXTENTS(UNITS) },
                 out, G_N_ELEMENTS(out));
    for (int i = 0; i < BLOCKS * UNITS; i++)
        cr_assert_eq(out[i], i / UNITS * UNITS + UNITS - i % UNITS, "unit %d", i);
}

Test(barriers, a_hand_made_grid_barrier_completes_in_a_gang, .timeout = 120)
{
    enum { BLOCKS = 8, ROUNDS = 50 };
    kiln_kernel *kernel =
        opencl_kernel("kernel void k(global int *out)\n"
                      "{\n"
                      "    for (int round = 1; round <= 50; round++) {\n"
                      "        if (get_local_id(0) == 0) {\n"
                      "            atomic_inc(out);\n"
                      "            while (atomic_add(out, 0) < round * get_num_groups(0)) {}\n"
                      "        }\n"
                      "        barrier(CLK_GLOBAL_MEM_FENCE);\n"
                      "    }\n"
                      "}\n");
    int arrivals;
    run_and_read(kernel,
                 (kiln_launch_options){ .grid = EXTENTS(BLOCKS),
                                        .block = EXTENTS(32),
                                        .placement = KILN_PLACEMENT_COOPERATIVE },
                 &arrivals, 1);
    cr_assert_eq(arrivals, BLOCKS * ROUNDS);
}
