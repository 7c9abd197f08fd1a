/* Positions in a box of three extents, counted with x first. */
#pragma once

#include "runtime/device/abi.h"

#include <sys/param.h>

static inline void unflatten(uint64_t rank, const uint32_t extents[3], uint32_t id[3])
{
    uint64_t row = rank / extents[0];
    id[0] = rank % extents[0];
    id[1] = row % extents[1];
    id[2] = row / extents[1];
}

static inline void advance(uint32_t id[3], const uint32_t extents[3])
{
    if (++id[0] < extents[0])
        return;
    id[0] = 0;
    if (++id[1] < extents[1])
        return;
    id[1] = 0;
    id[2]++;
}

/* Gives the block its id, and the size that follows from it. */
static inline void place_block(struct kiln_block *block, const uint32_t id[3])
{
    const struct kiln_grid *grid = block->grid;
    for (int d = 0; d < 3; d++) {
        block->id[d] = id[d];
        block->size[d] =
            MIN(grid->block_size[d], grid->global_size[d] - (uint64_t)id[d] * grid->block_size[d]);
    }
}
