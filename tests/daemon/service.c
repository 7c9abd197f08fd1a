/* kilnd as a program: its flags, its socket, its pool, and systemd. */
#include "tests/daemon/peer.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

TestSuite(service, .init = fixture_make_folder, .fini = stop_daemon, .timeout = 60);

static void assert_fails(int status, const char *part, const char *flag, const char *value)
{
    struct run_result result =
        run_program((const char *[]){ installed_path("bin/kilnd"), flag, value, NULL });
    cr_assert(result.status == status && strstr(result.err, part), "%s %s gave %d: %s", flag, value,
              result.status, result.err);
}

Test(service, a_wrong_flag_is_named)
{
    g_autofree char *long_path = g_strnfill(108, 'x');
    const char *cases[][2] = {
        { "--workers", "0" },  { "--workers", "1025" }, { "--workers", "2x" },
        { "--memory", "-1" },  { "--memory", "1X" },    { "--memory", "nan" },
        { "--idle-exit", "" }, { "--placement", "x" },  { "--ready-fd", "99" },
        { "--cpus", "1-" },    { "--cpus", "3-1" },     { "--cpus", "9999" },
        { "--unknown", "1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(2, cases[i][0], cases[i][0], cases[i][1]);
    assert_fails(2, "1 to 107 bytes", "--socket", long_path);
    assert_fails(1, "No such file or directory", "--socket", "/nonexistent/kiln.sock");
}

Test(service, only_a_stale_socket_is_replaced)
{
    cr_assert(g_file_set_contents(fixture.socket, "precious", -1, NULL));
    assert_fails(1, "is not a socket", "--socket", fixture.socket);
    unlink(fixture.socket);
    start_daemon();
    assert_fails(1, "another daemon listens", "--socket", fixture.socket);
    fixture_kill_daemon(SIGKILL);
    start_daemon();
    assert_works(peer_open());
    cr_assert_eq(fixture_kill_daemon(SIGTERM), 0);
    cr_assert_not(g_file_test(fixture.socket, G_FILE_TEST_EXISTS));
}

Test(service, a_socket_that_a_dead_daemons_child_still_holds_is_replaced)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    g_strlcpy(address.sun_path, fixture.socket, sizeof address.sun_path);
    pid_t owner = fork();
    if (owner == 0) {
        int fd = socket(AF_UNIX, SOCK_STREAM, 0);
        if (bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, 1) < 0)
            _exit(1);
        if (fork() == 0)
            poll(&(struct pollfd){ fd, POLLIN }, 1, 60000);
        _exit(0);
    }
    cr_assert_eq(wait_for_exit(owner), 0);
    start_daemon();
    assert_works(peer_open());
}

/* Returns once the socket listens. The daemon starts at the first connection. The caller closes
 * the result, which is the daemon's standard error. */
static int start_activated(const char *variable, const char *flag)
{
    const char *argv[] = {
        "systemd-socket-activate",
        "--listen",
        fixture.socket,
        "--setenv=WATCHDOG_USEC=300000",
        variable,
        installed_path("bin/kilnd"),
        flag,
        NULL,
    };
    int errors;
    cr_assert(g_spawn_async_with_pipes(
        NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent,
        NULL, &fixture.daemon, NULL, NULL, &errors, NULL));
    cr_assert_eq(read(errors, &(char){ 0 }, 1), 1, "it says when it listens");
    return errors;
}

Test(service, it_leaves_when_idle_and_not_before)
{
    /* So it cannot leave before its first client has come. */
    int errors = start_activated("--setenv=NOTIFY_SOCKET=", "--idle-exit=1");
    struct peer *peer = peer_open();
    g_usleep(1200000);
    assert_works(peer);
    peer_hang_up(peer);
    cr_assert_eq(fixture_kill_daemon(0), 0);
    close(errors);
}

Test(service, a_log_file_stays_within_its_limit)
{
    START_DAEMON("--log-limit", "4K");
    struct peer *peer = peer_open();
    for (uint64_t event = 1; event <= 200; event++)
        peer_submit(peer, STREAM, COMMAND(WAIT_EVENT, .wait_event = event));
    cr_assert(peer_drain(peer, STREAM)->failed);
    assert_logged("the log was full");
    cr_assert_eq(fixture_kill_daemon(SIGTERM), 0);
    g_autofree char *log = fixture_daemon_log();
    cr_assert(g_str_has_prefix(log, "kilnd: the log was full") && strlen(log) < 5000, "%s", log);
}

static void assert_pool(const char *cpus, const char *workers, const char *expected)
{
    START_DAEMON("--cpus", cpus, workers ? "--workers" : NULL, workers);
    struct peer *peer = peer_connect();
    peer_do(peer, HELLO);
    g_autoptr(GString) found = g_string_new(NULL);
    size_t index;
    json_t *cores = json_at(peer_inspect(peer, KILN__INSPECT__TOPIC__STATUS, 0), "pool.cores"),
           *core;
    json_array_foreach (cores, index, core)
        g_string_append_printf(found, " %d", (int)json_integer_value(json_at(core, "cpu")));
    cr_assert_str_eq(found->str + 1, expected);
    fixture_kill_daemon(SIGTERM);
}

