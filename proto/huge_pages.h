/* Huge pages for a context's memory. A first touch of small ones costs a fault for every 4 KiB,
 * once in the client and once in the executor, which is many times the cost of the copy itself. */
#pragma once

#include "proto/device_limits.h"

#include <errno.h>
#include <linux/mman.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#define KILN_HUGE_PAGE_BYTES (2 * KILN_MIB)

/* A very large buffer stays sparse, since its owner may mean to touch only a part. */
static inline bool kiln_suits_huge_pages(uint64_t size, uint64_t quota)
{
    return size >= KILN_HUGE_PAGE_BYTES && size <= quota / 8 &&
           size / getpagesize() <= (uint64_t)sysconf(_SC_AVPHYS_PAGES) / 4;
}

static inline uint64_t kiln_nearest_huge_page(uint64_t address)
{
    return (address + KILN_HUGE_PAGE_BYTES / 2) & -KILN_HUGE_PAGE_BYTES;
}

/* Most systems give shared memory no huge pages at a fault, but collapse a range when asked to,
 * provided that it holds at least one small page. That changes no content. */
static inline bool kiln_commit_huge_page(uint8_t *page)
{
    return madvise(page, 1, MADV_POPULATE_READ) == 0 &&
           (madvise(page, KILN_HUGE_PAGE_BYTES, MADV_COLLAPSE) == 0 || errno == EAGAIN);
}
