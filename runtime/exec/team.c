#include "runtime/exec/team.h"

#include "proto/cleanup.h"
#include "runtime/exec/divergence.h"
#include "runtime/exec/gang.h"
#include "runtime/exec/geometry.h"
#include "runtime/exec/release.h"

static bool equip(struct runner *runner)
{
    const struct job *job = runner->job;
    const struct team_layout *layout = &job->layout;
    size_t clusters = runner->added ?: layout->team_clusters;
    size_t blocks = clusters * layout->cluster_blocks, fibers = blocks * layout->block_fibers;
    size_t bytes = sizeof(struct team) + clusters * sizeof(struct cluster) +
                   blocks * sizeof(struct block) + fibers * (sizeof(struct fiber) + sizeof(void *));
    if (!area_reserve(&runner->records, bytes) ||
        !runner_reserve_blocks(runner, blocks * layout->shared_stride,
                               blocks * layout->scratch_stride) ||
        !stacks_reserve(&runner->fiber_stacks, fibers, job->variant->manifest->stack_bytes))
        return false;

    struct team *team = (struct team *)runner->records.data;
    *team = (struct team){ .runner = runner, .clusters = (struct cluster *)(team + 1) };
    team->blocks = (struct block *)(team->clusters + clusters);
    team->fibers = (struct fiber *)(team->blocks + blocks);
    team->free_stacks = (void **)(team->fibers + fibers);
    return true;
}

static void add_fibers(struct team *team, struct block *block)
{
    uint32_t count = block->fiber_count, id[3] = { 0 };
    for (uint32_t rank = 0; rank < count; rank++) {
        struct fiber *fiber = &block->fibers[rank];
        fiber->unit = (struct kiln_unit){ &block->abi, { id[0], id[1], id[2] }, rank };
        fiber->context = NULL;
        fiber->site = 0;
        fiber->wait = WAIT_NONE;
        fiber->next = fiber + 1;
        advance(id, block->abi.size);
    }
    block->fibers[count - 1].next = NULL;
    queue_append(&team->ready, &(struct queue){ block->fibers, &block->fibers[count - 1] });

    for (uint32_t rank = 0; rank < count; rank += KILN_WARP_UNITS)
        block->warps[rank / KILN_WARP_UNITS] = (struct warp){
            .live = UINT32_MAX >> (KILN_WARP_UNITS - MIN(count - rank, KILN_WARP_UNITS)),
            .lanes = &block->fibers[rank],
        };
}

static void add_block(struct team *team, struct cluster *cluster, const uint32_t id[3])
{
    struct job *job = team->runner->job;
    const struct team_layout *layout = &job->layout;
    size_t index = team->block_count++;
    struct block *block = &team->blocks[index];
    block->abi = (struct kiln_block){
        .grid = &job->grid,
        .shared = past_margin(&team->runner->shared) + index * layout->shared_stride,
        .scratch = past_margin(&team->runner->scratch) + index * layout->scratch_stride,
    };
    place_block(&block->abi, id);
    block->team = team;
    block->cluster = cluster;
    block->fibers = &team->fibers[index * layout->block_fibers];
    block->fiber_count = job->variant->simd ? 1 : volume(block->abi.size);
    block->barrier = (struct barrier){ .live = block->fiber_count };
    block->held.first = NULL;
    block->freed_units = 0;
    cluster->barrier.live += block->fiber_count;
    team->grid.live += block->fiber_count;
    add_fibers(team, block);
}

void team_block_id(const struct team_layout *layout, uint64_t cluster, uint32_t rank,
                   uint32_t id[3])
{
    unflatten(cluster, layout->clusters, id);
    if (layout->cluster_blocks == 1)
        return;
    uint32_t inner[3];
    unflatten(rank, layout->cluster_size, inner);
    for (int d = 0; d < 3; d++)
        id[d] = id[d] * layout->cluster_size[d] + inner[d];
}

/* Makes `count` clusters live, with all their fibers ready. */
static void assemble(struct team *team, uint64_t first, uint64_t count)
{
    const struct team_layout *layout = &team->runner->job->layout;
    team->block_count = 0;
    for (uint64_t i = 0; i < count; i++) {
        struct cluster *cluster = &team->clusters[i];
        *cluster = (struct cluster){ .blocks = &team->blocks[team->block_count] };
        for (uint32_t rank = 0; rank < layout->cluster_blocks; rank++) {
            uint32_t id[3];
            team_block_id(layout, first + i, rank, id);
            add_block(team, cluster, id);
        }
    }
}

