/* An executor's life and death, and the ways to end its work. */
#include "tests/daemon/peer.h"

#include <unistd.h>

TestSuite(executors, .init = start_daemon, .fini = stop_daemon, .timeout = 60);

enum { OTHER = 2, IDLE = 3 };

static void start_spinning(struct peer *peer, enum native_action action, uint32_t value)
{
    peer_launch(peer, STREAM, action, value);
    AWAIT(*peer->word == 1);
}

static uint64_t cancel(struct peer *peer, uint64_t context)
{
    return peer_do(peer, REQUEST(CANCEL, .cancel = MESSAGE(Cancel, cancel, .context = context)))
        ->done->cancelled_streams;
}

Test(executors, a_death_fails_each_stream_with_work_and_nothing_runs_twice)
{
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = OTHER));
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = IDLE));
    start_spinning(peer, NATIVE_SPIN, 0);
    peer_launch(peer, STREAM, NATIVE_ADD, 10);
    peer_launch(peer, OTHER, NATIVE_SPIN, 0);
    peer_launch(peer, OTHER, NATIVE_ADD, 100);
    kill(status_number(peer, "clients.0.executor_pid"), SIGKILL);

    const Kiln__Outcome *outcome = peer_drain(peer, STREAM);
    assert_outcome(outcome, KILN__CODE__EXECUTOR_LOST, "signal 9");
    cr_assert_eq(outcome->skipped, 1);
    assert_outcome(peer_drain(peer, OTHER), KILN__CODE__EXECUTOR_LOST, "signal 9");
    cr_assert_not(peer_drain(peer, IDLE)->failed);
    cr_assert_eq(*peer->word, 1);
    assert_works(peer);
    cr_assert_eq(status_number(peer, "clients.0.executor_restarts"), 1);
}

Test(executors, the_status_of_a_collision_cannot_replay_a_command)
{
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_EXIT, 75);
    cr_assert(peer_drain(peer, STREAM)->failed);
    cr_assert_eq(*peer->word, 1);
}

Test(executors, an_address_that_cannot_be_mapped_is_an_error)
{
    struct peer *peer = peer_connect();
    peer_do(peer, HELLO);
    peer_do(peer, REQUEST(OPEN_CONTEXT, .open_context = MESSAGE(OpenContext, open_context,
                                                                .address = UINT64_C(1) << 62)));
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = STREAM));
    peer_submit(peer, STREAM,
                COMMAND(WRITE, .write = MESSAGE(Write, write, .buffer = peer_buffer(peer, 1),
                                                .data = { 1, (uint8_t *)"x" })));
    assert_outcome(peer_drain(peer, STREAM), KILN__CODE__EXECUTOR_LOST, "map the context's memory");
}

Test(executors, one_that_talks_nonsense_is_killed)
{
    struct peer *peer = peer_open();
    const uint32_t lengths[] = { 0, 4, UINT32_MAX };
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        peer_launch(peer, STREAM, NATIVE_BABBLE, lengths[i]);
        assert_outcome(peer_drain(peer, STREAM), KILN__CODE__EXECUTOR_LOST, "was killed because");
    }
    assert_works(peer);
}

Test(executors, what_one_prints_cannot_pass_for_the_daemons_log)
{
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_FORGE_LOG, 0);
    cr_assert(peer_drain(peer, STREAM)->failed);
    assert_logged("its executor said: kilnd: forged ?[2J");
    g_autofree char *log = fixture_daemon_log();
    cr_assert(!strstr(log, "\nkilnd: forged") && !strchr(log, '\033'));
}

Test(executors, a_cancel_ends_running_and_queued_work)
{
    struct peer *peer = peer_open(), *admin = peer_open();
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = OTHER));
    peer_do(peer, REQUEST(CREATE_USER_EVENT, .create_user_event = 1));
    peer_submit(peer, OTHER, COMMAND(WAIT_EVENT, .wait_event = 1));
    start_spinning(peer, NATIVE_SPIN, 0);
    peer_launch(peer, STREAM, NATIVE_ADD, 10);
    cr_assert_str_eq(status_text(peer, "clients.0.kernel"), "native");

    cr_assert_eq(cancel(admin, peer->context), 2);
    const Kiln__Outcome *outcome = peer_drain(peer, STREAM);
    assert_outcome(outcome, KILN__CODE__CANCELLED, "cancelled by 'peer'");
    cr_assert(outcome->skipped == 1 && *peer->word == 1);
    assert_outcome(peer_drain(peer, OTHER), KILN__CODE__CANCELLED, "cancelled by 'peer'");
    cr_assert_eq(cancel(peer, 0), 0);
    assert_works(peer);
}

