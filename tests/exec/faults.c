/* A kernel that faults or never ends is an error with its place, and harms nothing else. */
#include "tests/exec/engines.h"

TestSuite(faults, .init = fixture_start, .fini = fixture_stop);

static const char poke_source[] = "kernel void k(global int *where, int unit)\n"
                                  "{\n"
                                  "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                  "    if (get_global_id(0) == unit)\n"
                                  "        *where = 7;\n"
                                  "}\n";

static void poke(kiln_kernel *kernel, uint64_t address, kiln_engine engine)
{
    kiln_argument where = { KILN_ARGUMENT_ADDRESS, .offset = address };
    launch(kernel, (kiln_launch_options){ .grid = EXTENTS(100),
                                          .block = EXTENTS(8),
                                          ARGUMENTS(where, VALUE(int, 43)),
                                          .engine = engine });
}

static void assert_place(const kiln_error *error, uint32_t first_line, uint32_t last_line)
{
    cr_assert_str_eq(error->kernel, "k");
    cr_assert(error->location.file && g_str_has_prefix(error->location.file, "test.c") &&
                  error->location.line >= first_line && error->location.line <= last_line,
              "%s", error->text);
}

Test(faults, a_bad_address_names_the_line_and_the_next_launch_works, .timeout = 120)
{
    kiln_kernel *kernel = opencl_kernel(poke_source);
    kiln_buffer *kept = make_buffer((int[]){ 1, 2 }, 2 * sizeof(int));
    uint64_t good = kiln_buffer_address(kept);
    const struct {
        uint64_t address;
        const char *says;
    } pokes[] = {
        { 0, "null pointer" },
        { UINT64_C(1) << 32, "outside the context's memory" },
        { good + (UINT64_C(1) << 30), "outside the context's memory" },
        { UINT64_C(0x00dead0000000000), "" },
    };
    FOR_EACH_ENGINE (engine)
        for (size_t i = 0; i < G_N_ELEMENTS(pokes); i++) {
            poke(kernel, pokes[i].address, engine);
            const kiln_error *error = take_error(KILN_ERROR_MEMORY_FAULT);
            assert_place(error, 5, 5);
            cr_assert(strstr(error->sentence, pokes[i].says), "%s", error->text);
            if (engine == KILN_ENGINE_FIBERS)
                cr_assert(error->block[0] == 5 && error->unit[0] == 3, "%s", error->text);
        }

    int values[2];
    poke(kernel, good, KILN_ENGINE_DEFAULT);
    read_buffer(kept, values, sizeof values);
    cr_assert(values[0] == 7 && values[1] == 2);
}

Test(faults, a_fault_in_a_library_call_names_the_callers_line, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_CUDA,
                                       "__global__ void k(char *to, size_t bytes)\n"
                                       "{\n"
                                       "    memset(to, 1, bytes);\n"
                                       "    __syncthreads();\n"
                                       "}\n",
                                       "k");
    launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1),
                                          .block = EXTENTS(2),
                                          ARGUMENTS(BUFFER(NULL), VALUE(size_t, 1000)),
                                          .engine = KILN_ENGINE_FIBERS });
    assert_place(take_error(KILN_ERROR_MEMORY_FAULT), 3, 3);
}

Test(faults, endless_recursion_overflows_the_stack, .timeout = 120)
{
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_CUDA,
                                       "__device__ int descend(int n)\n"
                                       "{\n"
                                       "    volatile int frame[100] = { n };\n"
                                       "    return n ? descend(n - 1) + frame[1] + 1 : 0;\n"
                                       "}\n"
                                       "__global__ void k(int *out, int depth)\n"
                                       "{\n"
                                       "    __syncthreads();\n"
                                       "    out[threadIdx.x] = descend(depth);\n"
                                       "}\n",
                                       "k");
    kiln_buffer *out = make_buffer(NULL, 4 * sizeof(int));
    for (uint64_t units = 1; units <= 4; units += 3) {
        int depth = -1, reached;
        const kiln_launch_options options = {
            .grid = EXTENTS(1),
            .block = &units,
            .engine = KILN_ENGINE_FIBERS,
            ARGUMENTS(BUFFER(out), (kiln_argument){ .value = &depth, .size = sizeof depth })
        };
        launch(kernel, options);
        assert_place(take_error(KILN_ERROR_STACK_OVERFLOW), 1, 4);
        depth = 1000;
        launch(kernel, options);
        read_buffer(out, &reached, sizeof reached);
        cr_assert_eq(reached, depth);
    }
}

