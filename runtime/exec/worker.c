#include "runtime/exec/worker.h"

#include "runtime/exec/breaks.h"

struct worker workers[KILN_MAX_WORKERS];

static _Atomic uint32_t awake_count;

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
    for (; from < executor.pool.workers; from = (from | 63) + 1) {
        uint64_t rest = executor.control->leased.words[from / 64] >> from % 64;
        if (rest)
            return MIN(from + __builtin_ctzll(rest), executor.pool.workers);
    }
    return executor.pool.workers;
}

void workers_wake_for_work(void)
{
    wake_for_work(executor.control, executor.pool.workers);
}

void workers_interrupt(void)
{
    for (uint32_t i = 0; i < executor.pool.workers; i++)
        if (workers[i].exists && !pthread_equal(workers[i].thread, pthread_self())) {
            pthread_kill(workers[i].thread, KILN_SIGNAL_PARK);
            wake_worker(executor.control, i);
        }
}

void worker_engage(struct worker *worker, bool engaged)
{
    if (worker->is_engaged != engaged)
        set_member(&executor.control->engaged, worker->index, worker->is_engaged = engaged);
}

void worker_mark_awake(struct worker *worker)
{
    set_member(&executor.control->awake, worker->index, true);
    executor.control->doorbells[worker->index].wants_cpu = true;
    awake_count++;
    worker->woke_ns = now_ns();
    worker->has_told = false;
}

bool worker_doze(struct worker *worker, uint32_t rings, bool (*has_work)(struct worker *worker),
                 const struct timespec *timeout)
{
    set_member(&executor.control->awake, worker->index, false);
    bool was_last = --awake_count == 0, rung = true;
    if (!has_work || !has_work(worker)) {
        if (!has_work || worker->paused)
            set_member(&executor.control->holding, worker->index, true);
        worker_engage(worker, false);
        if (was_last || !worker_is_leased(worker))
            notify_daemon();
        breaks_suspend();
        executor.control->doorbells[worker->index].wants_cpu = false;
        rung = futex_wait(doorbell(worker->index), rings, timeout);
        breaks_resume();
        worker_engage(worker, !has_work);
        if (has_work)
            set_member(&executor.control->holding, worker->index, false);
    }
    worker_mark_awake(worker);
    return rung;
}

void worker_park(struct worker *worker, const struct job *job)
{
    for (;;) {
        uint32_t rings = *doorbell(worker->index);
        if (worker_is_leased(worker) || job_is_stopped(job))
            break;
        worker_doze(worker, rings, NULL, NULL);
    }
    set_member(&executor.control->holding, worker->index, false);
}

void unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}
