/* What a path held when clang looked at it, as one number. The compiler records it, and the cache
 * works it out again. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* The digest of an opened file or folder is odd. */
enum {
    KILN_DIGEST_ABSENT = 0,
    KILN_DIGEST_SOME_FOLDER = 2,
    KILN_DIGEST_SOME_FILE = 4,
    KILN_DIGEST_FLEETING = 6, /* Such as a pipe or the time of day, which is never the same. */
};

/* For a path that was looked up, but not opened. */
static inline uint64_t kiln_digest_of_status(const struct stat *status)
{
    return S_ISDIR(status->st_mode) ? KILN_DIGEST_SOME_FOLDER : KILN_DIGEST_SOME_FILE;
}

static inline uint64_t kiln_digest_of_content(int fd, struct stat *ret_status)
{
    if (fstat(fd, ret_status) < 0)
        return KILN_DIGEST_FLEETING;
    if (S_ISDIR(ret_status->st_mode))
        return XXH3_64bits(&ret_status->st_mtim, sizeof ret_status->st_mtim) | 1;
    if (!S_ISREG(ret_status->st_mode))
        return KILN_DIGEST_FLEETING;
    char chunk[16 << 10];
    uint64_t digest = 0;
    for (off_t offset = 0; offset < ret_status->st_size;) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(fd, chunk, sizeof chunk, offset));
        if (count <= 0)
            return KILN_DIGEST_FLEETING;
        digest = XXH3_64bits_withSeed(chunk, count, digest);
        offset += count;
    }
    return digest | 1;
}
