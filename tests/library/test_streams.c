/* Order within and between streams, events, host steps and empty launches. */
#include "tests/library/common.h"

#include <stdatomic.h>
#include <unistd.h>

TestSuite(streams, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static bool is_pending(kiln_event *event)
{
    bool pending;
    assert_ok(kiln_event_is_pending(event, &pending));
    return pending;
}

static kiln_event *record(kiln_stream *stream)
{
    kiln_event *event;
    assert_ok(kiln_event_record(stream, &event));
    return event;
}

Test(streams, one_that_waits_holds_up_no_other)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    kiln_stream *held = open_stream();
    kiln_event *gate = hold(held);
    add_to(held, buffer, 1);
    kiln_event *done = record(held);
    add_to(fixture.stream, buffer, 10);
    cr_assert_eq(first_word(fixture.stream, buffer), 10);
    cr_assert(is_pending(done));

    assert_ok(kiln_stream_wait_event(fixture.stream, done));
    assert_ok(kiln_event_complete(gate, NULL));
    cr_assert_eq(first_word(fixture.stream, buffer), 11);
    assert_fails(kiln_event_complete(gate, NULL), KILN_ERROR_INVALID);
}

Test(streams, an_empty_launch_runs_nothing_but_keeps_its_place)
{
    static const uint64_t blocks[] = { 0, 64, 5000 };
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        kiln_buffer *buffer = make_buffer(NULL, 4);
        kiln_event *gate = hold(fixture.stream);
        launch(test_kernel("add"),
               (kiln_launch_options){ .global_size = EXTENTS(0),
                                      .block = &blocks[i],
                                      ARGUMENTS(BUFFER(buffer), VALUE(uint32_t, 1)) });
        kiln_event *done = record(fixture.stream);
        add_to(fixture.stream, buffer, 10);
        cr_assert_eq(first_word(open_stream(), buffer), 0);
        cr_assert(is_pending(done), "block %" PRIu64, blocks[i]);
        assert_ok(kiln_event_complete(gate, NULL));
        cr_assert_eq(first_word(fixture.stream, buffer), 10, "block %" PRIu64, blocks[i]);
    }
}

Test(streams, commands_leave_without_a_flush)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    volatile uint32_t *word = (uint32_t *)kiln_buffer_address(buffer);
    for (uint32_t round = 1; round <= 3; round++) {
        add_to(fixture.stream, buffer, 1);
        while (*word != round)
            usleep(500);
    }
}

Test(streams, a_user_event_can_fail_or_be_dropped)
{
    assert_ok(kiln_event_complete(hold(fixture.stream), "the disk is gone"));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_DEPENDENCY);
    assert_mentions(kiln_last_report()->text, "the disk is gone");
    kiln_event_release(hold(fixture.stream));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_DEPENDENCY);

    hold(g_steal_pointer(&fixture.stream));
    assert_fails(kiln_context_close(g_steal_pointer(&fixture.context)), KILN_ERROR_DEPENDENCY);
}

Test(streams, an_event_has_the_time_at_which_its_stream_reached_it)
{
    kiln_event *start = record(fixture.stream);
    assert_ok(kiln_event_wait(start));
    volatile uint32_t *flags = start_endless_kernel(fixture.stream);
    kiln_event *end = record(fixture.stream);
    uint64_t released = g_get_monotonic_time() * 1000, start_ns, end_ns;
    flags[0] = 1;
    assert_ok(kiln_event_time(start, &start_ns));
    assert_ok(kiln_event_time(end, &end_ns));
    cr_assert(start_ns < released && released <= end_ns);
    cr_assert_leq(end_ns / 1000, (uint64_t)g_get_monotonic_time());
}

Test(streams, an_event_outlives_its_stream)
{
    kiln_stream *first = open_stream();
    submit_refusal(first);
    kiln_event *failed = record(first);
    assert_fails(kiln_stream_close(first), KILN_ERROR_LIMIT);

    kiln_stream *successor = open_stream();
    for (int i = 0; i < 4; i++)
        assert_ok(kiln_event_wait(record(successor)));
    assert_fails(kiln_event_wait(failed), KILN_ERROR_LIMIT);
}

struct step {
    uint32_t *word;
    kiln_code result;
    int runs, skips;
};

static kiln_code double_word(void *data, bool skipped)
{
    struct step *step = data;
    usleep(2000); /* A stream that was not held would get ahead. */
    ++*(skipped ? &step->skips : &step->runs);
    *step->word *= skipped ? 1 : 2;
    return step->result;
}

Test(streams, a_host_step_holds_its_stream_and_its_failure_goes_to_the_sink)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    struct step step = { (uint32_t *)kiln_buffer_address(buffer) };
    add_to(fixture.stream, buffer, 3);
    assert_ok(kiln_host_step(fixture.stream, double_word, &step));
    add_to(fixture.stream, buffer, 1);
    cr_assert_eq(first_word(fixture.stream, buffer), 7);

    step.result = KILN_ERROR_SYSTEM;
    assert_ok(kiln_host_step(fixture.stream, double_word, &step));
    assert_ok(kiln_host_step(fixture.stream, double_word, &step));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_HOST);
    cr_assert(step.runs == 2 && step.skips == 1, "%d runs, %d skips", step.runs, step.skips);
}

static kiln_code sync_stream(void *stream, bool skipped)
{
    return skipped ? KILN_OK : kiln_stream_sync(stream);
}

