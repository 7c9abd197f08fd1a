#pragma once

#include "proto/cleanup.h"

#include <fcntl.h>

/* Takes `fd` over and gives one above the standard descriptors, or -1. A program that has closed
 * those may still print to them, as the library itself does. */
static inline int kiln_move_descriptor_up(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    KILN_AUTO_CLOSE int low = fd;
    return fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}
