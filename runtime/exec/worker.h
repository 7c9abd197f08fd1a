/* Worker threads, and the leases under which they run. */
#pragma once

#include "proto/frame.h"
#include "runtime/exec/check/arena.h"
#include "runtime/exec/guard.h"
#include "runtime/exec/job.h"
#include "runtime/exec/region.h"

#include <pthread.h>
#include <sched.h>

/* Only its own thread touches a worker, but for `thread` and `exists`. */
struct worker {
    alignas(64) uint32_t index;
    pthread_t thread;
    _Atomic bool exists;

    struct guard guard;
    struct kiln_unit *unit; /* The one that is running, if any. */

    struct stacks main_stack, fiber_stacks;
    struct region shared, scratch, records;
    struct check_memory *check_memory;
    struct kiln_bytes text; /* What the current printf has produced. */
};

extern _Thread_local struct worker *this_worker;

/* Room for the shared memory and the scratch of its live blocks. False without memory. */
bool worker_reserve_blocks(struct worker *worker, size_t shared_bytes, size_t scratch_bytes);

static inline uint8_t *past_margin(const struct region *region)
{
    return region->data + KILN_ABI_MARGIN_BYTES;
}

/* From now on a worker is started as soon as its core is leased. */
void workers_start(void);

static inline bool worker_set_has(const struct kiln_worker_set *set, uint32_t index)
{
    return set->words[index / 64] >> index % 64 & 1;
}

static inline bool worker_is_leased(const struct worker *worker)
{
    return worker_set_has(&executor.ring->leased, worker->index);
}

/* The lowest leased worker that is not below `from`, or executor.workers. */
uint32_t workers_next_leased(uint32_t from);

void worker_ring(uint32_t index);

/* Wakes the worker that takes new entries. */
void workers_ring_first(void);

/* Makes every worker look at its job's fate, wherever it is. */
void workers_interrupt(void);

/* Sleeps in the middle of an item, until the core is leased again or the job is stopped. */
void worker_park(struct worker *worker);

/* One trip of a loop that waits for another worker. `trips` starts at zero. */
static inline void spin(uint32_t *trips)
{
    /* The other worker should be running. If it takes this long, it shares its core. */
    if (++*trips % 2048 == 0)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
