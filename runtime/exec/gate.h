/* Who is in a job. No thread is set aside to drive a queue: any worker begins an entry, others join
 * it, and whoever leaves last ends it and begins the next. So a run of small entries stays on one
 * worker, and no worker ever waits for another to notice something. */
#pragma once

#include "runtime/exec/job.h"

/* The gate is IDLE, or DRIVEN by one worker that owns the job, or OPEN plus the number of runners
 * in it. DRAINED turns latecomers away, who could only delay the end. */
enum {
    GATE_IDLE = 0,
    GATE_DRIVEN = 1 << 16,
    GATE_OPEN = 1 << 17,
    GATE_DRAINED = 1 << 18,
    GATE_HEADCOUNT = GATE_DRIVEN - 1,
};

static inline bool gate_admits(uint32_t state)
{
    return (state & (GATE_OPEN | GATE_DRAINED)) == GATE_OPEN;
}

static inline uint32_t gate_runners(uint32_t state)
{
    return state == GATE_DRIVEN ? 1 : state & GATE_HEADCOUNT;
}

static inline bool gate_drive(struct job *job)
{
    return atomic_compare_exchange_strong(&job->gate, &(uint32_t){ GATE_IDLE }, GATE_DRIVEN);
}

static inline bool gate_join(struct job *job)
{
    uint32_t state = job->gate;
    while (gate_admits(state))
        if (atomic_compare_exchange_weak(&job->gate, &state, state + 1))
            return true;
    return false;
}

/* True for the last to leave, who then drives. */
static inline bool gate_leave(struct job *job, bool drained)
{
    uint32_t state = job->gate, next;
    if (state == GATE_DRIVEN)
        return true;
    do {
        next = ((state - 1) & ~GATE_DRAINED) | (drained ? GATE_DRAINED : 0);
        if ((next & GATE_HEADCOUNT) == 0)
            next = GATE_DRIVEN;
    } while (!atomic_compare_exchange_weak(&job->gate, &state, next));
    return next == GATE_DRIVEN;
}
