/* Finding and starting a daemon, and living in somebody else's process. */
#include "tests/library/common.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* A daemon that a test starts through the library becomes the test's child. */
static void prepare_for_own_daemon(void)
{
    fixture_make_folder();
    g_unsetenv("KILN_SOCKET");
    g_setenv("XDG_RUNTIME_DIR", fixture.folder, true);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void skip_if_the_system_has_a_daemon(void)
{
    if (g_file_test("/run/kiln/kiln.sock", G_FILE_TEST_EXISTS))
        cr_skip_test("the system's daemon would answer first");
}

static pid_t adopt_daemon(void)
{
    json_auto_t *status = daemon_status();
    return fixture.daemon = json_integer_value(json_at(status, "daemon.pid"));
}

TestSuite(autostart, .init = prepare_for_own_daemon, .fini = fixture_stop, .timeout = 60);
TestSuite(process, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static int compute(void *unused)
{
    (void)unused;
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *add;
    kiln_buffer *buffer;
    uint32_t word = 0;
    kiln_code code = kiln_context_open(NULL, &context)
                         ?: kiln_stream_open(context, &stream)
                         ?: load_test_kernel(context, "add", &add)
                         ?: kiln_buffer_create(context, 4, &buffer)
                         ?: submit_add(stream, add, buffer, 1, 42)
                         ?: kiln_read(stream, buffer, 0, &word, 4)
                         ?: kiln_context_close(context);
    if (code)
        (void)fputs(kiln_last_report()->text, stderr);
    return code || word != 42;
}

static int compute_at_signal(void *pipe_ends)
{
    const int *ends = pipe_ends;
    char byte;
    close(ends[1]);
    return read(ends[0], &byte, 1) != 0 || compute(NULL);
}

Test(autostart, twenty_clients_at_once_share_one_daemon)
{
    enum { CLIENTS = 20 };
    skip_if_the_system_has_a_daemon();
    test_module();
    int ends[2], failures = 0;
    cr_assert_eq(pipe(ends), 0);
    pid_t clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = spawn_child(compute_at_signal, ends);
    close(ends[1]);
    for (int i = 0; i < CLIENTS; i++)
        failures += wait_for_exit(clients[i]) != 0;
    adopt_daemon();
    cr_assert_eq(failures, 0);
    fixture_open(NULL);
    cr_assert_gt(kiln_context_id(fixture.context), CLIENTS);
}

Test(autostart, replaces_a_stale_socket)
{
    skip_if_the_system_has_a_daemon();
    cr_assert_eq(compute(NULL), 0);
    pid_t first = adopt_daemon();
    fixture_kill_daemon(SIGKILL);
    char *status;
    assert_fails(kiln_daemon_status(NULL, &status), KILN_ERROR_DISCONNECTED);
    cr_assert_eq(compute(NULL), 0);
    cr_assert_neq(adopt_daemon(), first);
}

Test(autostart, the_daemon_inherits_no_descriptor_session_signal_mask_or_affinity)
{
    skip_if_the_system_has_a_daemon();
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    cpu_set_t allowed, one = { 0 }, inherited;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);

    fixture_open(NULL);
    pid_t daemon = adopt_daemon();
    close(ends[1]);
    cr_assert_eq(poll(&(struct pollfd){ ends[0], POLLIN }, 1, 0), 1, "the pipe is still open");
    cr_assert_neq(getsid(daemon), getsid(0));
    sched_getaffinity(daemon, sizeof inherited, &inherited);
    cr_assert_geq(CPU_COUNT(&inherited), CPU_COUNT(&allowed));
}

static char *read_of_process(pid_t process, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process, name);
    char *text;
    size_t size;
    cr_assert(g_file_get_contents(path, &text, &size, NULL), "%s", path);
    for (size_t i = 0; i < size; i++)
        text[i] = text[i] ?: '\n';
    return text;
}

static const struct {
    int resource;
    rlim_t value;
} low_limits[] = {
    { RLIMIT_AS, 1ULL << 46 }, { RLIMIT_DATA, 1ULL << 46 }, { RLIMIT_FSIZE, 1 << 30 },
    { RLIMIT_CPU, 1000 },      { RLIMIT_STACK, 1 << 20 },   { RLIMIT_NOFILE, 100 },
    { RLIMIT_SIGPENDING, 10 },
};

