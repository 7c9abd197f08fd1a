/* Streams side by side, and waits that the executor must end or tell of. */
#include "tests/exec/engines.h"

#include <inttypes.h>
#include <stdio.h>

TestSuite(overlap, .fini = fixture_stop, .timeout = 120);

static const char source[] =
    "kernel void await_flag(volatile global uint *flags)\n"
    "{\n"
    "    flags[1] = 1;\n"
    "    while (!flags[0]) ;\n"
    "}\n"
    "kernel void set_flag(global uint *flags) { flags[0] = 1; }\n"
    "kernel void await_all(volatile global uint *count)\n"
    "{\n"
    "    if (get_local_id(0) == 0) atomic_inc(count);\n"
    "    while (*count < get_num_groups(0)) ;\n"
    "}\n"
    "kernel void meet(global uint *count, uint all)\n"
    "{\n"
    "    atomic_inc(count);\n"
    "    while (atomic_add(count, 0) < all) ;\n"
    "}\n"
    "kernel void take_ticket(global uint *next, global uint *last) { *last = atomic_inc(next); }\n"
    "kernel void scan_ring(global uint *flags, uint count)\n"
    "{\n"
    "    for (uint i = 0; !flags[i]; i = (i + 1) % count) ;\n"
    "}\n"
    "kernel void work_between_polls(volatile global uint *stop)\n"
    "{\n"
    "    while (!*stop) barrier(1), barrier(1), barrier(1), barrier(1), barrier(1);\n"
    "}\n";

static kiln_kernel *kernel_named(const char *name)
{
    return build_kernel(KILN_LANGUAGE_OPENCL, source, name);
}

static kiln_stream *open_stream(void)
{
    kiln_stream *stream;
    assert_ok(kiln_stream_open(fixture.context, &stream));
    return stream;
}

static void launch_on(kiln_stream *stream, kiln_kernel *kernel, kiln_launch_options options)
{
    options.size = sizeof options;
    options.dimensions = 1;
    assert_ok(kiln_launch(stream, kernel, &options));
}

Test(overlap, a_kernel_that_polls_on_every_worker_holds_up_no_stream, .init = fixture_start)
{
    kiln_kernel *await_flag = kernel_named("await_flag"), *set_flag = kernel_named("set_flag");
    kiln_stream *other = open_stream();
    kiln_buffer *one = make_buffer(&(uint32_t){ 1 }, sizeof(uint32_t));
    const kiln_extent word = { sizeof(uint32_t), 1, 1 };
    /* Later rounds are posted. */
    for (int round = 0; round < 9; round++) {
        kiln_buffer *flags = make_buffer(NULL, 2 * sizeof(uint32_t));
        launch(await_flag, (kiln_launch_options){ .grid = EXTENTS(4 * fixture.device->workers),
                                                  ARGUMENTS(BUFFER(flags)) });
        AWAIT(((volatile uint32_t *)kiln_buffer_address(flags))[1]);
        if (round % 3 == 0)
            launch_on(other, set_flag,
                      (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(flags)) });
        else if (round % 3 == 1)
            assert_ok(kiln_fill(other, &(kiln_region){ flags }, &word, "x", 1));
        else
            assert_ok(
                kiln_transfer(other, &(kiln_region){ flags }, &(kiln_region){ one }, &word, false));
        assert_ok(kiln_stream_sync(fixture.stream));
        assert_ok(kiln_stream_sync(other));
    }
}

Test(overlap, checked_launches_of_one_kernel_can_wait_for_each_other, .init = fixture_start)
{
    kiln_kernel *kernel = kernel_named("meet");
    kiln_stream *streams[] = { fixture.stream, open_stream() };
    kiln_buffer *count = make_buffer(NULL, sizeof(uint32_t));
    for (int i = 0; i < 2; i++)
        launch_on(streams[i], kernel,
                  (kiln_launch_options){ .grid = EXTENTS(3),
                                         .flags = KILN_LAUNCH_CHECK,
                                         ARGUMENTS(BUFFER(count), VALUE(uint32_t, 6)) });
    for (int i = 0; i < 2; i++)
        assert_ok(kiln_stream_sync(streams[i]));
    cr_assert_eq(kiln_context_finding_count(fixture.context), 0);
}

