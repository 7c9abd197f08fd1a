/* kilnd: keeps its clients' streams, and lends the pool's cores to their executors.
 *
 * A request (requests.c) puts validated commands (command.c) on a stream (stream.c). Those that are
 * ready go through a ring (feed.c) to the context's executor (executor.c), which runs them on the
 * cores that the scheduler (scheduler.c) has leased to it (pool.c). */
#include "config.h"
#include "daemon/base/log.h"
#include "daemon/serve/service.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

enum { EXIT_USAGE = 2 };

/* What is inherited must reach no executor, and no socket may pass for standard error. */
static void tidy_inheritance(void)
{
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

/* To Linux a context's memory is a file, several times as large as the quota. */
static void fit_file_size_limit(struct usage *quota)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &limit);
    if (quota->memory_bytes <= limit.rlim_max / 4)
        return;
    quota->memory_bytes = limit.rlim_max / 4;
    log_line(LOG_WARNING, NULL, "`ulimit -H -f` lowers the quota for buffers to %" PRIu64 " bytes",
             quota->memory_bytes);
}

/* GLib would convert its help to the locale's character set, which kilnd never sets. */
static void print_unconverted(const char *text)
{
    (void)fputs(text, stdout);
}

int main(int argc, char **argv)
{
    g_set_print_handler(print_unconverted);
    tidy_inheritance();
    __attribute__((cleanup(options_done))) struct options options;
    struct kiln_failure failure;
    if (options_parse(&options, argc, argv, &failure)) {
        (void)fprintf(stderr, "kilnd: %s\nTry 'kilnd --help'.\n", failure.sentence);
        return EXIT_USAGE;
    }
    if (options.version)
        return puts("kilnd " KILN_VERSION) < 0;

    log_start(options.log_bytes);
    fit_file_size_limit(&options.quota);
    int code = service_run(&options, &failure);
    if (code)
        log_line(LOG_ERR, NULL, "%s", failure.sentence);
    log_stop();
    return code == KILN__CODE__INVALID ? EXIT_USAGE : code != 0;
}
