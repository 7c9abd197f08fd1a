/* All that the checker knows of one launch. */
#pragma once

#include "runtime/device/check.h"
#include "runtime/exec/check/arena.h"
#include "runtime/exec/runner.h"

/* timeline.c. A slot is a block's index in the team, and then `rank_bits` of a unit's rank. */
struct timeline {
    uint32_t slot_shift, rank_bits;
    uint64_t tick;
    uint64_t now;
    uint64_t team; /* How many came before this one. */
    struct stretch *stretches;
    size_t stretch_count;
};

/* order.c */
struct order {
    struct witness *witnesses; /* By slot. */
    struct block_order *blocks;
    struct flag *flags;
    bool has_clocks;
    uint32_t slot; /* The running unit's. */
};

/* objects.c */
struct objects {
    struct object **of_variable;
    struct object *unknown; /* By space: what accesses to unknown variables can do. */
    uintptr_t shared;
    uint32_t viewed_block;
    struct buffer *last_buffer;
};

struct checker {
    struct job *job;
    uint64_t serial; /* Among the executor's checked launches. */
    struct plan unchecked;
    struct kiln_services services;

    struct kiln_check *state; /* In the variant, which other launches share. */
    struct kiln_check paused_state;
    struct kiln_check_tables tables;
    struct timeline timeline;
    struct order order;
    struct objects objects;
    struct findings *findings;
};

/* That of the launch that this worker runs. */
extern _Thread_local struct checker *checker;

static inline const struct kiln_access *access_at(uint32_t number)
{
    return &checker->tables.accesses[number];
}

static inline const struct kiln_variable *variable_at(uint32_t index)
{
    return &checker->tables.variables[index];
}
