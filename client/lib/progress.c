/* Waiting on the page of proto/progress.h. */
#include "client/lib/stream.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

enum {
    SPIN_NS = 40000,
    HAND_OVER_NS = 1500, /* A yield that returns sooner has let nobody run. */
    SPINS_PER_SLEEP = 32,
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

/* That of the worker on this thread's CPU, or NULL. */
static struct kiln_doorbell *find_neighbour(const kiln_context *context)
{
    if (!context->memory.ring)
        return NULL;
    struct kiln_control *control = &context->memory.ring->control;
    unsigned number = control->workers_by_cpu[(unsigned)sched_getcpu() % KILN_MAX_WORKERS];
    return number - 1 < KILN_MAX_WORKERS ? &control->doorbells[number - 1] : NULL;
}

/* Lets others run, and says whether to spin on. */
static bool spin(const struct kiln_doorbell *neighbour, uint64_t now)
{
    static _Thread_local unsigned shared_spins;
    bool is_shared = neighbour && neighbour->wants_cpu;
    /* Linux looks for an idle CPU only for a thread that wakes. */
    if (is_shared && ++shared_spins % SPINS_PER_SLEEP == 0)
        return false;
    sched_yield();
    return !is_shared || kiln_now_ns() - now > HAND_OVER_NS;
}

static enum kiln_progress await(struct kiln_stream_progress *progress, uint64_t command,
                                uint64_t forgiven, uint64_t patience_ns,
                                const struct kiln_doorbell *neighbour)
{
    /* A spin may keep the daemon off a CPU too, so a thread spins only after a short wait. */
    static _Thread_local uint64_t last_wait_ns;
    uint64_t start = kiln_now_ns();
    bool spins = last_wait_ns < SPIN_NS;
    for (uint64_t waited = 0; waited < patience_ns; waited = kiln_now_ns() - start) {
        uint32_t wakeups = progress->wakeups;
        last_wait_ns = waited;
        spins &= waited < SPIN_NS;
        if (!spins)
            announce(progress, command);
        enum kiln_progress state = kiln_progress_peek(progress, command, forgiven);
        if (state != KILN_PROGRESS_PENDING)
            return state;
        if (spins)
            spins = spin(neighbour, start + waited);
        else
            syscall(SYS_futex, &progress->wakeups, FUTEX_WAIT, wakeups,
                    &(struct timespec){ .tv_nsec = patience_ns - waited }, NULL, 0);
    }
    return KILN_PROGRESS_ASK_DAEMON;
}

enum kiln_progress kiln_progress_await(const kiln_stream *stream, uint64_t command,
                                       uint64_t forgiven, uint64_t patience_ns)
{
    struct kiln_doorbell *neighbour = find_neighbour(stream->context);
    if (neighbour)
        atomic_store_explicit(&neighbour->has_waiter, true, memory_order_relaxed);
    enum kiln_progress state = await(stream->progress, command, forgiven, patience_ns, neighbour);
    if (neighbour)
        atomic_store_explicit(&neighbour->has_waiter, false, memory_order_relaxed);
    return state;
}
