/* A job that is being stopped goes first, then a gang that lacks a member, then the stream with the
 * highest priority. Among equals the workers spread out, and take turns if they are too few.
 *
 * A runner that only polls may be waiting for any of these, so it stands behind them all. It still
 * gets a short turn now and then, to see whether its wait is over. */
#include "runtime/exec/turns.h"

#include "runtime/exec/gate.h"

enum {
    /* Long against the cost of filling the caches again. */
    SLICE_NS = 500000,
    POLL_AGAIN_NS = 200000,
};

enum urgency { URGENCY_NONE, URGENCY_GANG, URGENCY_STOP };

bool turns_has_entry(const struct job *job)
{
    const struct kiln_queue *queue = queue_of(job);
    uint64_t sequence = queue->completed + 1;
    if (sequence > queue->submitted)
        return false;
    /* Outside the gate, the slot may be in use again by now; the answer is then only a hint. */
    const uint64_t *orders = &queue->slots[kiln_slot_of(sequence)].entry.orders;
    return job_is_direct(job) || __atomic_load_n(orders, __ATOMIC_RELAXED) <= executor.obeyed;
}

static bool is_taken(claim *wanted)
{
    return wanted && *wanted;
}

static bool wants_worker(const struct job *job, const struct worker *worker)
{
    uint32_t state = job->gate;
    if (state == GATE_IDLE)
        return turns_has_entry(job) &&
               (!is_taken(job->awaited_claim) || job->stop.abort_until > queue_of(job)->completed);
    if (!gate_admits(state) || is_taken(job->claim_to_run))
        return false;
    uint64_t items = job->items_in_order;
    return (items == 0 || job->backlog.next_item < items) &&
           (job->stall.may_add || !worker_has_paused_in(worker, job));
}

static enum urgency urgency_of(const struct job *job)
{
    uint64_t completed = queue_of(job)->completed;
    if (job->stop.sequence > completed || job->stop.abort_until > completed)
        return URGENCY_STOP;
    return job->is_gang && job->gate != GATE_IDLE ? URGENCY_GANG : URGENCY_NONE;
}

static bool precedes(const struct job *a, const struct job *b)
{
    if (urgency_of(a) != urgency_of(b))
        return urgency_of(a) > urgency_of(b);
    if (queue_of(a)->priority != queue_of(b)->priority)
        return queue_of(a)->priority > queue_of(b)->priority;
    uint32_t a_runners = gate_runners(a->gate), b_runners = gate_runners(b->gate);
    return a_runners != b_runners ? a_runners < b_runners : a->served_ns < b->served_ns;
}

/* `own` may be NULL. */
static struct job *best_besides(const struct worker *worker, const struct job *own)
{
    struct job *best = NULL;
    FOR_EACH_OPEN_JOB (job)
        if (job != own && wants_worker(job, worker) && (!best || precedes(job, best)))
            best = job;
    return best;
}

/* One whose job has been stopped, or else the one that has been paused longest. */
static struct runner *first_resumable(const struct worker *worker)
{
    struct runner *first = NULL;
    for (struct runner *runner = worker->paused; runner; runner = runner->next) {
        if (is_taken(runner->job->claim_to_run))
            continue;
        if (job_is_stopped(runner->job))
            return runner;
        first = first ?: runner;
    }
    return first;
}

struct turn turns_choose(const struct worker *worker)
{
    struct runner *paused = first_resumable(worker);
    if (paused && job_is_stopped(paused->job))
        return (struct turn){ paused };
    if (!worker_is_leased(worker))
        return (struct turn){ 0 };
    struct job *job = best_besides(worker, NULL);
    if (paused && (!job || (!urgency_of(job) && now_ns() >= worker->polled_ns + POLL_AGAIN_NS)))
        return (struct turn){ paused };
    return (struct turn){ .job = job };
}

bool turns_is_over(const struct worker *worker, const struct job *job, uint64_t now)
{
    if (worker->paused && now >= worker->polled_ns + POLL_AGAIN_NS)
        return true;
    const struct job *rival = best_besides(worker, job);
    if (!rival || urgency_of(rival))
        return rival;
    if (queue_of(rival)->priority != queue_of(job)->priority)
        return queue_of(rival)->priority > queue_of(job)->priority;
    uint32_t theirs = gate_runners(rival->gate);
    return theirs + 1 < gate_runners(job->gate) ||
           (theirs == 0 && now >= worker->turn_ns + SLICE_NS);
}

void turns_settle(struct worker *worker, const struct job *job, bool is_long)
{
    worker_engage(worker, is_long || worker->paused || best_besides(worker, job));
    /* Whoever posted before that took this worker for one that would look. */
    if (worker->is_engaged && best_besides(worker, job))
        workers_wake_for_work();
}

void turns_call_helpers(struct job *job, const struct worker *driver)
{
    job->gate = GATE_OPEN + 1;
    /* A seat must be filled even if the worker that was called for it loses its lease. */
    uint32_t pool = executor.pool.workers;
    uint32_t wanted = job->plan.sharing == SHARE_SEATS ? pool : job->plan.workers - 1;
    for (uint32_t i = 0; wanted && (i = workers_next_leased(i)) < pool; i++)
        if (i != driver->index && !kiln_set_has(&executor.control->engaged, i)) {
            wake_worker(executor.control, i);
            wanted--;
        }
}

bool turns_has_company(const struct job *job)
{
    FOR_EACH_OPEN_JOB (other)
        if (other != job && queue_of(other)->submitted > queue_of(other)->completed &&
            !other->stall.has_spoken)
            return true;
    return false;
}
