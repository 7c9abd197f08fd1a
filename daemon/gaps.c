#include "daemon/gaps.h"

#include "daemon/huge_pages.h"
#include "proto/device_limits.h"

#include <sys/param.h>
#include <sys/resource.h>

/* A block of the widest vectors, double16. */
#define BLOCK_BYTES (KILN_MAX_UNITS_PER_BLOCK * UINT64_C(128))
/* A block in two dimensions overruns by up to so many rows, and a flat buffer may be one row. */
#define BLOCK_ROWS 32
#define MAX_ROWS_BYTES (8 * KILN_MIB)
/* Gaps that are multiples of this leave the choice of cache sets to the buffers' sizes. */
#define GRAIN (64 * KILN_KIB)

/* Three times the quota leaves room to spare for holes between buffers. */
enum { ROOM_FOR_BUFFERS = 3 };

uint64_t gaps_address_bytes(uint64_t quota)
{
    uint64_t half = MAX(KILN_MAX_BUFFERS * (BLOCK_BYTES + 2 * KILN_BUFFER_ALIGNMENT), 2 * quota);
    struct rlimit file_size;
    getrlimit(RLIMIT_FSIZE, &file_size);
    return MIN(ROOM_FOR_BUFFERS * quota + 2 * half, file_size.rlim_cur) & -HUGE_PAGE_BYTES;
}

struct gaps gaps_plan(uint64_t address_bytes, uint64_t quota)
{
    uint64_t half = (address_bytes - MIN(ROOM_FOR_BUFFERS * quota, address_bytes / 4 * 3)) / 2;
    uint64_t usual = MIN(half / KILN_MAX_BUFFERS, BLOCK_BYTES);
    return (struct gaps){ usual - usual % KILN_BUFFER_ALIGNMENT, half };
}

uint64_t gaps_take(struct gaps *gaps, uint64_t size)
{
    uint64_t rows = MIN(MIN(size, MAX_ROWS_BYTES) * BLOCK_ROWS, MAX_ROWS_BYTES);
    uint64_t wanted = roundup(MAX(MAX(size, rows), BLOCK_BYTES), GRAIN);
    /* One large buffer must leave some for the next. */
    uint64_t more = MIN(wanted - gaps->usual, gaps->spare / 2 / GRAIN * GRAIN);
    gaps->spare -= more;
    return gaps->usual + more;
}

void gaps_give(struct gaps *gaps, uint64_t gap)
{
    gaps->spare += gap - MIN(gap, gaps->usual);
}