Test(faults, integer_division_never_crashes, .timeout = 120)
{
    kiln_kernel *kernel =
        opencl_kernel("kernel void k(global long *out, int zero, int minus_one)\n"
                      "{\n"
                      "    int i = get_global_id(0);\n"
                      "    out[i] = i / zero + i % zero + 5UL / zero +\n"
                      "             (INT_MIN + i) / minus_one + LONG_MIN % minus_one;\n"
                      "}\n");
    FOR_EACH_ENGINE (engine)
        launch(kernel, (kiln_launch_options){ .global_size = EXTENTS(16),
                                              .engine = engine,
                                              ARGUMENTS(BUFFER(make_buffer(NULL, 16 * 8)),
                                                        VALUE(int, 0), VALUE(int, -1)) });
    assert_ok(kiln_stream_sync(fixture.stream));
}

static const char endless_source[] = "kernel void k(global uint *out)\n"
                                     "{\n"
                                     "    barrier(CLK_LOCAL_MEM_FENCE); out[0] = 1;\n"
                                     "    for (uint x = 1; x; x = x * x | 1)\n"
                                     "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                     "}\n";

Test(faults, a_cancel_says_where_the_kernel_was, .timeout = 120)
{
    kiln_kernel *kernel = opencl_kernel(endless_source);
    const kiln_launch_options ways[] = {
        { .block = EXTENTS(1), .engine = KILN_ENGINE_FIBERS },
        { .block = EXTENTS(64), .engine = KILN_ENGINE_FIBERS },
        { .block = EXTENTS(64), .engine = KILN_ENGINE_SIMD },
        { .block = EXTENTS(64), .placement = KILN_PLACEMENT_COOPERATIVE },
        { .block = EXTENTS(fixture.device->workers), .placement = KILN_PLACEMENT_SPREAD },
    };
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(ways); i++) {
        kiln_argument started = BUFFER(make_buffer(NULL, sizeof(int)));
        int *flag;
        assert_ok(kiln_map(fixture.stream, started.buffer, (void **)&flag));
        kiln_launch_options options = ways[i % G_N_ELEMENTS(ways)];
        /* A unit that is just starting is on no line yet. The flag vouches for one block only. */
        options.grid = EXTENTS(1);
        options.arguments = &started;
        options.argument_count = 1;
        launch(kernel, options);
        while (!g_atomic_int_get(flag))
            g_usleep(1000);
        assert_ok(kiln_stream_cancel(fixture.stream));
        assert_place(take_error(KILN_ERROR_CANCELLED), 1, 5);
    }
}

Test(faults, a_timeout_ends_only_the_launch_that_has_it, .timeout = 120)
{
    kiln_kernel *endless = opencl_kernel(endless_source), *kernel = opencl_kernel(poke_source);
    kiln_buffer *buffer = make_buffer(NULL, sizeof(int));
    launch(endless, (kiln_launch_options){ .grid = EXTENTS(1000),
                                           .block = EXTENTS(8),
                                           ARGUMENTS(BUFFER(buffer)),
                                           .timeout_seconds = 0.05 });
    cr_assert(strstr(take_error(KILN_ERROR_TIMEOUT)->sentence, "0.05 s"));
    poke(kernel, kiln_buffer_address(buffer), KILN_ENGINE_DEFAULT);
    int value;
    read_buffer(buffer, &value, sizeof value);
    cr_assert_eq(value, 7);
}
