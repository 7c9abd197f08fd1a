/* Each worker is dealt a contiguous range, the same one from launch to launch, so that its cache
 * still holds the data. It takes chunks from the front; a worker with nothing left steals the far
 * half of another's range. Chunks are sized by the clock: long enough that taking one costs
 * nothing, short enough to balance uneven blocks and to give a core back between two of them. */
#include "runtime/exec/shares.h"

#include "runtime/exec/dispatch.h"
#include "runtime/exec/stop.h"
#include "runtime/exec/worker.h"

enum { CHUNK_NS = 40000, CALL_HELP_NS = 20000, MIN_CHUNKS_PER_WORKER = 16 };

/* In lots, so that one word holds both ends. A lot is one item unless there are billions. */
struct span {
    alignas(8) uint32_t begin;
    uint32_t end;
};

static struct {
    alignas(64) _Atomic struct span span;
} shares[KILN_MAX_WORKERS];

static struct {
    uint64_t lot_items;
    uint32_t first_chunk, max_chunk;
    alignas(64) _Atomic uint64_t next_item; /* Unless the job is shared in ranges. */
    _Atomic uint64_t unfinished, busy_ns;
} tally;

/* One worker's part in the job. */
struct shift {
    bool alone, drained;
    uint64_t finished, busy_ns;
};

static void deal_ranges(const struct worker *driver, uint32_t count)
{
    tally.lot_items = job.items / UINT32_MAX + 1;
    uint64_t lots = divide_up(job.items, tally.lot_items);
    tally.max_chunk = divide_up(lots, count == 1 ? 4 : count * MIN_CHUNKS_PER_WORKER);
    double fitting = job.expected_ns ? CHUNK_NS * (double)lots / job.expected_ns : 1;
    tally.first_chunk = MAX(1, MIN(fitting, tally.max_chunk));

    uint32_t members[KILN_MAX_WORKERS], dealt = 0, others = count - 1;
    for (uint32_t i = 0; others && (i = workers_next_leased(i)) < executor.workers; i++)
        if (i != driver->index) {
            members[dealt++] = i;
            others--;
        }
    uint32_t place = dealt++;
    for (; place > 0 && members[place - 1] > driver->index; place--)
        members[place] = members[place - 1];
    members[place] = driver->index;

    for (uint32_t i = 0; i < dealt; i++) {
        struct span span = { lots * i / dealt, lots * (i + 1) / dealt };
        atomic_store_explicit(&shares[members[i]].span, span, memory_order_relaxed);
    }
}

void shares_deal(const struct worker *driver, uint32_t count)
{
    if (job.items == 1 && job.sharing == SHARE_RANGES)
        job.sharing = SHARE_IN_ORDER;
    atomic_store_explicit(&tally.next_item, 0, memory_order_relaxed);
    atomic_store_explicit(&tally.unfinished, job.items, memory_order_relaxed);
    if (job.sharing == SHARE_RANGES)
        deal_ranges(driver, count);
}

static bool take_front(uint32_t index, uint32_t chunk, struct span *ret)
{
    struct span span = shares[index].span, rest;
    do {
        if (span.begin == span.end)
            return false;
        rest = (struct span){ span.begin + MIN(chunk, span.end - span.begin), span.end };
    } while (!atomic_compare_exchange_weak(&shares[index].span, &span, rest));
    *ret = (struct span){ span.begin, rest.begin };
    return true;
}

static bool steal(uint32_t thief)
{
    for (uint32_t step = 1; step < executor.workers; step++) {
        _Atomic struct span *victim = &shares[(thief + step) % executor.workers].span;
        for (struct span span = *victim; span.begin < span.end;) {
            uint32_t middle = span.begin + (span.end - span.begin) / 2;
            if (atomic_compare_exchange_weak(victim, &span,
                                             ((struct span){ span.begin, middle }))) {
                shares[thief].span = (struct span){ middle, span.end };
                return true;
            }
        }
    }
    return false;
}

static bool claim(uint32_t index, uint32_t chunk, uint64_t *ret_first, uint64_t *ret_count)
{
    if (job.sharing != SHARE_RANGES) {
        *ret_first = tally.next_item++;
        *ret_count = 1;
        return *ret_first < job.items;
    }
    struct span span;
    while (!take_front(index, chunk, &span))
        if (!steal(index))
            return false;
    *ret_first = span.begin * tally.lot_items;
    *ret_count = MIN(span.end * tally.lot_items, job.items) - *ret_first;
    return true;
}

static uint32_t resize_chunk(uint32_t chunk, uint64_t took_ns)
{
    if (took_ns < CHUNK_NS / 2)
        return MIN(UINT64_C(2) * chunk, tally.max_chunk);
    if (took_ns > 2 * CHUNK_NS)
        return MAX(1, (uint64_t)chunk * CHUNK_NS / took_ns);
    return chunk;
}

static void work_shift(struct worker *worker, void *data)
{
    struct shift *shift = data;
    uint32_t chunk = tally.first_chunk;
    uint64_t first, count, before = shift->alone ? job.started_ns : now_ns();
    while (worker_is_leased(worker) && !job_is_stopped()) {
        if (!claim(worker->index, chunk, &first, &count)) {
            shift->drained = true;
            return;
        }
        guard_expose(worker);
        job.run(worker, first, count);
        guard_shield(worker);
        shift->finished += count;
        if (job.items == 1)
            return;

        uint64_t after = now_ns();
        chunk = resize_chunk(chunk, after - before);
        shift->busy_ns += after - before;
        before = after;
        if (shift->finished == job.items)
            return;
        if (shift->alone && job.workers > 1 && shift->busy_ns > CALL_HELP_NS) {
            shift->alone = false;
            dispatch_call_helpers(worker);
        }
    }
}

bool shares_work(struct worker *worker, bool alone)
{
    struct shift shift = { .alone = alone };
    guard_run(worker, work_shift, &shift);
    tally.unfinished -= shift.finished;
    if (shift.busy_ns)
        tally.busy_ns += shift.busy_ns;
    return shift.drained || shift.finished == job.items || job_is_stopped();
}

bool shares_are_done(void)
{
    return tally.unfinished == 0;
}

uint64_t shares_close(void)
{
    if (tally.unfinished) {
        tally.unfinished = 0;
        for (uint32_t i = 0; i < executor.workers; i++)
            shares[i].span = (struct span){ 0 };
    }
    return tally.busy_ns ? atomic_exchange(&tally.busy_ns, 0) : 0;
}
