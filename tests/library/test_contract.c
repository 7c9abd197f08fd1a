/* Random commands, errors and waits on two streams, held against a model of the stream contract.
 * tests/opencl/histories.c has several threads, and marks that last.
 * Pauses make the same calls take the path through shared memory and the one through the daemon. */
#include "tests/library/common.h"

enum { STREAMS = 2, EVENTS = 8, STEPS = 12000, STRETCH = 1000, UNTOUCHED = 0x5a5a5a5a };

struct model {
    kiln_stream *stream;
    kiln_buffer *buffer, *scratch;
    uint32_t word;
    uint64_t commands;
    uint64_t errors, skipped, first_error; /* The sink. */
    uint64_t cause, spoiled_by;            /* Of its first error, and of the buffer's mark. */
    uint32_t borrowed, borrowed_expected;  /* Of the latest read that does not block. */
};

static struct {
    kiln_event *handle;
    uint64_t cause; /* Zero unless it fails. */
} events[EVENTS];

/* Counts a command that is sound, and says whether it runs. */
static bool runs(struct model *model)
{
    model->commands++;
    model->skipped += model->errors > 0;
    return model->errors == 0;
}

/* A cause is a serial number, above the number of the command that had it. */
enum { COMMAND_BITS = 32 };

static uint64_t new_cause(const struct model *model)
{
    static uint64_t serial;
    return ++serial << COMMAND_BITS | model->commands;
}

static void add_error(struct model *model, uint64_t command, uint64_t cause)
{
    if (model->errors++ > 0)
        return;
    model->first_error = command;
    model->cause = cause;
}

/* For a read that has its turn. It repeats the first cause. */
static bool meets_mark(struct model *model)
{
    uint64_t cause = model->spoiled_by;
    if (cause)
        add_error(model, (uint32_t)cause, cause);
    return cause;
}

static void expect_drain(struct model *model, kiln_code code)
{
    const kiln_report *report = kiln_last_report();
    model->commands++;
    cr_assert_eq(code != KILN_OK, model->errors > 0, "command %" PRIu64 " gave '%s'",
                 model->commands, kiln_code_name(code));
    if (code) {
        cr_assert_eq(report->error_count + report->more_errors, model->errors, "%s", report->text);
        cr_assert_eq(report->skipped, model->skipped, "%s", report->text);
        cr_assert_eq(report->errors[0]->command, model->first_error, "%s", report->text);
    }
    cr_assert_eq(model->borrowed, model->borrowed_expected);
    model->errors = model->skipped = 0;
}

/* In these stretches only launches and events are submitted, so that the direct ring is used. */
static bool only_launches;

static void submit_store(kiln_stream *stream, kiln_buffer *to)
{
    kiln_launch_options options = { sizeof options, 1, EXTENTS(1),
                                    ARGUMENTS(BUFFER(to), VALUE(uint32_t, 0)) };
    assert_ok(kiln_launch(stream, test_kernel("store"), &options));
}

static void submit_work(struct model *model, GRand *random)
{
    uint32_t number = g_rand_int(random), word = number;
    kiln_region buffer = { .buffer = model->buffer };
    kiln_extent extent = { sizeof word, 1, 1 };
    switch (g_rand_int_range(random, only_launches ? 3 : 0, 5)) {
    case 0:
        assert_ok(kiln_write(model->stream, model->buffer, 0, &number, sizeof number));
        break;
    case 1:
        assert_ok(kiln_fill(model->stream, &buffer, &extent, &number, sizeof number));
        break;
    case 2:
        assert_ok(kiln_transfer(model->stream, &(kiln_region){ .host = &model->borrowed }, &buffer,
                                &extent, false));
        if (runs(model) && !meets_mark(model))
            model->borrowed_expected = model->word;
        return;
    case 3:
        submit_store(model->stream, model->scratch);
        runs(model);
        return;
    default:
        add_to(model->stream, model->buffer, number);
        word += model->word;
    }
    if (runs(model))
        model->word = word;
    model->spoiled_by = model->errors ? model->cause : 0;
}

static void submit_error(struct model *model, bool at_run_time)
{
    if (at_run_time) {
        submit_store(model->stream, NULL);
        if (runs(model))
            add_error(model, model->commands, new_cause(model));
    } else {
        submit_refusal(model->stream);
        model->commands++;
        add_error(model, model->commands, new_cause(model));
    }
}

static void use_event(struct model *model, GRand *random)
{
    __auto_type event = &events[g_rand_int_range(random, 0, EVENTS)];
    int use = event->handle ? g_rand_int_range(random, 0, 4) : 0;
    if (use < 2) {
        kiln_event_release(event->handle);
        assert_ok(kiln_event_record(model->stream, &event->handle));
        event->cause = runs(model) ? 0 : model->cause;
    } else if (use == 2) {
        assert_ok(kiln_stream_wait_event(model->stream, event->handle));
        if (runs(model) && event->cause)
            add_error(model, model->commands, event->cause);
    } else {
        cr_assert_eq(kiln_event_wait(event->handle) != KILN_OK, event->cause != 0);
    }
}

static void read_word(struct model *model)
{
    if (!model->errors)
        meets_mark(model);
    if (model->errors && model->spoiled_by == model->cause)
        model->spoiled_by = 0;
    uint32_t word = UNTOUCHED, expected = model->errors ? UNTOUCHED : model->word;
    expect_drain(model, kiln_read(model->stream, model->buffer, 0, &word, sizeof word));
    cr_assert_eq(word, expected, "command %" PRIu64, model->commands);
}

static void take_step(struct model *model, GRand *random)
{
    int choice = g_rand_int_range(random, 0, 100);
    if (choice < 45) {
        submit_work(model, random);
    } else if (choice < 70) {
        use_event(model, random);
    } else if (choice < 73) {
        if (!only_launches || choice == 70)
            submit_error(model, choice == 70);
    } else if (choice < 78) {
        await_idle(model->stream);
    } else if (choice < 85) {
        assert_ok(kiln_stream_flush(model->stream));
    } else if (choice < 95) {
        read_word(model);
    } else if (choice < 99) {
        expect_drain(model, kiln_stream_sync(model->stream));
    } else {
        expect_drain(model, kiln_stream_close(model->stream));
        model->stream = open_stream();
        model->commands = 0;
    }
}

Test(contract, no_call_sees_stale_data_or_misses_an_error, .init = fixture_start,
     .fini = fixture_stop, .timeout = 120)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct model models[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        models[i] = (struct model){ open_stream(), make_buffer(NULL, 4), make_buffer(NULL, 4) };
    for (int step = 0; step < STEPS; step++) {
        only_launches = step / STRETCH % 2;
        take_step(&models[g_rand_int_range(random, 0, STREAMS)], random);
    }
    json_auto_t *status = daemon_status();
    cr_assert_gt(json_integer_value(json_at(status, "clients.0.direct")), STEPS / 50);
    for (int i = 0; i < STREAMS; i++)
        read_word(&models[i]);
}
