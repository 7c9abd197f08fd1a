#include "client/lib/autostart.h"

#include "client/lib/installation.h"
#include "proto/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

#define IDLE_SECONDS "30"

enum { READY_FD = 3, START_SECONDS = 30 };

struct launch {
    char **argv, **environment;
    int descriptors[READY_FD + 1]; /* What becomes 0, 1, 2 and READY_FD. */
};

/* What was meant for this process alone, by a user or by a service manager. */
static bool is_private(const char *variable)
{
    static const char *const prefixes[] = {
        "LD_PRELOAD=", "LISTEN_", "NOTIFY_SOCKET=", "WATCHDOG_", "JOURNAL_STREAM=",
    };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static char **daemon_environment(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **environment = calloc(count + 1, sizeof *environment);
    for (size_t i = 0, kept = 0; environment && i < count; i++)
        if (!is_private(environ[i]))
            environment[kept++] = environ[i];
    return environment;
}

static void reset_signals_and_affinity(void)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    cpu_set_t all[8];
    memset(all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, all);
}

/* Only async-signal-safe calls from here on: other threads may have held locks at the fork. */
static _Noreturn void become_daemon(struct launch *launch)
{
    /* The second fork leaves the program with no child that it does not know of. */
    if (setsid() < 0 || _Fork() != 0)
        _exit(0);
    for (int fd = 0; fd <= READY_FD; fd++)
        launch->descriptors[fd] = fcntl(launch->descriptors[fd], F_DUPFD, READY_FD + 1);
    for (int fd = 0; fd <= READY_FD; fd++)
        dup2(launch->descriptors[fd], fd);
    closefrom(READY_FD + 1);
    reset_signals_and_affinity();
    if (chdir("/") == 0)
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
    if (read(ready, said, 1) == 1)
        return 0;
    bool silent = pread(log, said, sizeof said - 1, 0) <= 0;
    return KILN_FAIL(failure, DISCONNECTED, "'%s' did not start: %s", program,
                     silent ? "it gave no reason" : said);
}

int kiln_start_daemon(const char *socket, const char *log_path, struct kiln_failure *failure)
{
    KILN_AUTO_FREE char *program = kiln_installed_file(KILN_BINDIR "/kilnd");
    if (!program || access(program, X_OK) < 0)
        return KILN_FAIL(failure, NOT_FOUND, "no kilnd answers, and '%s' cannot be run: %m",
                         program ?: "kilnd");
    KILN_AUTO_FREE char **environment = daemon_environment();
    KILN_AUTO_CLOSE int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    KILN_AUTO_CLOSE int log =
        open(log_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    int ends[2];
    if (!environment || input < 0 || log < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot start kilnd with the log '%s': %m", log_path);
    KILN_AUTO_CLOSE int ready = ends[0];

    char *argv[] = {
        program,       "--socket", (char *)socket, "--idle-exit", IDLE_SECONDS,
        "--log-limit", "8M",       "--ready-fd",   "3",           NULL,
    };
    int code = detach(&(struct launch){ argv, environment, { input, log, log, ends[1] } }, failure);
    close(ends[1]);
    return code ?: await_readiness(ready, log, program, failure);
}