Test(streams, a_host_step_may_wait_for_another_stream_but_not_for_its_own)
{
    kiln_stream *other = open_stream();
    kiln_event *gate = hold(other);
    assert_ok(kiln_host_step(other, sync_stream, open_stream()));
    assert_ok(kiln_host_step(fixture.stream, sync_stream, other));
    assert_ok(kiln_event_complete(gate, NULL));
    assert_ok(kiln_stream_sync(fixture.stream));

    assert_ok(kiln_host_step(fixture.stream, sync_stream, fixture.stream));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_HOST);
}

static void note_cause(void *seen, const kiln_error *cause)
{
    *(atomic_int *)seen = cause ? (int)cause->code : KILN_OK;
}

Test(streams, a_notification_comes_even_after_its_event_was_released)
{
    atomic_int seen[2] = { -1, -1 };
    kiln_event *gate = hold(fixture.stream);
    for (int i = 0; i < 2; i++) {
        kiln_event *event = record(fixture.stream);
        assert_ok(kiln_event_notify(event, note_cause, &seen[i]));
        kiln_event_release(event);
        submit_refusal(fixture.stream);
    }
    assert_ok(kiln_event_complete(gate, NULL));
    while (seen[0] < 0 || seen[1] < 0)
        usleep(500);
    cr_assert(seen[0] == KILN_OK && seen[1] == KILN_ERROR_LIMIT);
}

Test(streams, a_freed_buffer_and_a_released_program_live_until_their_commands_end)
{
    kiln_program *program;
    kiln_kernel *add;
    assert_ok(kiln_program_load(fixture.context, test_module(), &program));
    assert_ok(kiln_program_kernel(program, "add", &add));
    kiln_buffer *doomed = make_buffer(&(uint32_t){ 40 }, 4);
    uint32_t word = 0;
    kiln_event *gate = hold(fixture.stream);
    assert_ok(submit_add(fixture.stream, add, doomed, 1, 2));
    assert_ok(kiln_transfer(fixture.stream, &(kiln_region){ .host = &word },
                            &(kiln_region){ doomed }, &(kiln_extent){ 4, 1, 1 }, false));
    kiln_buffer_free(doomed);
    kiln_program_release(program);
    kiln_buffer *fresh = make_buffer(NULL, 4);

    assert_ok(kiln_event_complete(gate, NULL));
    cr_assert_eq(first_word(fixture.stream, fresh), 0);
    cr_assert_eq(word, 42);
}

Test(streams, a_new_buffer_reads_as_zero_where_an_old_one_was)
{
    enum { BYTES = 3 * 4096 + 100 };
    static const uint8_t zeros[BYTES];
    uint8_t bytes[BYTES];
    for (size_t size = BYTES; size > 0; size /= 3) {
        memset(bytes, 0xff, size);
        kiln_buffer_free(make_buffer(bytes, size));
        read_buffer(make_buffer(NULL, size), bytes, size);
        cr_assert_arr_eq(bytes, zeros, size);
    }
}

static void collect(const char *text, size_t length, void *collected)
{
    g_string_append_len(collected, text, length);
}

Test(streams, output_has_arrived_in_order_when_a_wait_returns)
{
    g_autoptr(GString) output = g_string_new(""), expected = g_string_new("");
    assert_ok(kiln_context_close(fixture.context));
    fixture_open(&(kiln_context_options){ sizeof(kiln_context_options), .on_output = collect,
                                          .data = output });
    for (uint32_t i = 0; i < 40; i++) {
        launch(test_kernel("say"),
               (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(VALUE(uint32_t, i)) });
        assert_ok(i % 2 ? kiln_stream_sync(fixture.stream)
                        : kiln_event_wait(record(fixture.stream)));
        g_string_append_printf(expected, "%u\n", i);
        cr_assert_str_eq(output->str, expected->str);
    }
}

Test(streams, a_finding_fails_nothing_and_is_printed_once_for_many_launches)
{
    g_autofree char *path = g_build_filename(fixture.folder, "stderr", NULL), *text = NULL;
    kiln_buffer *buffer = make_buffer(NULL, 4);
    int saved = dup(STDERR_FILENO);
    cr_assert_not_null(freopen(path, "w", stderr));
    for (int i = 0; i < 3; i++)
        launch(test_kernel("store"),
               (kiln_launch_options){ .grid = EXTENTS(1),
                                      .flags = KILN_LAUNCH_CHECK,
                                      ARGUMENTS(BUFFER(buffer), VALUE(uint32_t, 1)) });
    add_to(fixture.stream, buffer, 42);
    cr_assert_eq(first_word(fixture.stream, buffer), 42);
    (void)fflush(stderr);
    dup2(saved, STDERR_FILENO);

    cr_assert_eq(kiln_context_finding_count(fixture.context), 3);
    cr_assert(g_file_get_contents(path, &text, NULL, NULL));
    const char *first = strstr(text, ": out-of-bounds: ");
    cr_assert(first && !strstr(first + 1, ": out-of-bounds: "), "%s", text);
}

Test(streams, handles_of_another_context_are_refused)
{
    kiln_context *other;
    kiln_buffer *buffer;
    kiln_event *event;
    kiln_kernel *add;
    assert_ok(kiln_context_open(NULL, &other));
    assert_ok(kiln_buffer_create(other, 4, &buffer));
    assert_ok(kiln_event_create(other, &event));
    assert_ok(load_test_kernel(other, "add", &add));

    add_to(fixture.stream, buffer, 1);
    assert_ok(kiln_stream_wait_event(fixture.stream, event));
    assert_ok(submit_add(fixture.stream, add, make_buffer(NULL, 4), 1, 1));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_INVALID);
    cr_assert_eq(kiln_last_report()->error_count, 3);
    for (size_t i = 0; i < 3; i++)
        assert_mentions(kiln_last_report()->errors[i]->sentence, "another context");
    assert_ok(kiln_context_close(other));
}
