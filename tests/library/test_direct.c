/* Launches that go round the daemon behave like any other. */
#include "proto/ring.h"
#include "tests/library/common.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

TestSuite(direct, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static json_int_t count_direct(void)
{
    json_auto_t *status = daemon_status();
    return json_integer_value(json_at(status, "clients.0.direct"));
}

/* Repeats a launch until it has been posted, and so the next will be. */
static void warm_up(const char *kernel, kiln_launch_options options)
{
    for (json_int_t before = count_direct(); count_direct() == before;) {
        launch(test_kernel(kernel), options);
        assert_ok(kiln_stream_sync(fixture.stream));
    }
}

#define ONE_UNIT(...) ((kiln_launch_options){ .global_size = EXTENTS(1), ARGUMENTS(__VA_ARGS__) })

static kiln_buffer *warm_up_add(void)
{
    kiln_buffer *buffer = make_buffer(NULL, sizeof(uint32_t));
    warm_up("add", ONE_UNIT(BUFFER(buffer), VALUE(uint32_t, 0)));
    return buffer;
}

/* As start_endless_kernel(), but posted. */
static volatile uint32_t *post_endless_kernel(double timeout_seconds)
{
    kiln_buffer *buffer = make_buffer((uint32_t[]){ 1, 0 }, 2 * sizeof(uint32_t));
    kiln_launch_options options = ONE_UNIT(BUFFER(buffer));
    warm_up("await_flag", options);
    volatile uint32_t *flags = (uint32_t *)kiln_buffer_address(buffer);
    flags[0] = flags[1] = 0;
    json_int_t before = count_direct();
    options.timeout_seconds = timeout_seconds;
    launch(test_kernel("await_flag"), options);
    AWAIT(flags[1] || timeout_seconds > 0);
    cr_assert_eq(count_direct(), before + 1);
    return flags;
}

/* Nothing is posted while a buffer is spoiled. */
static void free_flags(volatile uint32_t *flags)
{
    kiln_buffer_free(kiln_buffer_at(fixture.context, (uintptr_t)flags));
}

static struct kiln_ring *find_ring(void)
{
    g_autofree char *maps = NULL;
    g_file_get_contents("/proc/self/maps", &maps, NULL, NULL);
    const char *line = strstr(maps, "kiln-ring");
    while (line > maps && line[-1] != '\n')
        line--;
    return (struct kiln_ring *)strtoull(line, NULL, 16);
}

static kiln_event *record(void)
{
    kiln_event *event;
    assert_ok(kiln_event_record(fixture.stream, &event));
    return event;
}

Test(direct, launches_and_their_events_need_no_daemon)
{
    kiln_buffer *buffer = warm_up_add();
    json_int_t before = count_direct();
    cr_assert_eq(kill(fixture.daemon, SIGSTOP), 0);
    kiln_event *start = record();
    for (int i = 0; i < 100; i++)
        add_to(fixture.stream, buffer, 1);
    kiln_event *end = record();
    for (bool pending = true; pending; usleep(500))
        assert_ok(kiln_event_is_pending(end, &pending));
    uint64_t start_ns, end_ns;
    assert_ok(kiln_event_time(start, &start_ns));
    assert_ok(kiln_event_time(end, &end_ns));
    cr_assert_lt(start_ns, end_ns);
    cr_assert_eq(first_word(fixture.stream, buffer), 100);
    cr_assert_eq(kill(fixture.daemon, SIGCONT), 0);
    cr_assert_eq(count_direct(), before + 100);
}

Test(direct, a_fault_skips_what_follows_and_spoils_its_buffers)
{
    kiln_buffer *buffer = warm_up_add();
    warm_up("store", ONE_UNIT(BUFFER(make_buffer(NULL, 4)), VALUE(uint32_t, 0)));
    volatile uint32_t *flags = post_endless_kernel(0);
    json_int_t before = count_direct();
    kiln_event *earlier = record();
    launch(test_kernel("store"), ONE_UNIT(BUFFER(NULL), VALUE(uint32_t, 0)));
    kiln_event *later = record();
    add_to(fixture.stream, buffer, 1);
    flags[0] = 1;

    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_MEMORY_FAULT);
    cr_assert_str_eq(kiln_last_report()->errors[0]->kernel, "store");
    cr_assert_eq(kiln_last_report()->skipped, 2);
    cr_assert_eq(count_direct(), before + 2);
    assert_ok(kiln_event_wait(earlier));
    assert_fails(kiln_event_wait(later), KILN_ERROR_MEMORY_FAULT);
    uint32_t word;
    assert_fails(kiln_read(open_stream(), buffer, 0, &word, sizeof word), KILN_ERROR_MEMORY_FAULT);
    warm_up("add", ONE_UNIT(BUFFER(buffer), VALUE(uint32_t, 0)));
    cr_assert_eq(first_word(fixture.stream, buffer), 0);
}

