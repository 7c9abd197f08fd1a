/* Decides how a launch runs, and runs those that need no fibers. */
#include "runtime/exec/check/check.h"
#include "runtime/exec/geometry.h"
#include "runtime/exec/print.h"
#include "runtime/exec/services.h"
#include "runtime/exec/team.h"
#include "runtime/exec/worker.h"

static bool equip_direct(struct worker *worker)
{
    return worker_reserve_blocks(worker, job.entry->launch.shared_bytes,
                                 job.variant->scratch_bytes);
}

static void call_units(struct kiln_unit *unit)
{
    kiln_entry_function *entry = job.enter;
    const uint32_t *size = unit->block->size;
    unit->rank = 0;
    for (unit->id[2] = 0; unit->id[2] < size[2]; unit->id[2]++)
        for (unit->id[1] = 0; unit->id[1] < size[1]; unit->id[1]++)
            for (unit->id[0] = 0; unit->id[0] < size[0]; unit->id[0]++, unit->rank++)
                entry(unit, 1);
}

/* An item is a block. The simd engine takes all the blocks of one size in a row at once. */
static void run_direct(struct worker *worker, uint64_t first, uint64_t count)
{
    const struct kiln_grid *grid = &job.grid;
    struct kiln_block block = { grid, past_margin(&worker->shared), past_margin(&worker->scratch) };
    struct kiln_unit unit = { &block };
    uint32_t full_blocks = grid->global_size[0] / grid->block_size[0], id[3];
    unflatten(first, grid->blocks, id);
    worker->unit = &unit;
    while (count > 0) {
        place_block(&block, id);
        uint32_t run = 1;
        if (job.variant->simd) {
            if (id[0] < full_blocks)
                run = MIN(count, full_blocks - id[0]);
            job.variant->entry(&unit, run);
        } else {
            call_units(&unit);
        }
        count -= run;
        id[0] += run - 1;
        advance(id, grid->blocks);
    }
    worker->unit = NULL;
}

static bool needs_team(void)
{
    const struct variant *variant = job.variant;
    if (job.entry->launch.placement != KILN_PLACE_FREELY ||
        variant->widest_barrier >= KILN__LEVEL__LEVEL_CLUSTER)
        return true;
    return !variant->simd && (volume(job.grid.block_size) > 1 || variant->check) &&
           (variant->polls || variant->widest_barrier != KILN__LEVEL__LEVEL_NONE);
}

static double units_in_grid(void)
{
    const uint64_t *size = job.grid.global_size;
    return (double)(size[0] * size[1] * size[2]);
}

static void fill_grid(struct kiln_grid *grid, const struct kiln_launch_entry *launch)
{
    grid->arguments = job.payload;
    grid->globals = (void *)launch->globals;
    grid->dimensions = launch->dimensions;
    grid->dynamic_shared_bytes = launch->dynamic_shared_bytes;
    grid->memory = executor.memory;
    grid->memory_bytes = executor.memory_bytes;
    grid->shared_bytes = launch->shared_bytes;
    for (int d = 0; d < 3; d++) {
        grid->global_size[d] = launch->global_size[d];
        grid->global_offset[d] = launch->global_offset[d];
        grid->blocks[d] = launch->blocks[d];
        grid->block_size[d] = launch->block_size[d];
        grid->cluster_size[d] = launch->cluster_size[d];
    }
}

int launch_plan(struct kiln_failure *failure)
{
    const struct kiln_launch_entry *launch = &job.entry->launch;
    job.variant = variant_find(launch->variant);
    if (job.variant->refusal.code) {
        *failure = job.variant->refusal;
        return failure->code;
    }

    fill_grid(&job.grid, launch);
    job.workers = job.variant->check ? 1 : MAX(launch->workers, 1);
    job.expected_ns = job.variant->unit_ns * units_in_grid();
    job.sharing = job.variant->polls ? SHARE_IN_ORDER : SHARE_RANGES;
    job.enter = job.variant->entry;
    if (needs_team()) {
        job.grid.services = &team_services;
        team_plan();
    } else {
        job.grid.services = &lone_services;
        job.items = volume(launch->blocks);
        job.equip = equip_direct;
        job.run = run_direct;
    }
    if (job.variant->check)
        check_plan();
    return 0;
}

void launch_end(uint64_t busy_ns)
{
    print_end();
    if (job.variant->check)
        check_end();
    /* Slow to fall: taking a long launch for a short one costs more than the reverse. */
    if (busy_ns)
        job.variant->unit_ns = MAX((double)busy_ns / units_in_grid(), job.variant->unit_ns * 0.75);
}