Test(service, workers_fill_physical_cores_before_their_siblings)
{
    g_setenv("HWLOC_SYNTHETIC", "package:2 core:2 pu:2", true);
    assert_pool("0-7", NULL, "0 2 4 6 1 3 5 7");
    assert_pool("0-7", "5", "0 2 4 6 1");
    assert_pool("1-3,6", NULL, "1 2 6 3");
    assert_pool("4,5", "3", "4 5 4");
    g_setenv("HWLOC_SYNTHETIC", "core:3 pu:2(indexes=0,3,1,4,2,5)", true);
    assert_pool("0-5", NULL, "0 1 2 3 4 5");
}

Test(service, sigterm_lets_running_work_end_and_takes_no_more)
{
    START_DAEMON("--stop-timeout", "50");
    struct peer *peer = peer_open(), *late = peer_open();
    peer_launch(peer, STREAM, NATIVE_SPIN, 0);
    peer_launch(peer, STREAM, NATIVE_ADD, 10);
    peer_submit(peer, STREAM, COMMAND(DRAIN));
    AWAIT(status_number(late, "clients.0.queued") == 3 && *peer->word == 1);
    kill(fixture.daemon, SIGTERM);
    AWAIT(strcmp(status_text(late, "daemon.state"), "stopping") == 0);
    peer_launch(late, STREAM, NATIVE_ADD, 1);
    assert_outcome(peer_drain(late, STREAM), KILN__CODE__CANCELLED, "kilnd is stopping");

    *peer->word = 2;
    cr_assert(!peer_receive(peer)->outcome->failed && *peer->word == 12);
    assert_refused(peer_receive(peer), KILN__CODE__DISCONNECTED, "kilnd has stopped");
    cr_assert_eq(fixture_kill_daemon(0), 0);
}

Test(service, sigterm_fails_what_does_not_end_in_time)
{
    START_DAEMON("--stop-timeout", "0.05");
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_SPIN, 0);
    peer_submit(peer, STREAM, COMMAND(DRAIN));
    AWAIT(status_number(peer, "clients.0.queued") == 2 && *peer->word == 1);
    cr_assert_eq(fixture_kill_daemon(SIGTERM), 0);
    assert_outcome(peer_receive(peer)->outcome, KILN__CODE__CANCELLED, "did not end in time");
}

Test(service, without_landlock_only_its_own_user_is_served)
{
    struct sock_filter hide_landlock[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_landlock_create_ruleset, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = { G_N_ELEMENTS(hide_landlock), hide_landlock };
    cr_assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
    start_daemon();
    assert_logged("no Landlock");
    assert_works(peer_open());
    peers_act_as(60001);
    assert_refused(peer_ask(peer_connect(), HELLO), KILN__CODE__PERMISSION, "serves only user 0");
}

static _Atomic int readies, heartbeats;

/* Reads all the time, since the daemon would wait if the socket's short queue were full. */
static void *count_notices_until_stopping(void *socket)
{
    for (;;) {
        char notice[256] = "";
        if (recv(*(int *)socket, notice, sizeof notice - 1, 0) <= 0)
            return NULL;
        readies += strstr(notice, "READY=1") != NULL;
        heartbeats += strstr(notice, "WATCHDOG=1") != NULL;
        if (strstr(notice, "STOPPING=1"))
            return socket;
    }
}

Test(service, systemd_can_activate_and_watch_it)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/notify", fixture.folder);
    int notices = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(notices, (struct sockaddr *)&address, sizeof address), 0);
    g_autofree char *variable = g_strconcat("--setenv=NOTIFY_SOCKET=", address.sun_path, NULL);
    GThread *manager = g_thread_new("manager", count_notices_until_stopping, &notices);
    int errors = start_activated(variable, NULL);

    struct peer *peer = peer_open();
    AWAIT(readies == 1 && heartbeats >= 2);
    assert_works(peer);
    cr_assert_str_eq(status_text(peer, "daemon.socket"), fixture.socket);
    kill(fixture.daemon, SIGTERM);
    cr_assert_not_null(g_thread_join(manager));
    close(notices);
    cr_assert_eq(fixture_kill_daemon(0), 0);
    close(errors);
    cr_assert(g_file_test(fixture.socket, G_FILE_TEST_EXISTS), "the socket is the manager's");
}

Test(service, the_system_unit_is_hardened)
{
    struct run_result result = run_program(
        (const char *[]){ "systemd-analyze", "security", "--offline=true", "--threshold=15",
                          installed_path("lib/systemd/system/kilnd.service"), NULL });
    cr_assert_eq(result.status, 0, "%s%s", result.out, result.err);
}
