#include "client/lib/autostart.h"

#include "client/lib/environment.h"
#include "client/lib/installation.h"
#include "client/lib/surroundings.h"
#include "proto/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#define IDLE_SECONDS "30"
#define CONSTRAINED "C" /* Said in place of the daemon's newline. */

enum { READY_FD = 3, START_SECONDS = 30 };

struct launch {
    char **argv, **environment;
    int descriptors[READY_FD + 1]; /* What becomes 0, 1, 2 and READY_FD. */
    bool constrained;
};

/* Only async-signal-safe calls from here on: other threads may have held locks at the fork. */
static _Noreturn void become_daemon(struct launch *launch)
{
    /* The second fork leaves the program with no child that it does not know of. */
    if (setsid() < 0 || _Fork() != 0)
        _exit(0);
    kiln_shed_surroundings();
    for (int fd = 0; fd <= READY_FD; fd++)
        launch->descriptors[fd] = fcntl(launch->descriptors[fd], F_DUPFD, READY_FD + 1);
    for (int fd = 0; fd <= READY_FD; fd++)
        dup2(launch->descriptors[fd], fd);
    closefrom(READY_FD + 1);
    if (!launch->constrained && kiln_constraints())
        (void)!write(READY_FD, CONSTRAINED, 1);
    else
        execve(launch->argv[0], launch->argv, launch->environment);
    _exit(1);
}

static int detach(struct launch *launch, struct kiln_failure *failure)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pid_t child = _Fork(); /* Unlike fork(), it runs none of the program's handlers. */
    if (child == 0)
        become_daemon(launch);
    int code = child < 0 ? KILN_FAIL(failure, SYSTEM, "cannot fork to start kilnd: %m") : 0;
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return code;
}

static int await_readiness(int ready, int log, const char *program, struct kiln_failure *failure)
{
    struct pollfd wanted = { .fd = ready, .events = POLLIN };
    if (TEMP_FAILURE_RETRY(poll(&wanted, 1, START_SECONDS * 1000)) <= 0)
        return KILN_FAIL(failure, TIMEOUT, "'%s' has not started in %d s", program, START_SECONDS);
    char said[512] = "";
    if (read(ready, said, 1) == 1 && *said == *CONSTRAINED)
        return KILN_FAIL(failure, UNSUPPORTED, "kilnd would keep this program's limits");
    if (*said)
        return 0;
    bool silent = pread(log, said, sizeof said - 1, 0) <= 0;
    /* The loader begins its complaints with the program's path. */
    return kiln_fail(failure, *said == '/' ? KILN__CODE__NOT_FOUND : KILN__CODE__DISCONNECTED,
                     "'%s' did not start: %s", program, silent ? "it gave no reason" : said);
}

static int start(char *program, const char *socket, bool constrained, bool with_library_path,
                 struct kiln_failure *failure)
{
    char log_path[PATH_MAX];
    (void)snprintf(log_path, sizeof log_path, "%s.log", socket);
    KILN_AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    KILN_AUTO_CLOSE int log =
        open(log_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    int ends[2];
    if (input < 0 || log < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot start kilnd with the log '%s': %m", log_path);
    KILN_AUTO_CLOSE int ready = ends[0];

    char *argv[] = {
        program,       "--socket", (char *)socket, "--idle-exit", IDLE_SECONDS,
        "--log-limit", "8M",       "--ready-fd",   "3",           NULL,
    };
    struct kiln_environment environment = kiln_child_environment(
        (const char *[]){ constrained ? "KILN_CPU" : NULL, NULL }, with_library_path);
    struct launch launch = {
        argv, environment.variables, { input, log, log, ends[1] }, constrained
    };
    int code = detach(&launch, failure);
    close(ends[1]);
    return code ?: await_readiness(ready, log, program, failure);
}

int kiln_start_daemon(const char *socket, bool constrained, struct kiln_failure *failure)
{
    KILN_AUTO_FREE char *program = kiln_installed_file(KILN_BINDIR "/kilnd");
    if (!program || access(program, X_OK) < 0)
        return KILN_FAIL(failure, NOT_FOUND, "no kilnd answers, and '%s' cannot be run: %m",
                         program ?: "kilnd");
    int code = start(program, socket, constrained, false, failure);
    if (code == KILN__CODE__NOT_FOUND && kiln_has_library_path())
        code = start(program, socket, constrained, true, failure);
    return code;
}
