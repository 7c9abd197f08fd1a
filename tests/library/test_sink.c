/* Rules 2 to 7 of the stream contract: nothing that goes wrong is silent. */
#include "tests/library/common.h"

#include <signal.h>
#include <unistd.h>

TestSuite(sink, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

enum { UNTOUCHED = 0x5eed };

static void assert_status(const char *path, const char *expected)
{
    json_auto_t *status = daemon_status();
    cr_assert_str_eq(json_string_value(json_at(status, path)) ?: "(none)", expected, "%s", path);
}

/* The stream's last command was wrong: what follows is skipped, a read says so, and all is well
 * again. The sentence must hold `first` and `second`. */
static void assert_refused(kiln_code code, const char *first, const char *second)
{
    kiln_buffer *buffer = make_buffer(NULL, sizeof(uint32_t));
    add_to(fixture.stream, buffer, 1);
    await_idle(fixture.stream);
    assert_status("clients.0.streams.0.sink.errors.0.code", kiln_code_name(code));

    uint32_t word = UNTOUCHED;
    assert_fails(kiln_read(fixture.stream, buffer, 0, &word, sizeof word), code);
    const kiln_report *report = kiln_last_report();
    cr_assert_eq(report->error_count, 1, "%s", report->text);
    cr_assert_eq(report->skipped, 1, "%s", report->text);
    assert_mentions(report->errors[0]->sentence, first);
    assert_mentions(report->errors[0]->sentence, second);
    cr_assert_eq(word, UNTOUCHED);

    add_to(fixture.stream, buffer, 10);
    cr_assert_eq(first_word(fixture.stream, buffer), 10);
}

Test(sink, refuses_a_block_that_is_too_large)
{
    submit_refusal(fixture.stream);
    assert_refused(KILN_ERROR_LIMIT, "2048", "1024");
}

Test(sink, refuses_too_much_shared_memory)
{
    uint64_t limit = fixture.device->max_shared_bytes;
    launch(test_kernel("reverse"),
           (kiln_launch_options){ .grid = EXTENTS(1),
                                  ARGUMENTS(BUFFER(make_buffer(NULL, 4)), SHARED(2 * limit)) });
    g_autofree char *asked = g_strdup_printf("%" PRIu64, 2 * limit);
    g_autofree char *allowed = g_strdup_printf("%" PRIu64, limit);
    assert_refused(KILN_ERROR_LIMIT, asked, allowed);
}

Test(sink, refuses_wrong_arguments)
{
    kiln_argument buffer = BUFFER(make_buffer(NULL, 4));
    kiln_kernel *add = test_kernel("add");
    launch(add, (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(buffer) });
    assert_refused(KILN_ERROR_INVALID, "1 argument", "takes 2");
    launch(add, (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(buffer, VALUE(uint64_t, 1)) });
    assert_refused(KILN_ERROR_INVALID, "amount", "8 bytes");
    launch(add, (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(buffer, buffer) });
    assert_refused(KILN_ERROR_INVALID, "amount", "takes");
    buffer.offset = 5;
    launch(add, (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(buffer, VALUE(uint32_t, 1)) });
    assert_refused(KILN_ERROR_INVALID, "offset 5", "4 bytes");
}

Test(sink, refuses_a_freed_buffer_even_once_another_has_its_place)
{
    kiln_buffer *freed = make_buffer(NULL, 4);
    kiln_buffer_free(freed);
    kiln_buffer *successor = make_buffer(NULL, 4);
    add_to(fixture.stream, freed, 1);
    assert_refused(KILN_ERROR_INVALID, "data", "freed");
    assert_ok(kiln_write(fixture.stream, freed, 0, "abc", 4));
    assert_refused(KILN_ERROR_INVALID, "destination", "freed");
    cr_assert_eq(first_word(fixture.stream, successor), 0);
}

Test(sink, refuses_transfers_out_of_range)
{
    kiln_region small = { make_buffer(NULL, 100) }, large = { make_buffer(NULL, 300) };
    assert_ok(kiln_transfer(fixture.stream, &small, &large, &(kiln_extent){ 101, 1, 1 }, false));
    assert_refused(KILN_ERROR_INVALID, "101", "100");
    assert_ok(kiln_write(fixture.stream, small.buffer, 98, "abc", 4));
    assert_refused(KILN_ERROR_INVALID, "102", "100");
    assert_ok(kiln_fill(fixture.stream, &small, &(kiln_extent){ 40, 3, 1 }, "a", 1));
    assert_refused(KILN_ERROR_INVALID, "120", "100");

    char bytes[] = "kept";
    assert_fails(kiln_read(fixture.stream, small.buffer, 99, bytes, 2), KILN_ERROR_INVALID);
    cr_assert_str_eq(bytes, "kept");
}

Test(sink, refuses_sizes_that_overflow)
{
    kiln_region region = { make_buffer(NULL, 100) };
    assert_ok(kiln_write(fixture.stream, region.buffer, UINT64_MAX - 1, "abc", 4));
    assert_refused(KILN_ERROR_INVALID, "overflows", "18446744073709551614");
    kiln_extent huge = { 1ULL << 32, 1ULL << 32, 1 };
    assert_ok(kiln_transfer(fixture.stream, &region, &region, &huge, false));
    assert_refused(KILN_ERROR_INVALID, "overflows", "4294967296");
    launch(test_kernel("add"),
           (kiln_launch_options){ .dimensions = 3,
                                  .grid = EXTENTS(INT32_MAX, INT32_MAX, INT32_MAX),
                                  ARGUMENTS(BUFFER(region.buffer), VALUE(uint32_t, 1)) });
    assert_refused(KILN_ERROR_LIMIT, "2147483647", "9223372036854775807");
}

Test(sink, refuses_a_spread_block_larger_than_the_pool)
{
    uint64_t units = fixture.device->workers + 1;
    launch(test_kernel("reverse"),
           (kiln_launch_options){
               .grid = EXTENTS(1),
               .block = &units,
               .placement = KILN_PLACEMENT_SPREAD,
               ARGUMENTS(BUFFER(make_buffer(NULL, 4 * units)), SHARED(4 * units)) });
    g_autofree char *asked = g_strdup_printf("%" PRIu64 " units", units);
    g_autofree char *allowed = g_strdup_printf("%" PRIu64, units - 1);
    assert_refused(KILN_ERROR_PLACEMENT, asked, allowed);
}

Test(sink, takes_a_fault_and_other_buffers_keep_their_data)
{
    kiln_buffer *kept = make_buffer(&(uint32_t){ 42 }, 4);
    launch(
        test_kernel("store"),
        (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(NULL), VALUE(uint32_t, 0)) });
    assert_refused(KILN_ERROR_MEMORY_FAULT, "null", "null");
    const kiln_error *error = kiln_last_report()->errors[0];
    cr_assert_str_eq(error->kernel, "store");
    cr_assert_eq(error->location.line, 15, "%s", error->text);
    cr_assert_eq(first_word(fixture.stream, kept), 42);
}