/* For when nothing is ready: gives their turn to the fibers that only let others go first. */
static void refill(struct team *team)
{
    if (team->gathering)
        warps_release_gathered(team);
    if (team->yielded.first) {
        if (team->in_gang)
            gang_collect(team);
        spin(&team->idle_rounds);
        queue_append(&team->ready, &team->yielded);
    }
}

static inline struct fiber *next_ready(struct team *team)
{
    if (!team->ready.first)
        refill(team);
    return queue_pop(&team->ready);
}

static inline void retire(struct fiber *fiber)
{
    fiber->wait = WAIT_RETURNED;
    this_runner->has_moved = true;
    struct warp *warp = warp_of(fiber);
    warp->live &= ~lane_bit(fiber);
    if (warp->waiting)
        warp_lose_lane(warp);
    barriers_leave(fiber);
}

static void start_fibers(struct fcontext_transfer transfer);

/* With no fiber, the worker goes back to run_team(). A fiber gets its stack only as it starts, so
 * units that never wait all use the same one. */
static inline void switch_to(struct team *team, struct fcontext **slot, struct fiber *fiber)
{
    if (!fiber) {
        fcontext_resume(slot, team->home);
        return;
    }
    team_select(team, fiber);
    if (fiber->context) {
        fcontext_resume(slot, fiber->context);
        return;
    }
    void *top = team->free_count ? team->free_stacks[--team->free_count]
                                 : stacks_top(&team->runner->fiber_stacks, team->used_stacks++);
    team->free_stacks[team->free_count] = top; /* Where start_fibers() finds it. */
    fcontext_start(slot, top, start_fibers);
}

/* Never returns, so it must leave no red zones on the stack. */
__attribute__((no_sanitize("address"))) static void start_fibers(struct fcontext_transfer transfer)
{
    fcontext_arrive(transfer);
    struct fiber *fiber = fiber_of(this_runner->unit);
    struct team *team = block_of(fiber)->team;
    void *top = team->free_stacks[team->free_count];
    kiln_entry_function *enter = team->runner->job->plan.enter;
    do {
        team->runner->unit = &fiber->unit;
        enter(&fiber->unit, 1);
        retire(fiber);
        fiber = next_ready(team);
    } while (fiber && !fiber->context);
    team->free_stacks[team->free_count++] = top;
    switch_to(team, NULL, fiber);
}

static void run_team(struct team *team)
{
    while (team->grid.live) {
        struct fiber *fiber = next_ready(team);
        const struct fiber *elsewhere = NULL;
        if (fiber)
            switch_to(team, &team->home, fiber);
        else if (!team->in_gang || !gang_wait(team, &elsewhere))
            diverge_stuck(team, elsewhere);
    }
    team->runner->unit = NULL;
}

/* Under `spread`: the caller stops running, lets every ready unit run, and gives up the lock. */
static void hand_over(struct team *team)
{
    if (--team->running == 0 && !team->ready.first) {
        if (team->grid.live)
            refill(team);
        else if (team->next_block < this_runner->job->layout.cluster_count)
            assemble(team, team->next_block++, 1);
        else
            team->ended = true;
        if (!team->ready.first && !team->ended)
            diverge_stuck(team, NULL);
    }
    for (struct fiber *fiber; (fiber = queue_pop(&team->ready)); team->running++)
        atomic_store_explicit(&fiber->may_run, true, memory_order_release);
    spin_unlock(&team->locked);
}

/* False if the launch has ended instead. */
static bool await_turn(const struct team *team, struct fiber *fiber)
{
    for (uint32_t trips = 0; !atomic_load_explicit(&fiber->may_run, memory_order_acquire);
         spin(&trips)) {
        if (team->ended)
            return false;
        if (job_polls(this_runner->job))
            runner_poll(this_runner, NULL, 0);
    }
    atomic_store_explicit(&fiber->may_run, false, memory_order_relaxed);
    return true;
}

void team_wait(struct team *team, struct fiber *fiber)
{
    if (team->spread) {
        hand_over(team);
        await_turn(team, fiber);
        fiber->wait = WAIT_NONE;
        return;
    }
    struct fiber *next = next_ready(team);
    if (next == fiber)
        fiber->wait = WAIT_NONE;
    else
        switch_to(team, &fiber->context, next);
}

/* On simd, units poll where fibers would not, as when lanes take one lock, and no return shows
 * until the whole block ends. So a freed unit stands for one. That holds only as often as the block
 * has units, since a wait for a later block may free some in each trip. */
static void note_work(struct block *block)
{
    enum { BARRIERS_IN_A_WAIT = 4 };
    uint32_t freed = KILN_EXCHANGE(block->abi.freed_units, 0);
    if (KILN_EXCHANGE(block->abi.calm_barriers, 0) > BARRIERS_IN_A_WAIT || freed)
        this_runner->has_worked = true;
    if (freed && block->freed_units < volume(block->abi.size))
        this_runner->has_moved = true;
    block->freed_units += freed;
}

