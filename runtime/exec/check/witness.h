/* What order.c and meetings.c keep of the units that are live. */
#pragma once

#include "runtime/exec/check/clock.h"
#include "runtime/exec/check/timeline.h"
#include "runtime/exec/team.h"

enum { WARPS = KILN_MAX_UNITS_PER_BLOCK / KILN_WARP_UNITS };

struct knowledge {
    struct clock *known;
    struct clock *fenced; /* What a write to a flag hands on. NULL before the first fence. */
};

struct witness {
    struct knowledge knowledge;
    /* A warp barrier or an object, until the first of those that meet there has settled it. */
    enum wait awaits;
    uint32_t level; /* Of a barrier object. */
    uint64_t key;
};

/* Times from before the team began mean "never". */
struct block_order {
    uint64_t times[KILN_CHECK_SPACES], cluster_time, warp_times[WARPS];
    uint64_t barrier_time; /* Whatever its flags were. */
    uint32_t barrier_site;
};

static inline struct witness *running(void)
{
    return &checker->order.witnesses[checker->order.slot];
}

static inline struct block_order *block_order_of(uint32_t slot)
{
    return &checker->order.blocks[slot_block(slot)];
}

static inline uint32_t warp_index(uint32_t slot)
{
    return slot_rank(slot) / KILN_WARP_UNITS;
}

static inline void adopt(struct knowledge *knowledge, struct knowledge other)
{
    clock_set(&knowledge->known, other.known);
    clock_set(&knowledge->fenced, other.fenced);
}

static inline void restamp(void)
{
    checker->state->stamp = checker->timeline.now | (uint64_t)checker->order.slot
                                                        << checker->timeline.slot_shift;
}

/* Tells the variant what the running unit's block can be sure of. */
void order_look_from_block(void);

/* Makes a unit the running one. */
static inline void resume(uint32_t slot)
{
    bool is_other_block = slot_block(slot ^ checker->order.slot);
    checker->order.slot = slot;
    if (is_other_block)
        order_look_from_block();
    else
        restamp();
}

/* Before its first unit does, unless that is the first of the launch. `index` is in the team. */
void order_block_begins(uint32_t index);

/* Adds to a clock what a unit has done before `time`, and what its barriers have told it. */
void order_add_past(struct clock **clock, uint32_t slot, uint64_t time);
