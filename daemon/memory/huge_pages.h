/* Huge pages for the buffers of a client that cannot ask for them itself. */
#pragma once

#include "daemon/memory/allocator.h"
#include "proto/huge_pages.h"

#define HUGE_PAGE_BYTES KILN_HUGE_PAGE_BYTES

/* Backs most of a range of the memfd with them now, as far as the system gives them. It changes no
 * content, and takes about as long as zeroing the range. */
void huge_pages_commit(int fd, struct span span);