Test(sink, never_lets_a_read_overtake_an_error)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    for (uint32_t round = 0; round < 300; round++) {
        add_to(fixture.stream, buffer, 1);
        cr_assert_eq(first_word(fixture.stream, buffer), round + 1);
        /* The daemon refuses the one, and the library the other. */
        if (round % 2)
            launch(test_kernel("add"), (kiln_launch_options){ .grid = EXTENTS(1) });
        else
            submit_refusal(fixture.stream);
        if (round % 3)
            add_to(fixture.stream, buffer, 100);
        if (round % 5 == 0)
            await_idle(fixture.stream);
        uint32_t word = UNTOUCHED;
        cr_assert_neq(kiln_read(fixture.stream, buffer, 0, &word, 4), KILN_OK, "round %u", round);
        cr_assert_eq(word, UNTOUCHED);
    }
}

Test(sink, returns_the_first_64_errors_in_order_and_counts_the_rest)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    for (int i = 0; i < 70; i++) {
        submit_refusal(fixture.stream);
        add_to(fixture.stream, buffer, 1);
    }
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
    const kiln_report *report = kiln_last_report();
    cr_assert(report->error_count == 64 && report->more_errors == 6 && report->skipped == 70, "%s",
              report->text);
    for (size_t i = 0; i < report->error_count; i++)
        cr_assert_eq(report->errors[i]->command, 2 * i + 1);
    assert_ok(kiln_stream_sync(fixture.stream));
}

Test(sink, skips_a_read_that_does_not_block_and_a_map_drains)
{
    kiln_buffer *buffer = make_buffer(&(uint32_t){ 42 }, 4);
    uint32_t word = UNTOUCHED, *mapped = NULL;
    submit_refusal(fixture.stream);
    assert_ok(kiln_transfer(fixture.stream, &(kiln_region){ .host = &word },
                            &(kiln_region){ buffer }, &(kiln_extent){ 4, 1, 1 }, false));
    assert_fails(kiln_map(fixture.stream, buffer, (void **)&mapped), KILN_ERROR_LIMIT);
    cr_assert(word == UNTOUCHED && !mapped && kiln_last_report()->skipped == 1);
    assert_ok(kiln_map(fixture.stream, buffer, (void **)&mapped));
    cr_assert_eq(*mapped, 42);
}

Test(sink, fails_later_events_for_good_and_the_streams_that_wait_for_them)
{
    kiln_event *before, *after;
    assert_ok(kiln_event_record(fixture.stream, &before));
    submit_refusal(fixture.stream);
    assert_ok(kiln_event_record(fixture.stream, &after));
    kiln_stream *other = open_stream();
    assert_ok(kiln_stream_wait_event(other, after));
    assert_fails(kiln_stream_sync(other), KILN_ERROR_DEPENDENCY);
    assert_mentions(kiln_last_report()->text, "2048");

    assert_fails(kiln_event_wait(after), KILN_ERROR_LIMIT);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
    add_to(fixture.stream, make_buffer(NULL, 4), 1);
    assert_ok(kiln_stream_sync(fixture.stream));
    assert_fails(kiln_event_wait(after), KILN_ERROR_LIMIT);
    assert_ok(kiln_event_wait(before));
}

