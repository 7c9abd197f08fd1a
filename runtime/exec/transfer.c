/* Copies, fills and writes. An item is a piece of one row. */
#include "runtime/exec/transfer.h"

#include "runtime/exec/runner.h"

enum { PIECE_BYTES = 64 << 10, BYTES_PER_NS = 8, PATTERN_RUN_BYTES = 4096 };

static uint64_t pieces_per_row(const struct kiln_transfer_entry *shape)
{
    return divide_up(shape->row_bytes, PIECE_BYTES);
}

static uint8_t *to_row(const struct kiln_transfer_entry *shape, uint64_t row)
{
    return (uint8_t *)shape->to + row % shape->rows * shape->to_row_pitch +
           row / shape->rows * shape->to_slice_pitch;
}

static const uint8_t *from_row(const struct kiln_transfer_entry *shape, uint64_t row)
{
    return (const uint8_t *)shape->from + row % shape->rows * shape->from_row_pitch +
           row / shape->rows * shape->from_slice_pitch;
}

/* `offset` says how far into its row `to` is. */
static void fill(const struct job *job, uint8_t *to, uint64_t offset, size_t count)
{
    const uint8_t *pattern = job->payload;
    size_t period = job->entry.payload_bytes;
    if (memcmp(pattern, pattern + 1, period - 1) == 0) {
        memset(to, pattern[0], count);
        return;
    }
    size_t done = MIN(period, count);
    for (size_t i = 0; i < done; i++)
        to[i] = pattern[(offset + i) % period];
    /* The run that is repeated doubles, but only while it is sure to stay in the cache. */
    for (size_t run = period; done < count; run = run < PATTERN_RUN_BYTES ? done : run) {
        size_t step = MIN(run, count - done);
        memcpy(to + done, to, step);
        done += step;
    }
}

static void run_pieces(struct runner *runner, uint64_t first, uint64_t count)
{
    const struct job *job = runner->job;
    const struct kiln_transfer_entry *shape = &job->entry.transfer;
    while (count > 0) {
        uint64_t row = first / pieces_per_row(shape), piece = first % pieces_per_row(shape);
        uint64_t pieces = MIN(count, pieces_per_row(shape) - piece), offset = piece * PIECE_BYTES;
        size_t bytes = MIN(pieces * PIECE_BYTES, shape->row_bytes - offset);
        if (job->entry.kind == KILN_ENTRY_FILL)
            fill(job, to_row(shape, row) + offset, offset, bytes);
        else
            memmove(to_row(shape, row) + offset, from_row(shape, row) + offset, bytes);
        first += pieces;
        count -= pieces;
    }
}

static bool equip_for_bounce(struct runner *runner)
{
    const struct kiln_transfer_entry *shape = &runner->job->entry.transfer;
    return area_reserve(&runner->scratch, shape->row_bytes * shape->rows * shape->slices);
}

/* With different pitches, no order of the rows is safe for every overlap. */
static void run_bounce(struct runner *runner, uint64_t first, uint64_t count)
{
    (void)first;
    (void)count;
    const struct kiln_transfer_entry *shape = &runner->job->entry.transfer;
    uint64_t rows = shape->rows * shape->slices;
    for (uint64_t row = 0; row < rows; row++)
        memcpy(runner->scratch.data + row * shape->row_bytes, from_row(shape, row),
               shape->row_bytes);
    for (uint64_t row = 0; row < rows; row++)
        memcpy(to_row(shape, row), runner->scratch.data + row * shape->row_bytes, shape->row_bytes);
}

static void run_whole(struct runner *runner, uint64_t first, uint64_t count)
{
    (void)first;
    (void)count;
    const struct kiln_transfer_entry *shape = &runner->job->entry.transfer;
    run_pieces(runner, 0, pieces_per_row(shape));
}

static bool overlaps(const struct job *job)
{
    const struct kiln_transfer_entry *shape = &job->entry.transfer;
    uint64_t last = shape->rows * shape->slices - 1;
    return job->entry.kind == KILN_ENTRY_COPY &&
           to_row(shape, 0) < from_row(shape, last) + shape->row_bytes &&
           from_row(shape, 0) < to_row(shape, last) + shape->row_bytes;
}

void transfer_plan(struct job *job)
{
    struct kiln_transfer_entry *shape = &job->entry.transfer;
    if (job->entry.kind == KILN_ENTRY_WRITE)
        *shape = (struct kiln_transfer_entry){ .to = shape->to,
                                               .from = (uintptr_t)job->payload,
                                               .row_bytes = job->entry.payload_bytes,
                                               .rows = 1,
                                               .slices = 1 };
    uint64_t rows = shape->rows * shape->slices;
    job->plan.items = rows * pieces_per_row(shape);
    job->plan.workers = executor.pool.workers;
    job->plan.expected_ns = (double)rows * (double)shape->row_bytes / BYTES_PER_NS;
    job->plan.run = run_pieces;
    if (job->plan.items > 1 && overlaps(job)) {
        job->plan.items = 1;
        job->plan.run = rows == 1 ? run_whole : run_bounce;
        job->plan.equip = rows == 1 ? NULL : equip_for_bounce;
    }
}
