/* Logical time, and who made a record. */
#pragma once

#include "runtime/exec/check/check.h"
#include "runtime/exec/stop.h"

/* A slot is a block's index in the team, and then `rank_bits` of a unit's rank in the block. */
struct timeline {
    uint32_t slot_shift, rank_bits;
    uint64_t tick;
    uint64_t now;
    uint64_t team; /* How many came before this one. */
};

extern struct timeline timeline;

void timeline_begin(void);
void timeline_next_team(void);

/* Returns a time that is later than every record so far. */
uint64_t timeline_advance(void);

static inline uint32_t record_slot(uint64_t record)
{
    return (record & (timeline.tick - 1)) >> timeline.slot_shift;
}

static inline uint32_t record_access(uint64_t record)
{
    return (record & ((UINT64_C(1) << timeline.slot_shift) - 1)) >> KILN_RECORD_ACCESS_SHIFT;
}

static inline uint32_t slot_block(uint32_t slot)
{
    return slot >> timeline.rank_bits;
}

static inline uint32_t slot_rank(uint32_t slot)
{
    return slot & ((1U << timeline.rank_bits) - 1);
}

/* Blocks are numbered through the launch, team by team. */
uint64_t record_block(uint64_t record);

struct whereabouts record_whereabouts(uint64_t record);
