/* How the daemon, an executor and a client wake those who sleep on shared memory. */
#pragma once

#include "proto/ring.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

/* Wakes a client that waits for no command beyond `reached`. */
static inline void wake_client(struct kiln_stream_progress *progress, uint64_t reached)
{
    uint64_t awaited = progress->awaited;
    if (awaited == 0 || awaited > reached)
        return;
    progress->awaited = 0;
    progress->wakeups++;
    futex_wake(&progress->wakeups);
}

static inline void wake_worker(struct kiln_control *control, uint32_t worker)
{
    control->doorbells[worker].rings++;
    if (kiln_set_has(&control->awake, worker))
        return;
    control->doorbells[worker].wants_cpu = true;
    futex_wake(&control->doorbells[worker].rings);
}

/* The leased worker to wake for new work, or `workers` if one that is awake will see it, or all are
 * engaged. A worker looks at the queues once more after it has left `awake`. */
static inline uint32_t worker_to_wake(const struct kiln_control *control, uint32_t workers)
{
    uint32_t sleeper = workers;
    for (uint32_t i = (workers + 63) / 64; i-- > 0;) {
        uint64_t leased = control->leased.words[i], awake = control->awake.words[i];
        if (leased & awake & ~control->engaged.words[i])
            return workers;
        if (leased & ~awake)
            sleeper = 64 * i + __builtin_ctzll(leased & ~awake);
    }
    return sleeper;
}

static inline void wake_for_work(struct kiln_control *control, uint32_t workers)
{
    uint32_t worker = worker_to_wake(control, workers);
    if (worker < workers)
        wake_worker(control, worker);
}
