#include "client/lib/discovery.h"

#include "client/lib/autostart.h"
#include "client/lib/surroundings.h"
#include "proto/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <xxhash.h>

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
static int start_and_join(const struct kiln_search *search, const char *socket, bool constrained,
                          struct kiln_link *link, struct kiln_failure *failure)
{
    int code = try_socket(search, socket, link, failure);
    for (int attempt = 0; attempt < START_ATTEMPTS && code == KILN__CODE__DISCONNECTED; attempt++) {
        if (attempt > 0)
            usleep(FIRST_PAUSE_US << (attempt - 1));
        struct kiln_failure start_failure;
        bool started = kiln_start_daemon(socket, constrained, &start_failure) == 0;
        code = try_socket(search, socket, link, failure);
        if (code == KILN__CODE__DISCONNECTED && !started) {
            *failure = start_failure;
            code = failure->code;
        }
    }
    return code;
}

static int start_under_lock(const struct kiln_search *search, const char *socket, bool constrained,
                            struct kiln_link *link, struct kiln_failure *failure)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s.start", socket);
    KILN_AUTO_CLOSE int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot lock '%s' to start kilnd: %m", path);
    int code = start_and_join(search, socket, constrained, link, failure);
    /* Closing would not be enough if another thread has forked meanwhile. */
    flock(lock, LOCK_UN);
    return code;
}

/* Programs with the same constraints share a daemon, which no other program finds. Its socket's
 * name is as long as the usual one, and so fits too. */
static void name_constrained_socket(char *socket, uint64_t constraints, const char *cpu)
{
    const size_t tail = strlen("-12345678.sock");
    uint64_t tag = XXH3_64bits_withSeed(socket, strlen(socket), constraints);
    tag = XXH3_64bits_withSeed(cpu, strlen(cpu), tag);
    (void)snprintf(strchr(socket, '\0') - tail, tail + 1, "-%08" PRIx32 ".sock", (uint32_t)tag);
}

static int find_own_daemon(const struct kiln_search *search, struct kiln_link *link,
                           struct kiln_failure *failure)
{
    char usual[KILN_SOCKET_PATH_BYTES] = "", constrained[KILN_SOCKET_PATH_BYTES];
    int code = kiln_user_socket(search->may_start, usual, failure)
                   ?: try_socket(search, usual, link, failure);
    if (code != KILN__CODE__DISCONNECTED)
        return code;

    const char *cpu = secure_getenv("KILN_CPU") ?: "";
    uint64_t constraints = kiln_constraints();
    name_constrained_socket(memcpy(constrained, usual, sizeof usual), constraints, cpu);
    if ((constraints || *cpu) &&
        (code = try_socket(search, constrained, link, failure)) != KILN__CODE__DISCONNECTED)
        return code;
    if (!search->may_start)
        return KILN_FAIL(failure, DISCONNECTED, "no kilnd answers at '%s' or at '%s'",
                         KILN_SYSTEM_SOCKET, usual);
    if (!*cpu &&
        (code = start_under_lock(search, usual, false, link, failure)) != KILN__CODE__UNSUPPORTED)
        return code;
    return start_under_lock(search, constrained, true, link, failure);
}

int kiln_find_daemon(const struct kiln_search *search, struct kiln_link *link,
                     struct kiln_failure *failure)
{
    const char *chosen = secure_getenv("KILN_SOCKET");
    if (search->socket || (chosen && *chosen))
        return try_socket(search, search->socket ?: chosen, link, failure);

    /* A daemon of one's own must not be the way round a quota. */
    int code = try_socket(search, KILN_SYSTEM_SOCKET, link, failure);
    return code == 0 || code == KILN__CODE__LIMIT ? code : find_own_daemon(search, link, failure);
}