static void lower_limits(bool hard)
{
    for (size_t i = 0; i < G_N_ELEMENTS(low_limits); i++) {
        struct rlimit limit;
        getrlimit(low_limits[i].resource, &limit);
        limit.rlim_cur = low_limits[i].value;
        limit.rlim_max = hard ? limit.rlim_cur : limit.rlim_max;
        setrlimit(low_limits[i].resource, &limit);
    }
}

static void assert_unlimited(pid_t daemon)
{
    for (size_t i = 0; i < G_N_ELEMENTS(low_limits); i++) {
        struct rlimit limit;
        cr_assert_eq(prlimit(daemon, low_limits[i].resource, NULL, &limit), 0);
        cr_assert_gt(limit.rlim_cur, low_limits[i].value, "limit %d", low_limits[i].resource);
    }
}

static int compute_in_odd_surroundings(void *unused)
{
    lower_limits(false);
    umask(0277);
    personality(ADDR_NO_RANDOMIZE);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
    g_setenv("LD_LIBRARY_PATH", fixture.folder, true);
    g_setenv("HWLOC_SYNTHETIC", "pu:7", true);
    return !g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, 0, 0, NULL) ||
           compute(unused);
}

Test(autostart, the_daemon_keeps_no_limit_policy_or_variable_of_its_first_client)
{
    skip_if_the_system_has_a_daemon();
    test_module();
    g_autofree char *library = g_build_filename(fixture.folder, "libuv.so.1", NULL);
    g_autofree char *folder = g_build_filename(fixture.folder, "kiln", NULL);
    cr_assert(g_file_set_contents(library, "not a library", -1, NULL) &&
              g_mkdir(folder, 0700) == 0);
    cr_assert_eq(wait_for_exit(spawn_child(compute_in_odd_surroundings, NULL)), 0);
    pid_t daemon = adopt_daemon();
    assert_unlimited(daemon);
    cr_assert_eq(sched_getscheduler(daemon) & ~SCHED_RESET_ON_FORK, SCHED_OTHER);
    g_autofree char *status = read_of_process(daemon, "status");
    g_autofree char *personality = read_of_process(daemon, "personality");
    g_autofree char *score = read_of_process(daemon, "oom_score_adj");
    g_autofree char *variables = read_of_process(daemon, "environ");
    g_autofree char *own_score = read_of_process(getpid(), "oom_score_adj");
    assert_mentions(status, "Umask:\t0022");
    cr_assert_str_eq(personality, "00000000\n");
    cr_assert(g_str_equal(score, "0\n") || !g_str_equal(own_score, "0\n"), "%s", score);
    cr_assert(!strstr(variables, "LD_") && !strstr(variables, "HWLOC_S"), "%s", variables);
}

/* Root too must be unable to undo them. */
static int compute_under_hard_limits(void *daemon_pipe)
{
    prctl(PR_CAPBSET_DROP, CAP_SYS_RESOURCE);
    prctl(PR_CAPBSET_DROP, CAP_SYS_NICE);
    syscall(SYS_capset, &(struct __user_cap_header_struct){ _LINUX_CAPABILITY_VERSION_3 },
            (struct __user_cap_data_struct[2]){ 0 });
    lower_limits(true);
    setpriority(PRIO_PROCESS, 0, 19);
    char *status;
    return compute(NULL) || kiln_daemon_status(NULL, &status) ||
           dprintf(*(int *)daemon_pipe, "%s", status) < 0;
}

static pid_t daemon_of_limited_client(void)
{
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    pid_t client = spawn_child(compute_under_hard_limits, &ends[1]);
    close(ends[1]);
    json_auto_t *status = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    cr_assert_eq(wait_for_exit(client), 0);
    return json_integer_value(json_at(status, "daemon.pid"));
}

