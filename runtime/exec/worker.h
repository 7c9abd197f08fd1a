/* Worker threads, and the leases under which they run. */
#pragma once

#include "runtime/exec/job.h"

#include <sched.h>

enum { SIGNAL_STACK_BYTES = 256 << 10 };

/* Only its own thread touches a worker, but for `thread` and `exists`. */
struct worker {
    alignas(64) uint32_t index;
    pthread_t thread;
    _Atomic bool exists;
    void *signal_stack;

    struct runner *spare, *paused; /* Lists. The longest paused is first. */
    bool is_engaged;
    bool has_told; /* Since it woke, the daemon has heard that it runs direct entries. */
    /* When it woke, came to its present job, and last paused a runner. */
    uint64_t woke_ns, turn_ns, polled_ns;
};

extern struct worker workers[KILN_MAX_WORKERS];

static inline bool worker_is_leased(const struct worker *worker)
{
    return kiln_set_has(&executor.control->leased, worker->index);
}

static inline _Atomic uint32_t *doorbell(uint32_t index)
{
    return &executor.control->doorbells[index].rings;
}

/* The lowest leased worker that is not below `from`, or the size of the pool. */
uint32_t workers_next_leased(uint32_t from);

/* Wakes one, unless one that is awake will soon look at the queues. */
void workers_wake_for_work(void);

/* Makes every worker look at its job's fate, wherever it is. */
void workers_interrupt(void);

/* Says whether it may be long before the worker looks at the queues again. */
void worker_engage(struct worker *worker, bool engaged);

void worker_mark_awake(struct worker *worker);

/* `rings` is the doorbell from before the worker last looked for a reason to stay awake. It looks
 * once more with `has_work`, which is NULL in the middle of an item. Returns false if `timeout`
 * passed. */
bool worker_doze(struct worker *worker, uint32_t rings, bool (*has_work)(struct worker *worker),
                 const struct timespec *timeout);

/* Sleeps in the middle of an item, until the core is leased again or the job is stopped. */
void worker_park(struct worker *worker, const struct job *job);

/* For the way out of a signal's handler that does not return. */
void unblock_signals(void);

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