Test(executors, a_cancel_ends_one_that_does_not_listen)
{
    struct peer *peer = peer_open();
    start_spinning(peer, NATIVE_SPIN_DEAF, 0);
    cr_assert_eq(cancel(peer, 0), 1);
    assert_outcome(peer_drain(peer, STREAM), KILN__CODE__CANCELLED, "cancelled its work");
    assert_works(peer);
}

Test(executors, a_timeout_ends_a_kernel)
{
    struct peer *peer = peer_open();
    struct native_launch endless;
    native_launch(&endless, NATIVE, peer->buffer, NATIVE_SPIN, 0);
    endless.launch.timeout_ns = 10000000;
    peer_submit(peer, STREAM, &endless.command);
    assert_outcome(peer_drain(peer, STREAM), KILN__CODE__TIMEOUT, "0.01 s");
    assert_works(peer);
}

Test(executors, a_client_takes_its_work_with_it)
{
    struct peer *peer = peer_open(), *viewer = peer_open();
    start_spinning(peer, NATIVE_SPIN_DEAF, 0);
    pid_t executor = status_number(viewer, "clients.0.executor_pid");
    peer_hang_up(peer);
    AWAIT(kill(executor, 0) < 0);
    AWAIT(status_number(viewer, "daemon.contexts") == 1);
}

Test(executors, cores_come_back_from_a_block_that_never_ends)
{
    struct peer *hog = peer_open(), *peer = peer_open();
    struct native_launch gang;
    native_launch(&gang, NATIVE, hog->buffer, NATIVE_SPIN, 0);
    gang.launch.placement = KILN__PLACEMENT__PLACEMENT_SPREAD;
    gang.block[0] = hog->workers;
    peer_submit(hog, STREAM, &gang.command);
    AWAIT(*hog->word == 1);
    for (int i = 0; i < 10; i++)
        assert_works(peer);
    *hog->word = 2;
    cr_assert_not(peer_drain(hog, STREAM)->failed);
}

static bool is_stopped(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, ") T ");
}

Test(executors, one_that_runs_without_a_lease_is_stopped_and_later_goes_on)
{
    RESTART_DAEMON("--workers", "1");
    struct peer *thief = peer_open(), *victim = peer_open();
    start_spinning(thief, NATIVE_LINGER, 16);
    start_spinning(victim, NATIVE_SPIN, 0);
    pid_t executor = status_number(thief, "clients.0.executor_pid");
    AWAIT(is_stopped(executor));
    assert_logged("runs without a lease");
    *thief->word = 2;
    assert_works(thief);
}

Test(executors, one_that_hoards_memory_is_killed)
{
    RESTART_DAEMON("--working-memory", "100M");
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_HOARD, 110);
    assert_outcome(peer_drain(peer, STREAM), KILN__CODE__EXECUTOR_LOST,
                   "bytes of working memory, over the quota of 104857600");
    assert_works(peer);
}

Test(executors, one_that_breeds_threads_is_killed_though_the_pool_is_idle)
{
    RESTART_DAEMON("--workers", "1");
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_BREED, 40);
    cr_assert_not(peer_drain(peer, STREAM)->failed);
    g_usleep(100000); /* Past the last audit that the launch brought about. */
    *peer->word = 1;
    AWAIT(status_number(peer, "clients.0.executor_restarts") == 1);
    assert_logged("because it had started");
}

Test(executors, a_worker_is_pinned_to_its_core)
{
    RESTART_DAEMON("--workers", "1");
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_NOTE_CPU, 0);
    cr_assert_not(peer_drain(peer, STREAM)->failed);
    cr_assert_eq(*peer->word, status_number(peer, "pool.cores.0.cpu"));
}

Test(executors, a_trace_shows_cores_and_commands)
{
    struct peer *peer = peer_open(), *viewer = peer_open();
    start_spinning(peer, NATIVE_SPIN, 0);
    json_t *trace = peer_inspect(viewer, KILN__INSPECT__TOPIC__TRACE, 1000000);
    g_autofree char *text = json_dumps(json_at(trace, "traceEvents"), JSON_COMPACT);
    const char *parts[] = {
        "\"name\":\"worker 0 (cpu ",
        "\"name\":\"peer (context 1)\"",
        "\"name\":\"stream 1\"",
        "\"ph\":\"X\",\"name\":\"peer\"",
        "\"ph\":\"X\",\"name\":\"native\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        cr_assert(strstr(text, parts[i]), "no %s in %s", parts[i], text);

    /* One that its client does not wait for must not outlive it. */
    peer_send(viewer, REQUEST(INSPECT, .inspect = MESSAGE(Inspect, inspect,
                                                          .topic = KILN__INSPECT__TOPIC__TRACE,
                                                          .duration_ns = UINT64_MAX)));
    status_number(viewer, "clients");
}
