/* kctl status, top, cancel and trace, each beside a client of the same daemon. */
#include "client/kctl/json.h"
#include "tests/kctl/shell.h"

#include <inttypes.h>

TestSuite(views, .init = fixture_start, .fini = fixture_stop, .timeout = 300);

static kiln_kernel *build_spin(void)
{
    return build_kernel(KILN_LANGUAGE_OPENCL,
                        "__kernel void spin(volatile __global int *go) { while (!*go); }", "spin");
}

/* Submits a write and a launch. */
static void launch_spin(int go, uint64_t block)
{
    launch(build_spin(), (kiln_launch_options){ .grid = EXTENTS(1),
                                                .block = EXTENTS(block),
                                                ARGUMENTS(BUFFER(make_buffer(&go, sizeof go))) });
    assert_ok(kiln_stream_flush(fixture.stream));
}

static const char *status_once_it_holds(const char *part)
{
    const char *status;
    for (int tries = 0; !strstr(status = output_of("kctl status"), part); tries++) {
        cr_assert_lt(tries, 300, "'%s' never came to be in: %s", part, status);
        g_usleep(50000);
    }
    return status;
}

Test(views, status_shows_an_error_before_the_read_and_drains_nothing)
{
    launch_spin(1, 2048);
    launch_spin(1, 1);
    const char *status = status_once_it_holds("2 later commands skipped");
    expect_holds(status, "unread error, command");
    expect_holds(status, "2048");

    g_autoptr(json_t) facts = json_loads(shell("kctl status --json").out, 0, NULL);
    const json_t *error = json_array_get(json_object_get(facts, "errors"), 0);
    cr_expect(member_is(error, "state", "unread") && member_is(error, "kernel", "spin"));
    cr_expect_eq(member_count(json_object_get(facts, "pool"), "workers"), fixture.device->workers);

    cr_expect_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
    status_once_it_holds("kernel spin; delivered");
}

Test(views, status_keeps_the_error_of_a_client_that_has_gone)
{
    save_text("k.cl", "__kernel void k() {}");
    cr_expect_eq(shell("kctl run k.cl --grid 1 --block 5000").status, 1);
    expect_holds(output_of("kctl status"), "5000");
    expect_holds(output_of("kctl top --count 1"), "5000");
}

Test(views, a_clients_name_cannot_steer_the_terminal)
{
    kiln_context *context;
    kiln_context_options options = { sizeof options,
                                     .name = "sly\033[2J\n\xc2\x9b\xe2\x80\xae\xff" };
    assert_ok(kiln_context_open(&options, &context));
    const char *shown = shell("kctl status; kctl top --count 1").out;
    expect_holds(shown, "sly");
    cr_expect(g_utf8_validate(shown, -1, NULL));
    cr_expect_not(g_regex_match_simple("\\x1b|\\x{9b}|\\x{202e}", shown, 0, 0), "%s", shown);
    assert_ok(kiln_context_close(context));
}

Test(views, top_shows_a_running_kernel_and_cancel_ends_it)
{
    uint64_t context = kiln_context_id(fixture.context);
    expect_holds(output_of("kctl cancel %" PRIu64, context), "no work to cancel");
    launch_spin(0, 1);
    status_once_it_holds("), kernel spin");
    expect_holds(output_of("kctl top --count 1"), "kernel spin");

    expect_holds(output_of("kctl cancel %" PRIu64, context), "Cancelled the work of 1 stream");
    cr_expect_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_CANCELLED);
    expect_failure(shell("kctl cancel 999"), 1, "999");
}

Test(views, trace_writes_events_for_the_work_that_it_saw)
{
    save_text("k.cl", "__kernel void traced() {}");
    output_of(
        "kctl trace --seconds 0.5 -o trace.json & trace=$!\n"
        "until [ -e trace.json ] && grep -q traced trace.json; do\n"
        "    kctl run k.cl --grid 1 || exit\n"
        "    if [ -e trace.json ] && ! grep -q traced trace.json; then\n"
        "        wait $trace; rm trace.json; kctl trace --seconds 2 -o trace.json & trace=$!\n"
        "    fi\n"
        "done\n"
        "wait $trace");
    g_autoptr(json_t) trace = json_loads(shell("cat trace.json").out, 0, NULL);
    size_t i, spans = 0;
    json_t *event;
    json_array_foreach (json_object_get(trace, "traceEvents"), i, event)
        spans += member_is(event, "name", "traced") && member_is(event, "ph", "X");
    cr_expect_gt(spans, 0);
}

Test(views, say_so_when_no_daemon_answers)
{
    static const char *const commands[] = { "status", "top", "cancel --all", "trace" };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        expect_failure(shell("KILN_SOCKET=nobody.sock kctl %s", commands[i]), 1, "nobody.sock");
}
