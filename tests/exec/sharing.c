/* How workers share a launch, with each other and with another client. */
#include "tests/exec/engines.h"
#include "tests/exec/rival.h"

TestSuite(sharing, .init = fixture_start, .fini = fixture_stop);

static const char visit_source[] =
    "kernel void k(global int *visits)\n"
    "{\n"
    "    size_t at = 0;\n"
    "    for (int d = 2; d >= 0; d--)\n"
    "        at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);\n"
    "    WAIT;\n"
    "    atomic_inc(&visits[at]);\n"
    "}\n";

static void visit_random_ranges(kiln_kernel *kernel, kiln_engine engine, GRand *random)
{
    enum { MAX_EXTENT = 40, RANGES = 25 };
    const size_t bytes = sizeof(int) * MAX_EXTENT * MAX_EXTENT * MAX_EXTENT;
    g_autofree int *visits = g_malloc(bytes);
    for (int range = 0; range < RANGES; range++) {
        uint64_t size[3], offset[3], block[3] = { 5, 3, 2 };
        for (int d = 0; d < 3; d++) {
            size[d] = g_rand_int_range(random, 1, MAX_EXTENT);
            offset[d] = g_rand_int_range(random, 0, 9);
            /* Each block shape would be another build on simd. */
            if (engine == KILN_ENGINE_FIBERS)
                block[d] = g_rand_int_range(random, 1, 8);
        }
        kiln_buffer *buffer = make_buffer(NULL, bytes);
        launch(kernel, (kiln_launch_options){ .dimensions = 3,
                                              .global_size = size,
                                              .global_offset = offset,
                                              .block = block,
                                              ARGUMENTS(BUFFER(buffer)),
                                              .engine = engine });
        read_buffer(buffer, visits, bytes);
        size_t units = size[0] * size[1] * size[2], at = 0;
        while (at < bytes / sizeof *visits && visits[at] == (at < units))
            at++;
        cr_assert_eq(at, bytes / sizeof *visits, "engine %d, range %d, unit %zu", engine, range,
                     at);
        kiln_buffer_free(buffer);
    }
}

Test(sharing, runs_each_unit_exactly_once, .timeout = 120)
{
    const char *const waits[] = { "", "barrier(CLK_LOCAL_MEM_FENCE)" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        g_autofree char *source = g_strdup_printf("#define WAIT %s\n%s", waits[i], visit_source);
        kiln_kernel *kernel = opencl_kernel(source);
        FOR_EACH_ENGINE (engine)
            visit_random_ranges(kernel, engine, random);
    }
}

Test(sharing, uses_all_workers, .timeout = 120)
{
    kiln_kernel *kernel = opencl_kernel("kernel void k(global int *started)\n"
                                        "{\n"
                                        "    atomic_inc(started);\n"
                                        "    while (atomic_or(started, 0) < get_num_groups(0)) {}\n"
                                        "}\n");
    /* The launches in between need not wait, and so make the kernel look too short to share. */
    for (int round = 0; round < 20; round++) {
        kiln_buffer *started = make_buffer(NULL, sizeof(int));
        for (int i = 0; i < 10; i++)
            launch(kernel, (kiln_launch_options){ .grid = EXTENTS(fixture.device->workers),
                                                  ARGUMENTS(BUFFER(started)),
                                                  .timeout_seconds = 60 });
    }
    assert_ok(kiln_stream_sync(fixture.stream));
}

/* Each round, every unit takes its neighbour's number and adds one. */
static const char relay_source[] =
    "kernel void k(global uint *numbers, local uint *cells, uint rounds)\n"
    "{\n"
    "    uint own = numbers[get_global_id(0)];\n"
    "    for (uint round = 0; round < rounds; round++) {\n"
    "        cells[get_local_id(0)] = own;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        own = cells[(get_local_id(0) + 1) % get_local_size(0)] + 1;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    numbers[get_global_id(0)] = own;\n"
    "}\n";

struct relay {
    uint64_t blocks, units;
    uint32_t launches, rounds;
    kiln_placement placement;
    kiln_engine engine;
};

static void run_relay(kiln_kernel *kernel, struct relay relay)
{
    size_t count = relay.blocks * relay.units;
    g_autofree uint32_t *numbers = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i << 20;
    kiln_buffer *buffer = make_buffer(numbers, count * sizeof *numbers);
    for (uint32_t i = 0; i < relay.launches; i++)
        launch(kernel, (kiln_launch_options){
                           .grid = &relay.blocks,
                           .block = &relay.units,
                           ARGUMENTS(BUFFER(buffer), SHARED(relay.units * sizeof *numbers),
                                     VALUE(uint32_t, relay.rounds)),
                           .placement = relay.placement,
                           .engine = relay.engine,
                       });
    read_buffer(buffer, numbers, count * sizeof *numbers);

    uint32_t steps = relay.launches * relay.rounds;
    for (size_t i = 0; i < count; i++) {
        size_t source = i - i % relay.units + (i + steps) % relay.units;
        cr_assert_eq(numbers[i], (uint32_t)(source << 20) + steps, "unit %zu", i);
    }
}

Test(sharing, spread_is_right_ten_thousand_times_on_a_busy_pool, .timeout = 300)
{
    kiln_kernel *kernel = opencl_kernel(relay_source);
    struct rival *rival = rival_start();
    uint64_t workers = fixture.device->workers;
    run_relay(kernel, (struct relay){ 1, workers, 10000, 1, KILN_PLACEMENT_SPREAD });
    run_relay(kernel, (struct relay){ 7, workers, 3, 101, KILN_PLACEMENT_SPREAD });
    rival_stop(rival);
}

Test(sharing, blocks_go_on_where_they_were_parked, .timeout = 300)
{
    kiln_kernel *kernel = opencl_kernel(relay_source);
    struct rival *rival = rival_start();
    uint64_t blocks = fixture.device->workers + 1;
    run_relay(kernel, (struct relay){ blocks, 61, 1, 5003, .engine = KILN_ENGINE_FIBERS });
    run_relay(kernel, (struct relay){ blocks, 61, 1, 100003, .engine = KILN_ENGINE_SIMD });
    run_relay(kernel, (struct relay){ blocks, 61, 1, 3001, KILN_PLACEMENT_COOPERATIVE,
                                      KILN_ENGINE_FIBERS });
    rival_stop(rival);
}
