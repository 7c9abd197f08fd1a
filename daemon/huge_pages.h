/* Huge pages for a context's memory. A first touch of small ones costs a fault for every 4 KiB,
 * once in the client and once in the executor, which is many times the cost of the copy itself. */
#pragma once

#include "daemon/allocator.h"
#include "proto/device_limits.h"

#define HUGE_PAGE_BYTES (2 * KILN_MIB)

/* Backs most of a range of the memfd with them now, as far as the system gives them. It changes no
 * content, and takes about as long as zeroing the range. */
void huge_pages_commit(int fd, struct span span);
