/* Memory that lives as long as one checked launch. A worker may be taken out of a launch at any
 * instruction, so the checker frees nothing piece by piece and never calls malloc. */
#pragma once

#include "runtime/exec/area.h"

enum { ARENA_CHUNKS = 256 };

/* All zero is an empty arena. */
struct arena {
    size_t count;
    struct chunk {
        struct area area;
        size_t used;
    } chunks[ARENA_CHUNKS];
};

/* What a worker keeps from one checked launch to the next. */
struct check_memory {
    struct arena records; /* Holds only records, which are all older than `time`. */
    struct arena scratch;
    uint64_t time;
};

/* The memory is as its last user left it, and costs nothing until it is touched. Without memory,
 * this fails the job. */
void *arena_take(struct arena *arena, size_t bytes);

/* Zeroed memory from the worker's scratch. */
void *scratch_take(size_t bytes);

/* `memory` may be NULL. */
void check_memory_release(struct check_memory *memory);

/* Makes all that was taken free again. NULL without memory. */
struct check_memory *check_memory_renew(struct check_memory *memory);