Test(autostart, clients_under_hard_limits_get_a_daemon_that_others_do_not_find)
{
    skip_if_the_system_has_a_daemon();
    test_module();
    pid_t limited = fixture.daemon = daemon_of_limited_client();
    cr_assert_eq(daemon_of_limited_client(), limited);
    fixture_open(NULL);
    cr_assert_eq(fixture_kill_daemon(SIGTERM), 0);
    pid_t daemon = adopt_daemon();
    cr_assert_neq(daemon, limited);
    assert_unlimited(daemon);
    cr_assert_leq(getpriority(PRIO_PROCESS, daemon), MAX(getpriority(PRIO_PROCESS, 0), 0));
}

Test(autostart, refuses_a_folder_that_others_can_enter)
{
    skip_if_the_system_has_a_daemon();
    g_autofree char *folder = g_build_filename(fixture.folder, "kiln", NULL);
    cr_assert(g_mkdir(folder, 0700) == 0 && g_chmod(folder, 0777) == 0);
    assert_fails(kiln_context_open(NULL, &fixture.context), KILN_ERROR_PERMISSION);
    assert_mentions(kiln_last_report()->text, folder);
}

Test(autostart, never_happens_for_a_socket_that_was_named)
{
    g_setenv("KILN_SOCKET", fixture.socket, true);
    assert_fails(kiln_context_open(NULL, &fixture.context), KILN_ERROR_DISCONNECTED);
    assert_mentions(kiln_last_report()->text, fixture.socket);
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1);
}

static int use_inherited_then_own(void *buffer)
{
    uint32_t word;
    kiln_buffer *other;
    if (kiln_read(fixture.stream, buffer, 0, &word, 4) != KILN_ERROR_DISCONNECTED ||
        kiln_buffer_create(fixture.context, 4, &other) != KILN_ERROR_DISCONNECTED ||
        !strstr(kiln_last_report()->text, "fork"))
        return 2;
    kiln_buffer_free(buffer);
    return kiln_stream_close(fixture.stream) || kiln_context_close(fixture.context) ||
           compute(NULL);
}

Test(process, a_forked_child_opens_its_own_context_and_leaves_the_parent_unharmed)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    kiln_event *gate = hold(fixture.stream);
    add_to(fixture.stream, buffer, 5);
    cr_assert_eq(wait_for_exit(spawn_child(use_inherited_then_own, buffer)), 0);
    assert_ok(kiln_event_complete(gate, NULL));
    cr_assert_eq(first_word(fixture.stream, buffer), 5);
}

Test(process, keeps_its_signal_handlers_and_gains_no_descriptor_or_compiler)
{
    struct sigaction before[SIGSYS], after;
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    size_t descriptors = count_descriptors(getpid());
    cr_assert_eq(compute(NULL), 0);
    cr_assert_eq(count_descriptors(getpid()), descriptors);
    for (int number = 1; number < SIGSYS; number++) {
        sigaction(number, NULL, &after);
        cr_assert_eq(after.sa_handler, before[number].sa_handler, "signal %d", number);
    }
    g_autofree char *maps = NULL;
    cr_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    cr_assert_null(strstr(maps, "LLVM"));
}

static int print_with_streams_closed(void *unused)
{
    (void)unused;
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *say;
    kiln_launch_options launch = { sizeof launch, 1, EXTENTS(1), ARGUMENTS(VALUE(uint32_t, 1234)) };
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    return kiln_context_open(NULL, &context)
               ?: kiln_stream_open(context, &stream)
               ?: load_test_kernel(context, "say", &say)
               ?: kiln_launch(stream, say, &launch)
               ?: kiln_stream_sync(stream)
               ?: kiln_context_close(context);
}

Test(process, with_no_standard_output_does_not_print_into_its_socket)
{
    cr_assert_eq(wait_for_exit(spawn_child(print_with_streams_closed, NULL)), 0);
}

Test(process, a_wrong_variable_is_named)
{
    static const char *const names[] = { "KILN_ENGINE", "KILN_CHECK", "KILN_TIMEOUT" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        kiln_context *context;
        g_setenv(names[i], "1,5", true);
        assert_fails(kiln_context_open(NULL, &context), KILN_ERROR_INVALID);
        assert_mentions(kiln_last_report()->text, names[i]);
        g_unsetenv(names[i]);
    }
}
