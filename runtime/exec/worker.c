#include "runtime/exec/worker.h"

#include "proto/cleanup.h"
#include "runtime/exec/courtesy.h"
#include "runtime/exec/dispatch.h"
#include "runtime/exec/stop.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    /* Longer than a client needs to see one launch end and send the next. */
    SPIN_NS = 100000,
    KEEP_MEMORY_SECONDS = 1,
    THREAD_STACK_BYTES = 1 << 20,
    STARTER = KILN_MAX_WORKERS,
};

_Thread_local struct worker *this_worker;

static struct worker workers[KILN_MAX_WORKERS];
static _Atomic uint32_t awake_count;

static _Atomic uint32_t *doorbell(uint32_t index)
{
    return &executor.ring->doorbells[index].rings;
}

static void set_member(struct kiln_worker_set *set, uint32_t index, bool member)
{
    uint64_t bit = UINT64_C(1) << index % 64;
    if (member)
        set->words[index / 64] |= bit;
    else
        set->words[index / 64] &= ~bit;
}

uint32_t workers_next_leased(uint32_t from)
{
    for (; from < executor.workers; from = (from | 63) + 1) {
        uint64_t rest = executor.ring->leased.words[from / 64] >> from % 64;
        if (rest)
            return MIN(from + __builtin_ctzll(rest), executor.workers);
    }
    return executor.workers;
}

void worker_ring(uint32_t index)
{
    ++*doorbell(index);
    if (!worker_set_has(&executor.ring->awake, index))
        futex_wake(doorbell(index));
}

void workers_ring_first(void)
{
    uint32_t first = workers_next_leased(0);
    if (first < executor.workers)
        worker_ring(first);
}

void workers_interrupt(void)
{
    for (uint32_t i = 0; i < executor.workers; i++)
        if (workers[i].exists && &workers[i] != this_worker) {
            pthread_kill(workers[i].thread, KILN_SIGNAL_PARK);
            worker_ring(i);
        }
}

static void mark_awake(const struct worker *worker)
{
    set_member(&executor.ring->awake, worker->index, true);
    awake_count++;
}

/* `rings` is the doorbell from before the worker last looked for a reason to stay awake. */
static bool doze(const struct worker *worker, uint32_t rings, const struct timespec *timeout)
{
    set_member(&executor.ring->awake, worker->index, false);
    if (--awake_count == 0 || !worker_is_leased(worker))
        notify_daemon();
    courtesy_suspend();
    bool rung = futex_wait(doorbell(worker->index), rings, timeout);
    courtesy_resume();
    mark_awake(worker);
    return rung;
}

void worker_park(struct worker *worker)
{
    set_member(&executor.ring->holding, worker->index, true);
    for (;;) {
        uint32_t rings = *doorbell(worker->index);
        if (worker_is_leased(worker) || job_is_stopped())
            break;
        doze(worker, rings, NULL);
    }
    set_member(&executor.ring->holding, worker->index, false);
}

bool worker_reserve_blocks(struct worker *worker, size_t shared_bytes, size_t scratch_bytes)
{
    return region_reserve(&worker->shared, shared_bytes + 2 * KILN_ABI_MARGIN_BYTES) &&
           region_reserve(&worker->scratch, scratch_bytes + 2 * KILN_ABI_MARGIN_BYTES);
}

static void release_memory(struct worker *worker)
{
    stacks_release(&worker->main_stack);
    stacks_release(&worker->fiber_stacks);
    region_release(&worker->shared);
    region_release(&worker->scratch);
    region_release(&worker->records);
    check_memory_release(KILN_STEAL(worker->check_memory));
    kiln_bytes_done(&worker->text);
}

static void rest(struct worker *worker, uint32_t rings)
{
    const struct timespec keep = { .tv_sec = KEEP_MEMORY_SECONDS };
    bool has_memory = worker->main_stack.region.data;
    /* While a job runs, the others in a gang may still read this worker's records. */
    if (!doze(worker, rings, has_memory ? &keep : NULL) && dispatch_is_idle())
        release_memory(worker);
}

static void await_pinning(const struct worker *worker)
{
    Kiln__WorkerStarted started = KILN__WORKER_STARTED__INIT;
    started.worker = worker->index;
    started.thread_id = gettid();
    Kiln__Report report = KILN__REPORT__INIT;
    report.kind_case = KILN__REPORT__KIND_WORKER_STARTED;
    report.worker_started = &started;
    send_report(&report);

    for (;;) {
        uint32_t rings = *doorbell(worker->index);
        if (worker_set_has(&executor.ring->pinned, worker->index))
            return;
        futex_wait(doorbell(worker->index), rings, NULL);
    }
}

static void *work(void *data)
{
    struct worker *worker = this_worker = data;
    (void)prctl(PR_SET_NAME, "kiln-worker");
    guard_enrol(worker);
    courtesy_enrol();
    worker->thread = pthread_self();
    worker->exists = true;
    await_pinning(worker);
    mark_awake(worker);

    uint64_t spin_until = 0;
    for (;;) {
        uint32_t rings = *doorbell(worker->index);
        bool leased = worker_is_leased(worker);
        if (leased && dispatch(worker))
            spin_until = now_ns() + SPIN_NS;
        else if (leased && now_ns() < spin_until)
            sched_yield();
        else
            rest(worker, rings);
    }
    return NULL;
}

static void start_thread(void *(*function)(void *), void *data)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    if ((errno = pthread_create(&thread, &attributes, function, data)))
        die("cannot start a thread: %m");
    pthread_attr_destroy(&attributes);
}

static void *start_leased_workers(void *data)
{
    (void)data;
    bool started[KILN_MAX_WORKERS] = { 0 };
    for (;;) {
        uint32_t rings = *doorbell(STARTER);
        for (uint32_t i = 0; (i = workers_next_leased(i)) < executor.workers; i++)
            if (!started[i]) {
                started[i] = true;
                workers[i].index = i;
                start_thread(work, &workers[i]);
            }
        futex_wait(doorbell(STARTER), rings, NULL);
    }
    return NULL;
}

void workers_start(void)
{
    start_thread(start_leased_workers, NULL);
}
