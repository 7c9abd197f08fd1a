/* Logical time, and who made a record. */
#pragma once

#include "runtime/exec/check/state.h"
#include "runtime/exec/stop.h"

void timeline_begin(void);
void timeline_next_team(void);

/* Returns a time that is later than every record so far. */
uint64_t timeline_advance(void);

static inline uint32_t record_slot(uint64_t record)
{
    return (record & (checker->timeline.tick - 1)) >> checker->timeline.slot_shift;
}

static inline uint32_t record_access(uint64_t record)
{
    return (record & ((UINT64_C(1) << checker->timeline.slot_shift) - 1)) >>
           KILN_RECORD_ACCESS_SHIFT;
}

static inline uint32_t slot_block(uint32_t slot)
{
    return slot >> checker->timeline.rank_bits;
}

static inline uint32_t slot_rank(uint32_t slot)
{
    return slot & ((1U << checker->timeline.rank_bits) - 1);
}

/* Blocks are numbered through the launch, team by team. */
uint64_t record_block(uint64_t record);

struct whereabouts record_whereabouts(uint64_t record);
