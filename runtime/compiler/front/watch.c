/* Preloaded into clang, this records every path that it looks at and what it finds there.
 *
 * clang's own list of dependencies lacks the look-ups that failed, though a file that appears at
 * any of them changes the result. They cannot be worked out afterwards either: macros may name a
 * header, and __has_include leaves no trace. */
#include "runtime/compiler/front/watch.h"

#define XXH_INLINE_ALL
#include "proto/dependency.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>

/* The C library's headers rename these functions, so they get their symbols by hand. */
int watch_open(const char *path, int flags, ...) __asm__("open");
int watch_open64(const char *path, int flags, ...) __asm__("open64") __attribute__((alias("open")));
int watch_stat(const char *path, struct stat *ret) __asm__("stat");
int watch_stat64(const char *path, struct stat *ret) __asm__("stat64")
    __attribute__((alias("stat")));
DIR *watch_opendir(const char *path) __asm__("opendir");
struct tm *watch_localtime(const time_t *when) __asm__("localtime");
struct tm *watch_gmtime(const time_t *when) __asm__("gmtime");

static void record(const char *path, bool opened, uint64_t digest)
{
    int error = errno;
    const char *fd = getenv(KILN_WATCH_VARIABLE);
    struct kiln_look look = { digest, opened };
    struct iovec parts[] = { { &look, sizeof look }, { (char *)path, strlen(path) + 1 } };
    /* With a record missing, the cache would serve old code. */
    if (fd && writev((int)strtol(fd, NULL, 10), parts, 2) !=
                  (ssize_t)(parts[0].iov_len + parts[1].iov_len))
        abort();
    errno = error;
}

int watch_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    int fd = openat(AT_FDCWD, path, flags, mode);
    if ((flags & O_ACCMODE) == O_RDONLY)
        record(path, true,
               fd < 0 ? KILN_DIGEST_ABSENT : kiln_digest_of_content(fd, &(struct stat){ 0 }));
    return fd;
}

int watch_stat(const char *path, struct stat *ret)
{
    int result = fstatat(AT_FDCWD, path, ret, 0);
    record(path, false, result < 0 ? KILN_DIGEST_ABSENT : kiln_digest_of_status(ret));
    return result;
}

/* That is how clang finds the newest C++ library. */
DIR *watch_opendir(const char *path)
{
    int fd = watch_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !folder)
        close(fd);
    return folder;
}

/* clang calls these two only for __DATE__, __TIME__ and __TIMESTAMP__. */
struct tm *watch_localtime(const time_t *when)
{
    static struct tm parts;
    record("", false, KILN_DIGEST_FLEETING);
    return localtime_r(when, &parts);
}

struct tm *watch_gmtime(const time_t *when)
{
    static struct tm parts;
    record("", false, KILN_DIGEST_FLEETING);
    return gmtime_r(when, &parts);
}
