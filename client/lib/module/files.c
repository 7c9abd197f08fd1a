#include "client/lib/module/files.h"

#include "proto/cleanup.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>

uint8_t *kiln_read_whole(int fd, size_t limit, size_t *ret_size)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return NULL;
    }
    KILN_AUTO_FREE uint8_t *bytes = malloc(status.st_size + 1);
    off_t size = 0;
    for (ssize_t got = 1; bytes && got > 0 && size < status.st_size; size += got)
        if ((got = TEMP_FAILURE_RETRY(pread(fd, bytes + size, status.st_size - size, size))) < 0)
            return NULL;
    *ret_size = size;
    return KILN_STEAL(bytes);
}

bool kiln_write_whole(int fd, const void *bytes, size_t size)
{
    /* Linux would end the program with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        size + MAX(lseek(fd, 0, SEEK_CUR), 0) > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    for (ssize_t put; size > 0; bytes = (const uint8_t *)bytes + put, size -= put)
        if ((put = TEMP_FAILURE_RETRY(write(fd, bytes, size))) < 0)
            return false;
    return true;
}

uint8_t *kiln_pack(const ProtobufCMessage *message, size_t *ret_size)
{
    uint8_t *bytes = malloc(protobuf_c_message_get_packed_size(message) + 1);
    if (bytes)
        *ret_size = protobuf_c_message_pack(message, bytes);
    return bytes;
}
