/* The part of the fixture that needs no daemon. */
#include "tests/support/fixture.h"

#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const char *keep(char *text)
{
    static GPtrArray *kept;
    if (!kept)
        kept = g_ptr_array_new();
    g_ptr_array_add(kept, text);
    return text;
}

static const char *path_under(const char *variable, const char *relative)
{
    const char *folder = g_getenv(variable);
    cr_assert_not_null(folder, "$%s is not set; run the tests with `meson test`", variable);
    return keep(g_build_filename(folder, relative, NULL));
}

const char *installed_path(const char *relative)
{
    return path_under("KILN_TEST_PREFIX", relative);
}

const char *source_path(const char *relative)
{
    return path_under("KILN_TEST_SOURCE", relative);
}

void die_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static int exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int wait_for_exit(pid_t child)
{
    int status;
    cr_assert_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    return exit_status(status);
}

struct run_result run_program(const char *const *argv)
{
    char *out, *err;
    int status;
    g_autoptr(GError) error = NULL;
    bool ran = g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, die_with_parent, NULL,
                            &out, &err, &status, &error);
    cr_assert(ran, "%s", error ? error->message : "");
    return (struct run_result){ exit_status(status), keep(out), keep(err) };
}
