/* No thread is set aside to drive the ring. The lowest leased worker starts when there is nothing
 * running; after that, whoever leaves a job last ends it and begins the next. So a run of small
 * entries stays on one worker, and no worker ever waits for another to notice something. */
#include "runtime/exec/dispatch.h"

#include "runtime/exec/orders.h"
#include "runtime/exec/shares.h"
#include "runtime/exec/stop.h"
#include "runtime/exec/worker.h"

/* The gate is IDLE, or DRIVEN by one worker that owns `job`, or OPEN plus the number of workers in
 * the job. DRAINED turns latecomers away, who could only delay the end. */
enum { IDLE = 0, DRIVEN = 1 << 16, OPEN = 1 << 17, DRAINED = 1 << 18, HEADCOUNT = DRIVEN - 1 };

/* Less work than this is done sooner than a second worker can be of use. */
enum { SMALL_JOB_NS = 10000 };

struct job job;

static struct {
    alignas(64) _Atomic uint32_t state;
} gate;

static uint64_t halted_epochs[KILN_MAX_STREAMS + 1]; /* Plus one, so that zero is none. */

bool dispatch_is_idle(void)
{
    return gate.state == IDLE;
}

static const struct kiln_entry *next_entry(void)
{
    const struct kiln_ring *ring = executor.ring;
    uint64_t sequence = ring->completed + 1;
    if (sequence > ring->submitted)
        return NULL;
    const struct kiln_entry *entry = &ring->entries[sequence % KILN_RING_ENTRIES];
    /* Outside the gate, the slot may be in use again by now; the answer is then only a hint. */
    return __atomic_load_n(&entry->orders, __ATOMIC_RELAXED) <= orders_obeyed() ? entry : NULL;
}

static void complete(bool success)
{
    static uint64_t notified_at;
    struct kiln_ring *ring = executor.ring;
    uint32_t stream = job.entry->stream;
    uint64_t command = job.entry->command;
    if (!success)
        halted_epochs[stream] = job.entry->epoch + 1;

    ring->ended_ns[job.sequence % KILN_RING_ENTRIES] = job.items ? now_ns() : job.started_ns;
    /* Once the entry has completed, the daemon may give its slot and its stream's id to others. */
    struct kiln_stream_progress *progress = &executor.progress->streams[stream];
    if (success)
        atomic_store_explicit(&progress->executed, command, memory_order_release);
    ring->completed = job.sequence;
    if (success)
        wake_client(progress, command);

    uint64_t notify_at = ring->notify_at;
    if (notify_at <= job.sequence && notify_at != notified_at) {
        notified_at = notify_at;
        notify_daemon();
    }
}

static void end_job(void)
{
    uint64_t busy_ns = shares_close();
    if (job.variant)
        launch_end(busy_ns);
    complete(!stop_report());
}

void dispatch_call_helpers(struct worker *worker)
{
    gate.state = OPEN + 1;
    /* A seat must be filled even if the worker that was called for it loses its lease. */
    uint32_t wanted = job.sharing == SHARE_SEATS ? executor.workers : job.workers - 1;
    for (uint32_t i = 0; wanted && (i = workers_next_leased(i)) < executor.workers; i++)
        if (i != worker->index) {
            worker_ring(i);
            wanted--;
        }
}

static void plan_job(void)
{
    struct kiln_failure failure;
    if (job.entry->kind == KILN_ENTRY_LAUNCH) {
        if (launch_plan(&failure))
            stop_job(&(struct fault){ .failure = failure });
    } else if (job.entry->kind != KILN_ENTRY_MARK) {
        transfer_plan();
    }
    job.workers = MIN(job.workers, job.items);
}

/* False if the entry has already ended, having nothing to run. */
static bool begin_job(struct worker *worker, const struct kiln_entry *entry)
{
    struct kiln_ring *ring = executor.ring;
    job = (struct job){
        .sequence = ring->completed + 1,
        .entry = entry,
        .payload = ring->payload + entry->payload_offset,
        .started_ns = now_ns(),
    };
    ring->started_ns[job.sequence % KILN_RING_ENTRIES] = job.started_ns;
    if (halted_epochs[entry->stream] == entry->epoch + 1) {
        complete(false);
        return false;
    }

    executor_follow_memory();
    stop_watch_job();
    plan_job();
    if (job.items == 0 || job_is_stopped()) {
        end_job();
        return false;
    }

    /* Help is otherwise called between two items, and one that polls may never end without it. */
    bool small = job.sharing == SHARE_RANGES && job.expected_ns && job.expected_ns < SMALL_JOB_NS;
    bool alone = job.workers == 1 || small;
    shares_deal(worker, alone ? 1 : job.workers);
    if (!alone)
        dispatch_call_helpers(worker);
    return true;
}

static bool join(void)
{
    uint32_t state = gate.state;
    while ((state & (OPEN | DRAINED)) == OPEN)
        if (atomic_compare_exchange_weak(&gate.state, &state, state + 1))
            return true;
    return false;
}

/* True for the last to leave, who then drives. */
static bool leave(bool drained)
{
    uint32_t state = gate.state, next;
    if (state == DRIVEN)
        return true;
    do {
        next = ((state - 1) & ~DRAINED) | (drained ? DRAINED : 0);
        if ((next & HEADCOUNT) == 0)
            next = DRIVEN;
    } while (!atomic_compare_exchange_weak(&gate.state, &state, next));
    return next == DRIVEN;
}

/* True if this worker ended the job, and still drives. */
static bool take_part(struct worker *worker)
{
    if (!leave(shares_work(worker, gate.state == DRIVEN)))
        return false;
    if (shares_are_done() || job_is_stopped()) {
        end_job();
        return true;
    }
    /* Items were left by workers that lost their leases. */
    gate.state = OPEN;
    for (uint32_t i = 0; (i = workers_next_leased(i)) < executor.workers; i++)
        worker_ring(i);
    return false;
}

static void drive(struct worker *worker)
{
    for (const struct kiln_entry *entry; worker_is_leased(worker) && (entry = next_entry());)
        if (begin_job(worker, entry) && !take_part(worker))
            return;
    gate.state = IDLE;
    /* The first worker may have been rung for a new entry, and found the gate taken. */
    if (next_entry())
        workers_ring_first();
}

bool dispatch(struct worker *worker)
{
    if (join()) {
        if (take_part(worker))
            drive(worker);
        return true;
    }
    uint32_t idle = IDLE;
    if (gate.state != IDLE || workers_next_leased(0) != worker->index || !next_entry() ||
        !atomic_compare_exchange_strong(&gate.state, &idle, DRIVEN))
        return false;
    drive(worker);
    return true;
}