Test(sink, is_returned_by_closing_its_stream_or_context)
{
    kiln_stream *other = open_stream();
    submit_refusal(other);
    assert_fails(kiln_stream_close(other), KILN_ERROR_LIMIT);
    assert_ok(kiln_stream_sync(open_stream()));
    submit_refusal(g_steal_pointer(&fixture.stream));
    assert_fails(kiln_context_close(g_steal_pointer(&fixture.context)), KILN_ERROR_LIMIT);
    assert_status("errors.1.state", "delivered");
}

static int leave_an_error_unread(void *unused)
{
    (void)unused;
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *add;
    kiln_launch_options options = { sizeof options, 1, EXTENTS(1), .block = EXTENTS(2048) };
    return kiln_context_open(NULL, &context)
               ?: kiln_stream_open(context, &stream)
               ?: load_test_kernel(context, "add", &add)
               ?: kiln_launch(stream, add, &options)
               ?: kiln_stream_flush(stream);
}

Test(sink, is_remembered_and_logged_once_after_its_client_has_gone)
{
    test_module();
    cr_assert_eq(wait_for_exit(spawn_child(leave_an_error_unread, NULL)), 0);
    for (bool gone = false; !gone; usleep(500)) {
        json_auto_t *status = daemon_status();
        gone = json_array_size(json_at(status, "clients")) == 1;
    }
    assert_status("errors.0.state", "never-read");
    assert_status("errors.0.kernel", "add");
    assert_logged("2048 units");
    /* Only a daemon that has ended can add no second mention. */
    cr_assert_eq(fixture_kill_daemon(SIGTERM), 0);
    g_autofree char *log = fixture_daemon_log();
    const char *first = strstr(log, "2048 units");
    cr_assert(first && !strstr(first + 1, "2048 units"), "%s", log);
}

Test(sink, hears_of_a_dead_executor_and_nothing_runs_twice)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    kiln_stream *idle = open_stream();
    add_to(fixture.stream, buffer, 1);
    start_endless_kernel(fixture.stream);
    add_to(fixture.stream, buffer, 10);
    json_auto_t *status = daemon_status();
    pid_t executor = json_integer_value(json_at(status, "clients.0.executor_pid"));
    cr_assert(executor > 0 && kill(executor, SIGKILL) == 0);

    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_EXECUTOR_LOST);
    assert_ok(kiln_stream_sync(idle));
    add_to(fixture.stream, buffer, 100);
    cr_assert_eq(first_word(fixture.stream, buffer), 101);
}

static void *kill_daemon_soon(void *unused)
{
    usleep(5000);
    kill(fixture.daemon, SIGKILL);
    return unused;
}

Test(sink, a_waiter_notices_a_dead_daemon)
{
    start_endless_kernel(fixture.stream);
    GThread *killer = g_thread_new("killer", kill_daemon_soon, NULL);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_DISCONNECTED);
    g_thread_join(killer);
    fixture_kill_daemon(SIGKILL);
    kiln_buffer *buffer;
    assert_fails(kiln_buffer_create(fixture.context, 4, &buffer), KILN_ERROR_DISCONNECTED);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_DISCONNECTED);
}

enum { STEP_WAITS, STEP_RUNS, STEP_ENDED };

static kiln_code outlast_the_daemon(void *data, bool skipped)
{
    _Atomic int *state = data;
    *state = STEP_RUNS;
    while (!skipped && kiln_stream_flush(fixture.stream) == KILN_OK)
        usleep(500);
    usleep(50000);
    *state = STEP_ENDED;
    return KILN_OK;
}

Test(sink, a_drain_outlasts_a_running_host_step_even_if_the_daemon_is_dead)
{
    static _Atomic int state = STEP_WAITS;
    assert_ok(kiln_host_step(fixture.stream, outlast_the_daemon, (void *)&state));
    while (state == STEP_WAITS)
        usleep(500);
    fixture_kill_daemon(SIGKILL);
    while (kiln_stream_flush(fixture.stream) == KILN_OK)
        usleep(500);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_DISCONNECTED);
    cr_assert_eq(state, STEP_ENDED);
}

Test(sink, takes_a_cancel_and_a_timeout)
{
    start_endless_kernel(fixture.stream);
    assert_ok(kiln_stream_cancel(fixture.stream));
    assert_refused(KILN_ERROR_CANCELLED, "cancel", "cancel");
    launch(test_kernel("await_flag"),
           (kiln_launch_options){ .grid = EXTENTS(1),
                                  .timeout_seconds = 0.02,
                                  ARGUMENTS(BUFFER(make_buffer(NULL, 8))) });
    assert_refused(KILN_ERROR_TIMEOUT, "0.02", "0.02");
}
