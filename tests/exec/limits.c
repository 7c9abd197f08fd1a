/* The limits of placement and of printing: each at its value and just past it. */
#include "tests/exec/engines.h"

#include <inttypes.h>

static uint64_t printed_bytes;
static bool told_of_loss;

static void count_output(const char *text, size_t length, void *data)
{
    (void)data;
    bool is_notice = g_strstr_len(text, length, "the rest is lost");
    told_of_loss |= is_notice;
    printed_bytes += is_notice ? 0 : length;
}

static void start_capped(void)
{
    fixture_start_daemon((const char *[]){ "--working-memory", "512M", NULL });
    fixture_open(
        &(kiln_context_options){ sizeof(kiln_context_options), .on_output = count_output });
}

TestSuite(limits, .init = start_capped, .fini = fixture_stop, .timeout = 120);

static void assert_refused(kiln_kernel *kernel, kiln_launch_options options, uint64_t limit)
{
    launch(kernel, options);
    g_autofree char *number = g_strdup_printf(" %" PRIu64, limit);
    const kiln_error *error = take_error(KILN_ERROR_PLACEMENT);
    cr_assert(strstr(error->text, number), "%s", error->text);
}

/* The kernel counts its units, and then stores in the second word what it sees past a barrier. */
static void assert_all_meet(kiln_kernel *kernel, kiln_launch_options options, uint64_t units)
{
    uint32_t words[2] = { 0 };
    kiln_buffer *buffer = make_buffer(words, sizeof words);
    options.arguments = &BUFFER(buffer);
    launch(kernel, options);
    read_buffer(buffer, words, sizeof words);
    cr_assert_eq(words[1], units);
}

static kiln_kernel *meeting_kernel(const char *group)
{
    g_autofree char *source = g_strdup_printf("#include <cooperative_groups.h>\n"
                                              "__global__ void k(int *words)\n"
                                              "{\n"
                                              "    atomicAdd(words, 1);\n"
                                              "    cooperative_groups::%s().sync();\n"
                                              "    if (blockIdx.x + threadIdx.x == 0)\n"
                                              "        words[1] = words[0];\n"
                                              "}\n",
                                              group);
    return build_kernel(KILN_LANGUAGE_CUDA, source, "k");
}

Test(limits, blocks_in_a_cluster)
{
    uint64_t limit = fixture.device->max_blocks_per_cluster, blocks = limit;
    cr_assert_geq(limit, 16);
    kiln_kernel *kernel = meeting_kernel("this_cluster");
    kiln_launch_options options = {
        .grid = &blocks, .block = EXTENTS(1024), .cluster = &blocks, ARGUMENTS(BUFFER(NULL))
    };
    assert_all_meet(kernel, options, limit * 1024);
    blocks++;
    assert_refused(kernel, options, limit);
}

Test(limits, blocks_at_a_grid_barrier)
{
    uint64_t blocks = 1;
    kiln_kernel *kernel = meeting_kernel("this_grid");
    kiln_launch_options options = { .size = sizeof options,
                                    .dimensions = 1,
                                    .grid = &blocks,
                                    .block = EXTENTS(32),
                                    .dynamic_shared_bytes = 128 << 10,
                                    ARGUMENTS(BUFFER(NULL)) };
    kiln_launch_plan plan = { .size = sizeof plan };
    assert_ok(kiln_plan_launch(kernel, &options, &plan));
    blocks = plan.max_resident_blocks;
    cr_assert_geq(blocks, 64);
    assert_all_meet(kernel, options, blocks * 32);
    blocks++;
    assert_refused(kernel, options, plan.max_resident_blocks);
}

Test(limits, units_in_a_spread_block)
{
    uint64_t limit = fixture.device->workers, units = limit;
    kiln_kernel *kernel = meeting_kernel("this_thread_block");
    kiln_launch_options options = { .grid = EXTENTS(1),
                                    .block = &units,
                                    .placement = KILN_PLACEMENT_SPREAD,
                                    ARGUMENTS(BUFFER(NULL)) };
    assert_all_meet(kernel, options, limit);
    units++;
    assert_refused(kernel, options, limit);
}

Test(limits, bytes_that_a_launch_prints)
{
    uint64_t limit = fixture.device->max_output_bytes;
    kiln_kernel *kernel = opencl_kernel("kernel void k(int lines, int more)\n"
                                        "{\n"
                                        "    for (int i = 0; i < lines; i++)\n"
                                        "        printf(\"%1023d\\n\", i);\n"
                                        "    if (more)\n"
                                        "        printf(\"x\");\n"
                                        "}\n");
    for (int more = 0; more < 2; more++) {
        printed_bytes = 0;
        launch(kernel,
               (kiln_launch_options){ .grid = EXTENTS(1),
                                      ARGUMENTS(VALUE(int, limit / 1024), VALUE(int, more)) });
        assert_ok(kiln_stream_sync(fixture.stream));
        cr_assert_eq(printed_bytes, limit);
        cr_assert_eq(told_of_loss, more);
    }
}
