#include "proto/paths.h"

#include "proto/cleanup.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

char *kiln_installed_path(const char *anchor, const char *to_prefix, const char *relative)
{
    KILN_AUTO_FREE char *file = realpath(anchor, NULL);
    char *path = NULL;
    if (!file || asprintf(&path, "%s/%s/%s", dirname(file), to_prefix, relative) < 0)
        return NULL;
    return path;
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

int kiln_user_socket(bool create, char ret[KILN_SOCKET_PATH_BYTES], struct kiln_failure *failure)
{
    const char *runtime = own_runtime_folder();
    if (!runtime || snprintf(ret, KILN_SOCKET_PATH_BYTES, "%s/kiln/%s.sock", runtime,
                             kiln_build_id) >= KILN_SOCKET_PATH_BYTES)
        (void)snprintf(ret, KILN_SOCKET_PATH_BYTES, "/tmp/kiln-%u/%s.sock", geteuid(),
                       kiln_build_id);
    const char *folder = dirname(strdupa(ret));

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
