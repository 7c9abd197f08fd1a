/* Waiting on the page of proto/progress.h. */
#include "client/lib/stream.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

enum {
    SPIN_NS = 60000,
    /* Past this a waiter turns to the socket, which also tells it of a daemon that has died. */
    PATIENCE_NS = 20000000,
};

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
                                       uint64_t forgiven)
{
    uint64_t start = kiln_now_ns();
    for (uint64_t waited = 0; waited < PATIENCE_NS; waited = kiln_now_ns() - start) {
        uint32_t wakeups = progress->wakeups;
        if (waited >= SPIN_NS)
            announce(progress, command);
        enum kiln_progress state = kiln_progress_peek(progress, command, forgiven);
        if (state != KILN_PROGRESS_PENDING)
            return state;
        /* A spin that kept the core would starve the daemon or the worker that it waits for. */
        if (waited < SPIN_NS)
            sched_yield();
        else
            syscall(SYS_futex, &progress->wakeups, FUTEX_WAIT, wakeups,
                    &(struct timespec){ .tv_nsec = PATIENCE_NS - waited }, NULL, 0);
    }
    return KILN_PROGRESS_ASK_DAEMON;
}