void team_yield(struct kiln_unit *unit, uint32_t site)
{
    struct fiber *fiber = fiber_of(unit);
    note_work(block_of(fiber));
    runner_poll(this_runner, unit, site);
    struct team *team = wait_begin(fiber, WAIT_TURN, site);
    warp_of(fiber)->polled = true;
    queue_push(&team->yielded, fiber);
    wait_end(team, fiber);
}

/* An item is a cluster. */
static void run_clusters(struct runner *runner, uint64_t first, uint64_t count)
{
    struct team *team = (struct team *)runner->records.data;
    uint64_t together = runner->added ? count : 1;
    for (uint64_t i = 0; i < count; i += together) {
        assemble(team, first + i, together);
        run_team(team);
    }
}

/* An item is one worker's part of the grid. */
static void run_gang_seat(struct runner *runner, uint64_t seat, uint64_t count)
{
    struct team *team = (struct team *)runner->records.data;
    struct job *job = runner->job;
    const struct team_layout *layout = &job->layout;
    uint64_t first = layout->cluster_count * seat / job->plan.items;
    team->in_gang = true;
    assemble(team, first, layout->cluster_count * (seat + count) / job->plan.items - first);
    run_team(team);
    gang_leave(&job->gang);
}

static struct team *meet_spread_team(struct runner *runner, uint64_t seat)
{
    struct job *job = runner->job;
    if (seat == 0) {
        struct team *team = (struct team *)runner->records.data;
        for (uint32_t rank = 0; rank < job->layout.block_fibers; rank++)
            team->fibers[rank].may_run = false;
        team->spread = true;
        team->running = 1;
        hand_over(team);
        job->spread_team = team;
    }
    for (uint32_t trips = 0; !job->spread_team;)
        spin(&trips);
    return job->spread_team;
}

/* An item is one unit's place in every block. */
static void run_spread_seat(struct runner *runner, uint64_t seat, uint64_t count)
{
    (void)count;
    struct team *team = meet_spread_team(runner, seat);
    struct fiber *fiber = &team->fibers[seat];
    while (await_turn(team, fiber)) {
        runner->unit = &fiber->unit;
        runner->job->plan.enter(&fiber->unit, 1);
        runner->unit = NULL;
        spin_lock(&team->locked);
        retire(fiber);
        hand_over(team);
    }
}

void team_lay_out(struct job *job)
{
    struct team_layout *layout = &job->layout;
    const struct kiln_launch_entry *launch = &job->entry.launch;
    bool has_clusters = job->variant->manifest->widest_barrier >= KILN__LEVEL__LEVEL_CLUSTER;
    for (int d = 0; d < 3; d++) {
        layout->cluster_size[d] = has_clusters ? launch->cluster_size[d] : 1;
        layout->clusters[d] = launch->blocks[d] / layout->cluster_size[d];
    }
    layout->cluster_blocks = volume(layout->cluster_size);
    layout->cluster_count = volume(layout->clusters);
    layout->block_fibers = job->variant->simd ? 1 : volume(launch->block_size);
    layout->shared_stride = align_up(launch->shared_bytes, KILN_ABI_ALIGNMENT);
    layout->scratch_stride = align_up(job->variant->manifest->scratch_bytes, KILN_ABI_ALIGNMENT);
    layout->team_clusters = 1;
    layout->blocks = layout->cluster_blocks;
}

void team_plan(struct job *job)
{
    struct team_layout *layout = &job->layout;
    const struct kiln_launch_entry *launch = &job->entry.launch;
    team_lay_out(job);
    job->plan.equip = equip;
    job->plan.has_fibers = true;
    if (launch->placement == KILN_PLACE_GANG) {
        job->plan.sharing = SHARE_SEATS;
        job->plan.items = MIN(job->plan.workers, layout->cluster_count);
        job->plan.run = run_gang_seat;
        layout->team_clusters = divide_up(layout->cluster_count, job->plan.items);
        layout->blocks *= layout->team_clusters;
        gang_begin(&job->gang, job->plan.items);
    } else if (launch->placement == KILN_PLACE_SPREAD && !job->variant->check) {
        job->plan.sharing = SHARE_SEATS;
        job->plan.items = job->plan.workers = layout->block_fibers;
        job->plan.run = run_spread_seat;
        job->spread_team = NULL;
    } else {
        job->plan.items = layout->cluster_count;
        job->plan.run = run_clusters;
    }
}