Test(overlap, as_many_streams_as_on_a_gpu_can_wait_for_each_other, .init = fixture_start)
{
    enum { STREAMS = 128 };
    kiln_kernel *kernel = kernel_named("meet");
    kiln_buffer *count = make_buffer(NULL, sizeof(uint32_t));
    for (int i = 1; i <= STREAMS; i++)
        launch_on(i == STREAMS ? fixture.stream : open_stream(), kernel,
                  (kiln_launch_options){ .grid = EXTENTS(1),
                                         ARGUMENTS(BUFFER(count), VALUE(uint32_t, STREAMS)) });
    uint32_t arrived;
    read_buffer(count, &arrived, sizeof arrived);
    cr_assert_eq(arrived, STREAMS);
}

static uint64_t resident_limit(kiln_kernel *kernel, kiln_launch_options options)
{
    kiln_launch_plan plan = { sizeof plan };
    options.size = sizeof options;
    options.dimensions = 1;
    options.grid = EXTENTS(1);
    assert_ok(kiln_plan_launch(kernel, &options, &plan));
    return plan.max_resident_blocks;
}

Test(overlap, more_blocks_start_when_all_live_ones_poll, .init = fixture_start)
{
    kiln_kernel *kernel = kernel_named("await_all");
    for (uint64_t units = 1; units <= 16; units *= 16) {
        kiln_launch_options options = { .block = &units, ARGUMENTS(BUFFER(make_buffer(NULL, 4))) };
        uint64_t blocks = MIN(resident_limit(kernel, options), 300);
        options.grid = &blocks;
        launch(kernel, options);
        uint32_t count;
        read_buffer(options.arguments->buffer, &count, sizeof count);
        cr_assert_eq(count, blocks);
    }
}

/* The warp's barrier keeps its lanes in one vector, where they contend. */
static const char work_under_lock[] =
    "extern \"C\" __global__ void k(unsigned *counts)\n"
    "{\n"
    "    __shared__ int lock;\n"
    "    if (threadIdx.x == 0) lock = 0, atomicMax(counts, atomicAdd(counts + 1, 1) + 1);\n"
    "    __syncthreads();\n"
    "    while (atomicCAS(&lock, 0, 1)) {}\n"
    "    for (int i = 0; i < 9999; i++) counts[2] = counts[2] * counts[2] % 1009 + i;\n"
    "    atomicExch(&lock, 0);\n"
    "    __syncwarp();\n"
    "    __syncthreads();\n"
    "    if (threadIdx.x == 0) atomicSub(counts + 1, 1);\n"
    "}\n";

Test(overlap, no_more_blocks_start_while_units_pass_a_lock)
{
    enum { BLOCKS = 32 };
    fixture_start_daemon((const char *[]){ "--workers", "1", NULL });
    fixture_open(NULL);
    kiln_buffer *counts = make_buffer(NULL, 3 * sizeof(uint32_t));
    launch(build_kernel(KILN_LANGUAGE_CUDA, work_under_lock, "k"),
           (kiln_launch_options){
               .grid = EXTENTS(BLOCKS), .block = EXTENTS(128), ARGUMENTS(BUFFER(counts)) });
    uint32_t most_live;
    read_buffer(counts, &most_live, sizeof most_live);
    cr_assert_lt(most_live, BLOCKS / 2);
}

static bool file_holds(const char *path, const char *part)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, part);
}

