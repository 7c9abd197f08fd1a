/* An entry is a packed CompileReply after its hash, in the file kiln/SHELF/KEY. */
#include "client/lib/module/cache.h"

#include "client/lib/module/files.h"
#include "proto/cleanup.h"
#include "proto/device_limits.h"
#include "proto/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* Each shelf is trimmed by itself, so a store never lists the whole cache. */
enum { SHELVES = 256 };
static const uint64_t max_shelf_bytes = 1024 * KILN_MIB / SHELVES;

bool kiln_cache_key(const ProtobufCMessage *request, XXH128_hash_t digest, XXH128_hash_t *ret)
{
    size_t size;
    KILN_AUTO_FREE uint8_t *bytes = kiln_pack(request, &size);
    if (!bytes)
        return false;
    XXH128_hash_t parts[] = { XXH3_128bits(kiln_build_id, strlen(kiln_build_id)),
                              XXH3_128bits(bytes, size), digest };
    *ret = XXH3_128bits(parts, sizeof parts);
    return true;
}

static bool entry_path(XXH128_hash_t key, char path[PATH_MAX])
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || *base != '/') {
        base = secure_getenv("HOME");
        below = "/.cache";
    }
    /* Whoever debugs the compiler wants it to run. */
    return base && *base == '/' && !getenv("KILN_DEBUG") &&
           snprintf(path, PATH_MAX, "%s%s/kiln/%02x/%016" PRIx64 "%016" PRIx64, base, below,
                    (unsigned)(key.low64 % SHELVES), key.high64, key.low64) < PATH_MAX;
}

/* Zero for a file that cannot be read. */
static uint64_t digest_of(const char *path, struct timespec *ret_changed)
{
    KILN_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size;
    struct stat status;
    KILN_AUTO_FREE uint8_t *bytes = fd < 0 ? NULL : kiln_read_whole(fd, SSIZE_MAX, &size);
    if (!bytes || fstat(fd, &status) < 0)
        return 0;
    *ret_changed = status.st_ctim;
    return XXH3_64bits(bytes, size) | 1;
}

static bool is_current(const Kiln__CompileReply *reply)
{
    for (size_t i = 0; i < reply->n_dependencies; i++)
        if (digest_of(reply->dependencies[i]->path, &(struct timespec){ 0 }) !=
            reply->dependencies[i]->digest)
            return false;
    return true;
}

Kiln__CompileReply *kiln_cache_find(XXH128_hash_t key)
{
    char path[PATH_MAX];
    if (!entry_path(key, path))
        return NULL;
    KILN_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size;
    uint64_t hash;
    KILN_AUTO_FREE uint8_t *bytes = fd < 0 ? NULL : kiln_read_whole(fd, INT_MAX, &size);
    if (!bytes || size < sizeof hash)
        return NULL;
    memcpy(&hash, bytes, sizeof hash);
    size -= sizeof hash;
    if (hash != XXH3_64bits_withSeed(bytes + sizeof hash, size, key.low64))
        return NULL;
    Kiln__CompileReply *reply = kiln__compile_reply__unpack(NULL, size, bytes + sizeof hash);
    if (reply && is_current(reply))
        return reply;
    kiln__compile_reply__free_unpacked(reply, NULL);
    return NULL;
}

static bool take_digests(Kiln__CompileReply *reply, struct timespec started)
{
    for (size_t i = 0; i < reply->n_dependencies; i++) {
        Kiln__Dependency *file = reply->dependencies[i];
        struct timespec changed = { 0 };
        file->digest = digest_of(file->path, &changed);
        if ((file->was_read && !file->digest) || changed.tv_sec > started.tv_sec ||
            (changed.tv_sec == started.tv_sec && changed.tv_nsec > started.tv_nsec))
            return false;
    }
    return true;
}

static void make_folders_for(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(path, 0700);
    }
}

/* Says whether the shelf was too full, and has lost the entry that was used longest ago. */
static bool evict_one(DIR *shelf)
{
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_use = 0;
    uint64_t bytes = 0;
    rewinddir(shelf);
    for (struct dirent *entry; (entry = readdir(shelf));) {
        struct stat status;
        if (fstatat(dirfd(shelf), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
            !S_ISREG(status.st_mode))
            continue;
        bytes += status.st_size;
        time_t use = MAX(status.st_atime, status.st_mtime);
        if (!*oldest || use < oldest_use) {
            memcpy(oldest, entry->d_name, strlen(entry->d_name) + 1);
            oldest_use = use;
        }
    }
    return bytes > max_shelf_bytes && unlinkat(dirfd(shelf), oldest, 0) == 0;
}

static void trim_shelf_of(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    DIR *shelf = opendir(path);
    *slash = '/';
    if (!shelf)
        return;
    while (evict_one(shelf))
        continue;
    closedir(shelf);
}

void kiln_cache_store(XXH128_hash_t key, Kiln__CompileReply *reply, struct timespec started)
{
    char path[PATH_MAX], temporary[PATH_MAX + sizeof ".XXXXXX"];
    if (!entry_path(key, path) || !take_digests(reply, started))
        return;
    make_folders_for(path);
    trim_shelf_of(path);

    size_t size;
    KILN_AUTO_FREE uint8_t *bytes = kiln_pack(&reply->base, &size);
    (void)sprintf(temporary, "%s.XXXXXX", path);
    KILN_AUTO_CLOSE int fd = bytes ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, key.low64);
    if (!kiln_write_whole(fd, &hash, sizeof hash) || !kiln_write_whole(fd, bytes, size) ||
        rename(temporary, path) < 0)
        unlink(temporary);
}
