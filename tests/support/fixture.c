#include "tests/support/fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct fixture fixture;

void fixture_make_folder(void)
{
    if (*fixture.folder)
        return;
    /* Not under $TMPDIR, which may be too long for a socket's path. */
    g_strlcpy(fixture.folder, "/tmp/kiln-test-XXXXXX", sizeof fixture.folder);
    cr_assert_not_null(g_mkdtemp(fixture.folder));
    g_snprintf(fixture.socket, sizeof fixture.socket, "%s/kiln.sock", fixture.folder);
    g_setenv("KILN_SOCKET", fixture.socket, true);
}

static char *log_path(void)
{
    return g_build_filename(fixture.folder, "kilnd.log", NULL);
}

char *fixture_daemon_log(void)
{
    g_autofree char *path = log_path();
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static bool log_holds(const char *part)
{
    g_autofree char *log = fixture_daemon_log();
    return strstr(log, part);
}

void assert_logged(const char *part)
{
    /* A full log starts again, so what it held once it may not hold at a second look. */
    for (int tries = 0; tries < 10000; tries++, g_usleep(2000))
        if (log_holds(part))
            return;
    cr_assert_fail("'%s' is not in the log:\n%s", part, fixture_daemon_log());
}

void fixture_start_daemon(const char *const *flags)
{
    fixture_make_folder();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, installed_path("bin/kilnd"), "--socket", fixture.socket,
                            "--ready-fd", "3", NULL);
    if (flags)
        g_strv_builder_addv(builder, (const char **)flags);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_autofree char *path = log_path();
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), ready[2];
    cr_assert(log >= 0 && pipe2(ready, O_CLOEXEC) == 0);
    g_autoptr(GError) error = NULL;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, die_with_parent, NULL, -1,
        log, log, &ready[1], &(int){ 3 }, 1, &fixture.daemon, NULL, NULL, NULL, &error);
    cr_assert(started, "%s", error ? error->message : "");
    close(log);
    close(ready[1]);

    char byte;
    ssize_t count = TEMP_FAILURE_RETRY(read(ready[0], &byte, 1));
    close(ready[0]);
    cr_assert_eq(count, 1, "kilnd did not start:\n%s", fixture_daemon_log());
}

void fixture_open(const kiln_context_options *options)
{
    assert_ok(kiln_context_open(options, &fixture.context));
    assert_ok(kiln_stream_open(fixture.context, &fixture.stream));
    fixture.device = kiln_context_device(fixture.context);
}

void fixture_start(void)
{
    const char *workers = g_getenv("KILN_TEST_WORKERS");
    fixture_start_daemon((const char *[]){ workers ? "--workers" : NULL, workers, NULL });
    fixture_open(NULL);
}

int fixture_kill_daemon(int signal_number)
{
    pid_t daemon = fixture.daemon;
    cr_assert_gt(daemon, 0, "no daemon is running");
    fixture.daemon = 0;
    kill(daemon, signal_number);
    return wait_for_exit(daemon);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void fixture_stop(void)
{
    /* A test that failed may have left work that never ends. */
    if (fixture.stream)
        (void)kiln_stream_cancel(fixture.stream);
    (void)kiln_context_close(fixture.context);
    int status = fixture.daemon ? fixture_kill_daemon(SIGTERM) : 0;
    g_autofree char *log = fixture_daemon_log();
    if (*fixture.folder)
        nftw(fixture.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    fixture = (struct fixture){ 0 };

    /* After the test's body, Criterion counts a crash as a failure but not an assertion. */
    if (status != 0 || strstr(log, "Sanitizer:") || strstr(log, ": runtime error: ")) {
        (void)fprintf(stderr, "kilnd ended with status %d:\n%s", status, log);
        abort();
    }
}

kiln_kernel *build_kernel(kiln_language language, const char *source, const char *name)
{
    kiln_source options = {
        .size = sizeof options,
        .language = language,
        .path = language == KILN_LANGUAGE_CUDA ? "test.cu" : "test.cl",
        .text = source,
    };
    kiln_module *module;
    kiln_program *program;
    kiln_kernel *kernel;
    assert_ok(kiln_module_compile(&options, &module));
    assert_ok(kiln_program_load(fixture.context, module, &program));
    kiln_module_release(module);
    assert_ok(kiln_program_kernel(program, name, &kernel));
    return kernel;
}

kiln_buffer *make_buffer(const void *data, size_t size)
{
    kiln_buffer *buffer;
    assert_ok(kiln_buffer_create(fixture.context, size, &buffer));
    if (data)
        assert_ok(kiln_write(fixture.stream, buffer, 0, data, size));
    return buffer;
}

void launch(kiln_kernel *kernel, kiln_launch_options options)
{
    options.size = sizeof options;
    options.dimensions = options.dimensions ?: 1;
    assert_ok(kiln_launch(fixture.stream, kernel, &options));
}

void read_buffer(kiln_buffer *buffer, void *data, size_t size)
{
    assert_ok(kiln_read(fixture.stream, buffer, 0, data, size));
}
