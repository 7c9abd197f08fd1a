#include "daemon/base/memfd.h"

#include "proto/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

int memfd_open(const char *name, uint64_t size, int *ret_fd, struct kiln_failure *failure)
{
    KILN_AUTO_CLOSE int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, size) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return KILN_FAIL(failure, SYSTEM, "kilnd cannot create %s of %" PRIu64 " bytes: %m%s", name,
                         size, errno == EFBIG ? " for its `ulimit -f`" : "");
    *ret_fd = KILN_STEAL_FD(fd);
    return 0;
}

int memfd_open_mapped(const char *name, size_t size, int *ret_fd, void **ret_data,
                      struct kiln_failure *failure)
{
    KILN_AUTO_CLOSE int fd = -1;
    if (memfd_open(name, size, &fd, failure))
        return failure->code;
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED)
        return KILN_FAIL(failure, SYSTEM, "kilnd cannot map %s of %zu bytes: %m", name, size);
    *ret_fd = KILN_STEAL_FD(fd);
    *ret_data = data;
    return 0;
}
