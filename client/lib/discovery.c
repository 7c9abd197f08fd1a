#include "client/lib/discovery.h"

#include "client/lib/autostart.h"
#include "proto/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>

#define SYSTEM_SOCKET "/run/kiln/kiln.sock"

enum {
    SOCKET_PATH_BYTES = sizeof(struct sockaddr_un) - offsetof(struct sockaddr_un, sun_path),
    START_ATTEMPTS = 6,
    FIRST_PAUSE_US = 10000,
};

/* The files of the user's own daemon, in a folder that nobody else can enter. */
struct user_files {
    char socket[SOCKET_PATH_BYTES], lock[PATH_MAX], log[PATH_MAX];
};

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

static bool name_files(const char *folder, struct user_files *files)
{
    size_t length =
        snprintf(files->socket, sizeof files->socket, "%s/%s.sock", folder, kiln_build_id);
    if (length >= sizeof files->socket)
        return false;
    (void)snprintf(files->lock, sizeof files->lock, "%s.start", files->socket);
    (void)snprintf(files->log, sizeof files->log, "%s.log", files->socket);
    return true;
}

/* After `su`, the variable may still name the previous user's folder. */
static const char *own_runtime_folder(void)
{
    const char *folder = secure_getenv("XDG_RUNTIME_DIR");
    struct stat status;
    bool usable = folder && folder[0] == '/' && stat(folder, &status) == 0 &&
                  S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    return usable ? folder : NULL;
}

static int find_user_files(bool create, struct user_files *files, struct kiln_failure *failure)
{
    char folder[SOCKET_PATH_BYTES];
    const char *runtime = own_runtime_folder();
    if (!runtime || (size_t)snprintf(folder, sizeof folder, "%s/kiln", runtime) >= sizeof folder ||
        !name_files(folder, files)) {
        (void)snprintf(folder, sizeof folder, "/tmp/kiln-%u", geteuid());
        name_files(folder, files);
    }

    if (create && mkdir(folder, 0700) < 0 && errno != EEXIST)
        return KILN_FAIL(failure, SYSTEM, "cannot make '%s' for the socket of kilnd: %m", folder);
    struct stat status;
    if (lstat(folder, &status) < 0)
        return KILN_FAIL(failure, DISCONNECTED, "cannot look into '%s': %m", folder);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077))
        return KILN_FAIL(failure, PERMISSION,
                         "'%s' must be a private folder of user %u, but it is %s of user %u with "
                         "mode %03o; remove it, or set XDG_RUNTIME_DIR",
                         folder, geteuid(), S_ISDIR(status.st_mode) ? "a folder" : "a file or link",
                         status.st_uid, status.st_mode & 0777);
    return 0;
}

/* A daemon that is just leaving may still take a connection, or still own the socket's name. */
static int start_and_join(const struct kiln_search *search, const struct user_files *files,
                          struct kiln_link *link, struct kiln_failure *failure)
{
    int code = try_socket(search, files->socket, link, failure);
    for (int attempt = 0; attempt < START_ATTEMPTS && code == KILN__CODE__DISCONNECTED; attempt++) {
        if (attempt > 0)
            usleep(FIRST_PAUSE_US << (attempt - 1));
        struct kiln_failure start_failure;
        bool started = kiln_start_daemon(files->socket, files->log, &start_failure) == 0;
        code = try_socket(search, files->socket, link, failure);
        if (code == KILN__CODE__DISCONNECTED && !started) {
            *failure = start_failure;
            code = failure->code;
        }
    }
    return code;
}

static int start_under_lock(const struct kiln_search *search, const struct user_files *files,
                            struct kiln_link *link, struct kiln_failure *failure)
{
    KILN_AUTO_CLOSE int lock = open(files->lock, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot lock '%s' to start kilnd: %m", files->lock);
    int code = start_and_join(search, files, link, failure);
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
    int code = try_socket(search, SYSTEM_SOCKET, link, failure);
    if (code == 0 || code == KILN__CODE__LIMIT)
        return code;

    struct user_files files;
    code = find_user_files(search->may_start, &files, failure)
               ?: try_socket(search, files.socket, link, failure);
    if (code != KILN__CODE__DISCONNECTED)
        return code;
    if (!search->may_start)
        return KILN_FAIL(failure, DISCONNECTED, "no kilnd answers at '%s' or at '%s'",
                         SYSTEM_SOCKET, files.socket);
    return start_under_lock(search, &files, link, failure);
}
