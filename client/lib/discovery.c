#include "client/lib/discovery.h"

#include "client/lib/autostart.h"
#include "proto/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>

enum { START_ATTEMPTS = 6, FIRST_PAUSE_US = 10000 };

static int try_socket(const struct kiln_search *search, const char *path, struct kiln_link *link,
                      struct kiln_failure *failure)
{
    if (kiln_link_connect(link, path, failure) || search->handshake(link, search->data, failure)) {
        kiln_link_done(link);
        return failure->code;
    }
    kiln_link_be_patient(link);
    return 0;
}

/* A daemon that is just leaving may still take a connection, or still own the socket's name. */
static int start_and_join(const struct kiln_search *search, const char *socket,
                          struct kiln_link *link, struct kiln_failure *failure)
{
    char log[PATH_MAX];
    (void)snprintf(log, sizeof log, "%s.log", socket);
    int code = try_socket(search, socket, link, failure);
    for (int attempt = 0; attempt < START_ATTEMPTS && code == KILN__CODE__DISCONNECTED; attempt++) {
        if (attempt > 0)
            usleep(FIRST_PAUSE_US << (attempt - 1));
        struct kiln_failure start_failure;
        bool started = kiln_start_daemon(socket, log, &start_failure) == 0;
        code = try_socket(search, socket, link, failure);
        if (code == KILN__CODE__DISCONNECTED && !started) {
            *failure = start_failure;
            code = failure->code;
        }
    }
    return code;
}

static int start_under_lock(const struct kiln_search *search, const char *socket,
                            struct kiln_link *link, struct kiln_failure *failure)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s.start", socket);
    KILN_AUTO_CLOSE int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot lock '%s' to start kilnd: %m", path);
    int code = start_and_join(search, socket, link, failure);
    /* Closing would not be enough if another thread has forked meanwhile. */
    flock(lock, LOCK_UN);
    return code;
}

int kiln_find_daemon(const struct kiln_search *search, struct kiln_link *link,
                     struct kiln_failure *failure)
{
    const char *chosen = secure_getenv("KILN_SOCKET");
    if (search->socket || (chosen && *chosen))
        return try_socket(search, search->socket ?: chosen, link, failure);

    /* A daemon of one's own must not be the way round a quota. */
    int code = try_socket(search, KILN_SYSTEM_SOCKET, link, failure);
    if (code == 0 || code == KILN__CODE__LIMIT)
        return code;

    char socket[KILN_SOCKET_PATH_BYTES];
    code = kiln_user_socket(search->may_start, socket, failure)
               ?: try_socket(search, socket, link, failure);
    if (code != KILN__CODE__DISCONNECTED)
        return code;
    if (!search->may_start)
        return KILN_FAIL(failure, DISCONNECTED, "no kilnd answers at '%s' or at '%s'",
                         KILN_SYSTEM_SOCKET, socket);
    return start_under_lock(search, socket, link, failure);
}
