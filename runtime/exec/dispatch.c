#include "runtime/exec/dispatch.h"

#include "proto/cleanup.h"
#include "runtime/exec/check/check.h"
#include "runtime/exec/gate.h"
#include "runtime/exec/launch.h"
#include "runtime/exec/shares.h"
#include "runtime/exec/stall.h"
#include "runtime/exec/stop.h"
#include "runtime/exec/transfer.h"
#include "runtime/exec/turns.h"

#include <utlist.h>

enum {
    /* Less work than this is done sooner than a second worker can be of use. */
    SMALL_JOB_NS = 10000,
    /* Direct launches that take less than this are not worth waking the daemon for its accounts. */
    UNACCOUNTED_NS = 1000000,
};

bool dispatch_is_idle(void)
{
    FOR_EACH_OPEN_JOB (job)
        if (job->gate != GATE_IDLE)
            return false;
    return true;
}

bool dispatch_has_work(struct worker *worker)
{
    struct turn turn = turns_choose(worker);
    return turn.paused || turn.job;
}

static void complete(struct job *job, bool success, uint64_t ended_ns)
{
    struct kiln_queue *queue = queue_of(job);
    struct kiln_stream_progress *progress = &executor.ring->progress.streams[job->entry.stream];
    queue->times[kiln_slot_of(job->sequence)].ended_ns = ended_ns;
    atomic_store_explicit(&job->served_ns, ended_ns, memory_order_relaxed);
    /* Once the entry has completed, the daemon may give its slot and its stream's id to others. */
    if (success) {
        atomic_store_explicit(&progress->executed, job->entry.command, memory_order_release);
        atomic_store_explicit(&queue->succeeded, job->sequence, memory_order_release);
    } else {
        job->halted_epoch = job->entry.epoch;
    }
    queue->completed = job->sequence;
    if (success)
        wake_client(progress, job->entry.command);

    uint64_t notify_at = queue->notify_at;
    if (notify_at <= job->sequence && notify_at != job->notified_at) {
        job->notified_at = notify_at;
        notify_daemon();
    }
}

static void release_claim(claim *held)
{
    if (!held)
        return;
    *held = NULL;
    workers_wake_for_work();
}

static bool take_claim(claim *wanted, struct job *job)
{
    return !wanted || atomic_compare_exchange_strong(wanted, &(struct job *){ NULL }, job);
}

static void end_job(struct worker *worker, struct job *job)
{
    uint64_t busy_ns = shares_close(job);
    uint64_t now = job->plan.items ? now_ns() : job->started_ns;
    if (job->variant)
        launch_end(job, busy_ns, now - job->started_ns);
    release_claim(KILN_STEAL(job->held_claim));
    worker_engage(worker, worker->paused);
    complete(job, !stop_report(job), now);
}

static uint32_t count_leased(void)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < divide_up(executor.pool.workers, 64); i++)
        count += __builtin_popcountll(executor.control->leased.words[i]);
    return count;
}

/* The daemon lends cores for the work that it knows of. */
static void tell_of_direct_work(struct worker *worker, const struct job *job, bool is_small)
{
    bool is_due = !worker->has_told && job->started_ns + (uint64_t)job->plan.expected_ns >
                                           worker->woke_ns + UNACCOUNTED_NS;
    if (!is_due && (is_small || job->plan.workers <= count_leased()))
        return;
    worker->has_told = true;
    notify_daemon();
}

static void load_entry(struct job *job)
{
    struct kiln_queue *queue = queue_of(job);
    job->sequence = queue->completed + 1;
    job->entry = queue->slots[kiln_slot_of(job->sequence)].entry;
    /* The client must not lead the executor anywhere else. */
    if (job_is_direct(job)) {
        job->entry.stream = job_index(job) + 1;
        job->entry.kind = KILN_ENTRY_LAUNCH;
    }
    job->payload = queue->payload + job->entry.payload_offset % KILN_QUEUE_PAYLOAD_BYTES;
    job->variant = NULL;
    job->plan = (struct plan){ 0 };
    job->started_ns = now_ns();
    queue->times[kiln_slot_of(job->sequence)].started_ns = job->started_ns;
}

static void plan_job(struct job *job)
{
    if (job->entry.kind == KILN_ENTRY_LAUNCH)
        launch_plan(job);
    else if (job->entry.kind != KILN_ENTRY_MARK)
        transfer_plan(job);
    job->plan.workers = MIN(job->plan.workers, job->plan.items);
}

static void open_job(struct worker *worker, struct job *job)
{
    /* Help is otherwise called between two items, and one that polls may never end without it. */
    const struct plan *plan = &job->plan;
    bool is_small =
        plan->sharing == SHARE_RANGES && plan->expected_ns > 0 && plan->expected_ns < SMALL_JOB_NS;
    bool is_alone = plan->workers == 1 || is_small;
    if (job_is_direct(job))
        tell_of_direct_work(worker, job, is_small);
    shares_deal(job, worker, is_alone ? 1 : plan->workers);
    if (!is_alone || job_polls(job))
        turns_call_helpers(job, worker);
    turns_settle(worker, job, !is_small);
}

