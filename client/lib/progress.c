/* Waiting on the page of proto/progress.h. */
#include "client/lib/stream.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

enum { SPIN_NS = 40000 };

enum kiln_progress kiln_progress_peek(struct kiln_stream_progress *progress, uint64_t command,
                                      uint64_t forgiven)
{
    /* In this order: a failure is stored before any progress passes it. */
    bool reached = progress->executed >= command || progress->settled >= command;
    if (progress->failed > forgiven)
        return KILN_PROGRESS_ASK_DAEMON;
    return reached ? KILN_PROGRESS_SUCCEEDED : KILN_PROGRESS_PENDING;
}

static void announce(struct kiln_stream_progress *progress, uint64_t command)
{
    uint64_t awaited = progress->awaited;
    while ((awaited == 0 || awaited > command) &&
           !atomic_compare_exchange_weak(&progress->awaited, &awaited, command))
        continue;
}

enum kiln_progress kiln_progress_await(struct kiln_stream_progress *progress, uint64_t command,
                                       uint64_t forgiven, uint64_t patience_ns)
{
    /* A spin may be on a core that a worker needs, and between scheduling groups, such as two
     * sessions, sched_yield() does not give it up. So a thread spins only after a short wait. */
    static _Thread_local uint64_t last_wait_ns;
    uint64_t start = kiln_now_ns(), spin_ns = last_wait_ns < SPIN_NS ? SPIN_NS : 0;
    for (uint64_t waited = 0; waited < patience_ns; waited = kiln_now_ns() - start) {
        uint32_t wakeups = progress->wakeups;
        last_wait_ns = waited;
        if (waited >= spin_ns)
            announce(progress, command);
        enum kiln_progress state = kiln_progress_peek(progress, command, forgiven);
        if (state != KILN_PROGRESS_PENDING)
            return state;
        /* A spin that kept the core would starve the daemon or the worker that it waits for. */
        if (waited < spin_ns)
            sched_yield();
        else
            syscall(SYS_futex, &progress->wakeups, FUTEX_WAIT, wakeups,
                    &(struct timespec){ .tv_nsec = patience_ns - waited }, NULL, 0);
    }
    return KILN_PROGRESS_ASK_DAEMON;
}