/* Each takes ten seconds, so they run at once. */
Test(overlap, a_hopeless_wait_is_an_error_and_a_long_one_is_told)
{
    fixture_start_daemon((const char *[]){ "--working-memory", "1G", NULL });
    g_autofree char *path = g_build_filename(fixture.folder, "stderr", NULL), *status = NULL;
    cr_assert(freopen(path, "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0);
    fixture_open(NULL);
    kiln_context *patient = fixture.context;
    kiln_buffer *flags = make_buffer(NULL, 2 * sizeof(uint32_t));
    launch(kernel_named("await_flag"),
           (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(flags)) });

    fixture_open(NULL);
    kiln_stream *busy = fixture.stream;
    kiln_buffer *stop = make_buffer(NULL, sizeof(uint32_t));
    kiln_launch_options work = { .block = EXTENTS(64), ARGUMENTS(BUFFER(stop)) };
    work.grid = EXTENTS(resident_limit(kernel_named("work_between_polls"), work) + 1);
#ifdef __SANITIZE_ADDRESS__
    work.grid = EXTENTS(1); /* With the sanitizer's memory, two full contexts pass the quota. */
#endif
    launch(kernel_named("work_between_polls"), work);

    fixture_open(NULL);
    kiln_kernel *kernel = kernel_named("await_all");
    kiln_launch_options options = { .block = EXTENTS(64), ARGUMENTS(BUFFER(make_buffer(NULL, 4))) };
    uint64_t limit = resident_limit(kernel, options), blocks = limit + 1;
    options.grid = &blocks;
    launch(kernel, options);
    const kiln_error *error = take_error(KILN_ERROR_PLACEMENT);
    g_autofree char *numbers =
        g_strdup_printf("%" PRIu64 " blocks, and the resident limit is %" PRIu64, blocks, limit);
    cr_assert(strstr(error->sentence, numbers) && error->location.line == 10, "%s", error->text);

    AWAIT(file_holds(path, ":4:"));
    assert_ok(kiln_daemon_status(NULL, &status));
    cr_assert_not_null(strstr(status, "has polled here"), "%s", status);
    *(volatile uint32_t *)kiln_buffer_address(flags) = 1;
    assert_ok(kiln_context_close(patient));
    *(volatile uint32_t *)kiln_buffer_address(stop) = 1;
    assert_ok(kiln_stream_sync(busy));
}

Test(overlap, a_wait_that_looks_like_work_is_told_and_goes_on, .init = fixture_start)
{
    g_autofree char *path = g_build_filename(fixture.folder, "stderr", NULL), *status = NULL;
    cr_assert(freopen(path, "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0);
    kiln_buffer *flags = make_buffer(NULL, 3 * sizeof(uint32_t));
    launch(
        kernel_named("scan_ring"),
        (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(flags), VALUE(uint32_t, 3)) });
    AWAIT(file_holds(path, "a block has run for 10 s"));
    assert_ok(kiln_daemon_status(NULL, &status));
    cr_assert_not_null(strstr(status, "a block has run"), "%s", status);
    *(volatile uint32_t *)kiln_buffer_address(flags) = 1;
    assert_ok(kiln_stream_sync(fixture.stream));
    cr_assert(file_holds(path, ":20:"));
}

Test(overlap, the_stream_with_the_higher_priority_goes_first)
{
    enum { LAUNCHES = 200 };
    fixture_start_daemon((const char *[]){ "--workers", "1", NULL });
    fixture_open(NULL);
    kiln_kernel *kernel = kernel_named("take_ticket");
    kiln_stream *streams[] = { fixture.stream, open_stream() };
    for (int first = 0; first < 2; first++) {
        kiln_buffer *next = make_buffer(NULL, 4), *lasts[2];
        kiln_event *gate;
        assert_ok(kiln_event_create(fixture.context, &gate));
        for (int i = 0; i < 2; i++) {
            lasts[i] = make_buffer(NULL, 4);
            assert_ok(kiln_stream_set_priority(streams[i], i == first ? 0 : -1));
            assert_ok(kiln_stream_wait_event(streams[i], gate));
            for (int n = 0; n < LAUNCHES; n++)
                launch_on(streams[i], kernel,
                          (kiln_launch_options){ .grid = EXTENTS(1),
                                                 ARGUMENTS(BUFFER(next), BUFFER(lasts[i])) });
        }
        assert_ok(kiln_event_complete(gate, NULL));
        uint32_t tickets[2];
        for (int i = 0; i < 2; i++)
            assert_ok(kiln_read(streams[i], lasts[i], 0, &tickets[i], sizeof *tickets));
        cr_assert_lt(tickets[first], tickets[!first]);
    }
}
