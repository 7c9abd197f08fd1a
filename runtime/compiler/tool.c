#include "runtime/compiler/tool.h"

#include "runtime/compiler/llvm.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int kiln_memory_file(const void *bytes, size_t size, char **ret, struct kiln_failure *failure)
{
    int fd = memfd_create("kiln-compile", 0);
    if (fd < 0 || (size > 0 && write(fd, bytes, size) != (ssize_t)size))
        return KILN_FAIL(failure, SYSTEM, "the compiler cannot make a file in memory: %s",
                         g_strerror(errno));
    *ret = g_strdup_printf("/proc/self/fd/%d", fd);
    return 0;
}

int kiln_read_file(const char *path, GBytes **ret, struct kiln_failure *failure)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);
    if (!file)
        return KILN_FAIL(failure, SYSTEM, "%s", error->message);
    *ret = g_mapped_file_get_bytes(file);
    return 0;
}

static void set_up_child(void *output)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open(output, O_RDWR | O_CLOEXEC), STDOUT_FILENO);
}

int kiln_run_tool(const char *const *argv, GString *log, GBytes **ret, struct kiln_failure *failure)
{
    g_autofree char *output = NULL;
    KILN_TRY(kiln_memory_file(NULL, 0, &output, failure));
    g_autoptr(GError) error = NULL;
    g_autofree char *said = NULL;
    int status;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, flags, set_up_child, output, NULL, &said, &status,
                      &error))
        return KILN_FAIL(failure, SYSTEM, "Kiln needs %s to build kernels, and cannot run it: %s",
                         argv[0], error->message);
    g_string_append(log, said);
    if (WIFSIGNALED(status))
        return KILN_FAIL(failure, BUILD, "%s was ended by a signal: %s", argv[0],
                         g_strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0 && !*said)
        return KILN_FAIL(failure, BUILD, "%s failed with status %d", argv[0], WEXITSTATUS(status));
    return WEXITSTATUS(status) != 0 ? KILN__CODE__BUILD : kiln_read_file(output, ret, failure);
}
