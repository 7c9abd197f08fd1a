#include "daemon/memory/gaps.h"

#include "daemon/memory/huge_pages.h"
#include "proto/device_limits.h"

#include <sys/param.h>
#include <sys/resource.h>

/* A block of the widest vectors, double16. */
#define BLOCK_BYTES (KILN_MAX_UNITS_PER_BLOCK * UINT64_C(128))
/* A block in two dimensions overruns by up to so many rows, and a flat buffer may be one row. */
#define BLOCK_ROWS 32
#define MAX_ROWS_BYTES (8 * KILN_MIB)
/* Where each unit writes a row, it overruns by a row for each unit of a block. valgrind fills in
 * the gaps between buffers, so the room for that is small. */
#define MAX_WIDE_BYTES (16 * KILN_MIB)
#define ALL_WIDE_BYTES (512 * KILN_MIB)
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
    return (struct gaps){ usual - usual % KILN_BUFFER_ALIGNMENT, half, ALL_WIDE_BYTES };
}

static uint64_t for_rows(uint64_t size, uint64_t rows, uint64_t most)
{
    return roundup(MAX(MAX(size, MIN(MIN(size, most) * rows, most)), BLOCK_BYTES), GRAIN);
}

static uint64_t wide_part(uint64_t size, uint64_t gap)
{
    return gap - MIN(gap, for_rows(size, BLOCK_ROWS, MAX_ROWS_BYTES));
}

uint64_t gaps_take(struct gaps *gaps, uint64_t size)
{
    uint64_t wanted = for_rows(size, KILN_MAX_UNITS_PER_BLOCK, MAX_WIDE_BYTES);
    if (wide_part(size, wanted) > gaps->wide)
        wanted -= wide_part(size, wanted);
    /* One large buffer must leave some for the next. */
    uint64_t more = MIN(wanted - gaps->usual, gaps->spare / 2 / GRAIN * GRAIN);
    gaps->spare -= more;
    gaps->wide -= wide_part(size, gaps->usual + more);
    return gaps->usual + more;
}

void gaps_give(struct gaps *gaps, uint64_t size, uint64_t gap)
{
    gaps->spare += gap - MIN(gap, gaps->usual);
    gaps->wide += wide_part(size, gap);
}