static void *sync_stream(void *unused)
{
    kiln_stream_sync(fixture.stream);
    return unused;
}

Test(direct, a_drain_that_returns_between_two_posts_ends_no_halt)
{
    kiln_kernel *store = test_kernel("store"), *add = test_kernel("add");
    for (int round = 0; round < 10; round++) {
        kiln_buffer *buffer = warm_up_add();
        warm_up("store", ONE_UNIT(BUFFER(buffer), VALUE(uint32_t, 0)));
        volatile uint32_t *flags = post_endless_kernel(0);
        pthread_t waiter;
        cr_assert_eq(pthread_create(&waiter, NULL, sync_stream, NULL), 0);
        /* The sync goes through the socket once its patience is over. */
        for (json_int_t queued = 1; queued < 2; usleep(2000)) {
            json_auto_t *status = daemon_status();
            queued = json_integer_value(json_at(status, "clients.0.queued"));
        }
        const struct kiln_stream_progress *progress = &find_ring()->progress.streams[1];
        uint64_t settled = progress->settled;
        flags[0] = 1;
        while (progress->settled == settled)
            continue;
        launch(store, ONE_UNIT(BUFFER(NULL), VALUE(uint32_t, 0)));
        pthread_join(waiter, NULL);
        launch(add, ONE_UNIT(BUFFER(buffer), VALUE(uint32_t, 1)));
        assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_MEMORY_FAULT);
        cr_assert_eq(*(uint32_t *)kiln_buffer_address(buffer), 7);
        kiln_buffer_free(buffer);
    }
}

Test(direct, an_event_has_the_time_of_its_launch_however_late_the_daemon_hears)
{
    for (int is_posted = 0; is_posted < 2; is_posted++) {
        kiln_buffer *buffer = warm_up_add();
        volatile uint32_t *flags =
            is_posted ? post_endless_kernel(0) : start_endless_kernel(fixture.stream);
        cr_assert_eq(kill(fixture.daemon, is_posted ? SIGSTOP : SIGCONT), 0);
        kiln_event *end = record();
        if (is_posted)
            assert_ok(kiln_access(fixture.stream, buffer, 0, 4, KILN_ACCESS_READ, false));
        else
            assert_ok(kiln_event_is_pending(end, &(bool){ false }));
        const struct kiln_stream_progress *progress = &find_ring()->progress.streams[1];
        uint64_t executed = progress->executed, end_ns;
        flags[0] = 1;
        if (is_posted)
            AWAIT(progress->executed > executed);
        else
            assert_ok(kiln_event_wait(end));
        uint64_t seen_us = g_get_monotonic_time();
        cr_assert_eq(kill(fixture.daemon, SIGCONT), 0);
        add_to(fixture.stream, buffer, 1);
        assert_ok(kiln_event_time(end, &end_ns));
        cr_assert_leq(end_ns / 1000, seen_us);
    }
}

Test(direct, status_cancel_and_timeouts_see_a_posted_launch)
{
    volatile uint32_t *flags = post_endless_kernel(0);
    json_auto_t *status = daemon_status();
    cr_assert_str_eq(json_string_value(json_at(status, "clients.0.state")), "running");
    cr_assert_str_eq(json_string_value(json_at(status, "clients.0.kernel")), "await_flag");
    assert_ok(kiln_stream_cancel(fixture.stream));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_CANCELLED);
    free_flags(flags);

    post_endless_kernel(0.05);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_TIMEOUT);
}

Test(direct, a_dead_executor_fails_what_was_posted_and_none_of_it_runs_later)
{
    kiln_buffer *buffer = warm_up_add();
    volatile uint32_t *flags = post_endless_kernel(0);
    add_to(fixture.stream, buffer, 1);
    kiln_event *event = record();
    json_auto_t *status = daemon_status();
    cr_assert_eq(kill(json_integer_value(json_at(status, "clients.0.executor_pid")), SIGKILL), 0);
    add_to(fixture.stream, buffer, 1);
    assert_fails(kiln_event_wait(event), KILN_ERROR_EXECUTOR_LOST);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_EXECUTOR_LOST);
    free_flags(flags);
    warm_up("add", ONE_UNIT(BUFFER(buffer), VALUE(uint32_t, 0)));
    cr_assert_eq(first_word(fixture.stream, buffer), 0);
}