enum beginning { BEGUN, ENDED, PUT_OFF };

static enum beginning begin_job(struct worker *worker, struct job *job)
{
    load_entry(job);
    if (job->halted_epoch == job->entry.epoch) {
        complete(job, false, job->started_ns);
        return ENDED;
    }
    struct fault fault;
    bool is_refused = job->entry.kind == KILN_ENTRY_LAUNCH && launch_find(job, &fault.failure);
    claim *wanted = job->variant && !is_refused ? launch_claim(job) : NULL;
    bool is_aborted = job->stop.abort_until >= job->sequence;
    if (!is_aborted && !take_claim(wanted, job)) {
        job->awaited_claim = wanted;
        return PUT_OFF;
    }
    if (job->awaited_claim)
        job->awaited_claim = NULL;
    job->held_claim = is_aborted ? NULL : wanted;

    atomic_store_explicit(&queue_of(job)->started, job->sequence, memory_order_release);
    executor_follow_memory();
    stop_watch_job(job);
    if (is_refused)
        stop_job(job, &(struct fault){ fault.failure });
    if (!job_is_stopped(job))
        plan_job(job);
    if (job->plan.items == 0 || job_is_stopped(job)) {
        end_job(worker, job);
        return ENDED;
    }
    open_job(worker, job);
    return BEGUN;
}

/* True if this worker ended the job, and still drives. */
static bool leave_job(struct worker *worker, struct job *job, bool is_drained)
{
    if (!gate_leave(job, is_drained))
        return false;
    if (shares_are_done(job) || job_is_stopped(job)) {
        end_job(worker, job);
        return true;
    }
    /* Items were left by workers that lost their leases, or went to other jobs. */
    job->gate = GATE_OPEN;
    workers_wake_for_work();
    return false;
}

static void keep_paused(struct runner *runner)
{
    struct worker *worker = runner->worker;
    LL_APPEND(worker->paused, runner);
    worker->polled_ns = runner->paused_ns;
    stall_note_pause(runner, gate_runners(runner->job->gate), turns_has_company(runner->job));
}

/* For a runner that holds the job's claim to run. Returns as leave_job() does. */
static bool run(struct runner *runner)
{
    struct worker *worker = runner->worker;
    struct job *job = runner->job;
    if (job->checker)
        check_resume(job);
    bool has_ended = runner->inside ? runner_resume(runner) : shares_begin_shift(runner);
    if (job->checker)
        check_pause(job);
    release_claim(job->claim_to_run);
    if (!has_ended) {
        keep_paused(runner);
        return false;
    }
    bool is_drained = shares_end_shift(runner);
    if (runner->added)
        stall_end_clusters(job, runner->added);
    runner_give_back(runner);
    return leave_job(worker, job, is_drained);
}

static bool take_part(struct worker *worker, struct job *job, uint64_t added)
{
    if (!take_claim(job->claim_to_run, job))
        return leave_job(worker, job, false);
    struct runner *runner = runner_take(worker, job);
    runner->added = added;
    return run(runner);
}

static bool join(struct worker *worker, struct job *job)
{
    if (!gate_join(job))
        return false;
    turns_settle(worker, job, true);
    if (!worker_has_paused_in(worker, job))
        return take_part(worker, job, 0);
    uint64_t added = stall_add_clusters(job);
    return added ? take_part(worker, job, added) : leave_job(worker, job, false);
}

static bool resume(struct worker *worker, struct runner *runner)
{
    if (!take_claim(runner->job->claim_to_run, runner->job))
        return false;
    LL_DELETE(worker->paused, runner);
    turns_settle(worker, runner->job, true);
    return run(runner);
}

/* `goes_on` says that the worker has had a turn at this queue already. */
static void drive(struct worker *worker, struct job *job, bool goes_on)
{
    for (; worker_is_leased(worker) && turns_has_entry(job); goes_on = true) {
        if (goes_on && turns_is_over(worker, job, job->served_ns))
            break;
        enum beginning beginning = begin_job(worker, job);
        if (!goes_on)
            worker->turn_ns = job->started_ns;
        if (beginning == PUT_OFF)
            break;
        if (beginning == BEGUN && !take_part(worker, job, 0))
            return;
    }
    job->gate = GATE_IDLE;
    /* Another may have been woken for the next entry, and found the gate taken. */
    if (!worker_is_leased(worker) && turns_has_entry(job))
        workers_wake_for_work();
}

bool dispatch(struct worker *worker)
{
    struct turn turn = turns_choose(worker);
    struct job *job = turn.paused ? turn.paused->job : turn.job;
    if (!job) {
        worker_engage(worker, false);
        return false;
    }
    if (!turn.paused && job->gate == GATE_IDLE && gate_drive(job)) {
        drive(worker, job, false);
        return true;
    }
    worker->turn_ns = now_ns();
    if (turn.paused ? resume(worker, turn.paused) : join(worker, job))
        drive(worker, job, true);
    return true;
}