Test(direct, a_full_queue_does_not_make_its_producer_wait_for_a_kernel)
{
    enum { LAUNCHES = 3 * KILN_QUEUE_ENTRIES };
    kiln_buffer *buffer = warm_up_add();
    volatile uint32_t *flags = post_endless_kernel(0);
    for (int i = 0; i < LAUNCHES; i++)
        add_to(fixture.stream, buffer, 1);
    flags[0] = 1;
    cr_assert_eq(first_word(fixture.stream, buffer), LAUNCHES);
}

Test(direct, large_arguments_are_not_overwritten_while_they_wait)
{
    enum { WORDS = 1000, LAUNCHES = 5 * KILN_QUEUE_PAYLOAD_BYTES / (4 * WORDS) };
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL,
                                       "struct words { uint at[1000]; };\n"
                                       "kernel void k(global uint *sum, struct words words)\n"
                                       "{ *sum = *sum * 3 + words.at[0] + words.at[999]; }",
                                       "k");
    kiln_buffer *sum = make_buffer(NULL, sizeof(uint32_t));
    uint32_t words[WORDS] = { 0 }, expected = 0;
    kiln_launch_options options = ONE_UNIT(BUFFER(sum), { .value = words, .size = sizeof words });
    while (count_direct() == 0)
        launch(kernel, options);
    for (int round = 0; round < 2; round++) {
        volatile uint32_t *flags = post_endless_kernel(0);
        flags[0] = round;
        for (uint32_t i = 0; i < LAUNCHES; i++) {
            words[0] = words[WORDS - 1] = i;
            expected = expected * 3 + 2 * i;
            launch(kernel, options);
        }
        flags[0] = 1;
        cr_assert_eq(first_word(fixture.stream, sum), expected);
    }
}

static void *trace(void *unused)
{
    char *json = unused;
    kiln_daemon_trace(NULL, 0.2, &json);
    return json;
}

Test(direct, a_trace_has_launches_that_would_have_been_posted)
{
    kiln_buffer *buffer = warm_up_add();
    for (bool is_seen = false; !is_seen;) {
        pthread_t tracer;
        char *json;
        cr_assert_eq(pthread_create(&tracer, NULL, trace, NULL), 0);
        for (; pthread_tryjoin_np(tracer, (void **)&json) != 0; usleep(1000))
            add_to(fixture.stream, buffer, 1);
        is_seen = strstr(json, "\"add\"");
        free(json);
    }
}

static void scribble(struct kiln_ring *ring, GRand *random)
{
    struct kiln_queue *queue = ring->queues;
    struct kiln_entry *entry = &queue->slots[kiln_slot_of(queue->submitted + 1)].entry;
    *entry = queue->slots[kiln_slot_of(queue->submitted)].entry;
    const struct {
        void *start;
        size_t bytes;
    } parts[] = {
        { entry, sizeof *entry },
        { entry, sizeof *entry },
        { queue, offsetof(struct kiln_queue, times) },
        { &ring->control, offsetof(struct kiln_control, doorbells) },
    };
    __auto_type part = parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))];
    for (int i = 0; i < 12; i++)
        ((uint8_t *)part.start)[g_rand_int_range(random, 0, part.bytes)] = g_rand_int(random);
    queue->submitted++;
}

static int scribble_and_wait(void *seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((uintptr_t)seed);
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *add;
    kiln_buffer *buffer;
    if (kiln_context_open(NULL, &context) || kiln_stream_open(context, &stream) ||
        kiln_buffer_create(context, sizeof(uint32_t), &buffer) ||
        load_test_kernel(context, "add", &add))
        return 1;
    struct kiln_ring *ring = find_ring();
    while (ring->queues->submitted == 0)
        if (submit_add(stream, add, buffer, 1, 1) || kiln_stream_sync(stream))
            return 1;
    for (int i = 0; i < 5; i++)
        scribble(ring, random);
    /* This wakes a worker. */
    if (kiln_stream_open(context, &stream) == KILN_OK)
        submit_add(stream, add, buffer, 1, 1);
    usleep(5000);
    return raise(SIGSTOP);
}

Test(direct, a_client_that_scribbles_on_its_ring_harms_no_other)
{
    kiln_buffer *buffer = warm_up_add();
    for (uintptr_t seed = 1; seed <= 30; seed++) {
        int status;
        pid_t child = spawn_child(scribble_and_wait, (void *)seed);
        cr_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
        add_to(fixture.stream, buffer, 1);
        cr_assert_eq(first_word(fixture.stream, buffer), seed);
        kill(child, SIGKILL);
        wait_for_exit(child);
    }
}
