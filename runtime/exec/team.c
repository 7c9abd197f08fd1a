#include "runtime/exec/team.h"

#include "runtime/exec/geometry.h"
#include "runtime/exec/services.h"

struct team_layout team_layout;

static _Atomic(struct team *) spread_team;

uint32_t team_site_of(struct kiln_unit *unit, bool *ret_waits)
{
    bool is_fiber = job.grid.services != &lone_services;
    *ret_waits = is_fiber && fiber_of(unit)->wait > WAIT_RETURNED;
    return is_fiber ? fiber_of(unit)->site : 0;
}

static bool equip(struct worker *worker)
{
    size_t blocks = team_layout.blocks, fibers = blocks * team_layout.block_fibers;
    size_t bytes = sizeof(struct team) + team_layout.team_clusters * sizeof(struct cluster) +
                   blocks * sizeof(struct block) + fibers * (sizeof(struct fiber) + sizeof(void *));
    if (!region_reserve(&worker->records, bytes) ||
        !worker_reserve_blocks(worker, blocks * team_layout.shared_stride,
                               blocks * team_layout.scratch_stride) ||
        !stacks_reserve(&worker->fiber_stacks, fibers, job.variant->stack_bytes))
        return false;

    struct team *team = (struct team *)worker->records.data;
    *team = (struct team){ .worker = worker, .clusters = (struct cluster *)(team + 1) };
    team->blocks = (struct block *)(team->clusters + team_layout.team_clusters);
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
    size_t index = team->block_count++;
    struct block *block = &team->blocks[index];
    block->abi = (struct kiln_block){
        .grid = &job.grid,
        .shared = past_margin(&team->worker->shared) + index * team_layout.shared_stride,
        .scratch = past_margin(&team->worker->scratch) + index * team_layout.scratch_stride,
    };
    place_block(&block->abi, id);
    block->team = team;
    block->cluster = cluster;
    block->fibers = &team->fibers[index * team_layout.block_fibers];
    block->fiber_count = job.variant->simd ? 1 : volume(block->abi.size);
    block->barrier = (struct barrier){ .live = block->fiber_count };
    block->held.first = NULL;
    cluster->barrier.live += block->fiber_count;
    team->grid.live += block->fiber_count;
    add_fibers(team, block);
}

void team_block_id(uint64_t cluster, uint32_t rank, uint32_t id[3])
{
    unflatten(cluster, team_layout.clusters, id);
    if (team_layout.cluster_blocks == 1)
        return;
    uint32_t inner[3];
    unflatten(rank, team_layout.cluster_size, inner);
    for (int d = 0; d < 3; d++)
        id[d] = id[d] * team_layout.cluster_size[d] + inner[d];
}

/* Makes `count` clusters live, with all their fibers ready. */
static void assemble(struct team *team, uint64_t first, uint64_t count)
{
    team->block_count = 0;
    for (uint64_t i = 0; i < count; i++) {
        struct cluster *cluster = &team->clusters[i];
        *cluster = (struct cluster){ .blocks = &team->blocks[team->block_count] };
        for (uint32_t rank = 0; rank < team_layout.cluster_blocks; rank++) {
            uint32_t id[3];
            team_block_id(first + i, rank, id);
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
                                 : stacks_top(&team->worker->fiber_stacks, team->used_stacks++);
    team->free_stacks[team->free_count] = top; /* Where start_fibers() finds it. */
    fcontext_start(slot, top, start_fibers);
}

/* Never returns, so it must leave no red zones on the stack. */
__attribute__((no_sanitize("address"))) static void start_fibers(struct fcontext_transfer transfer)
{
    fcontext_arrive(transfer);
    struct fiber *fiber = fiber_of(this_worker->unit);
    struct team *team = block_of(fiber)->team;
    void *top = team->free_stacks[team->free_count];
    do {
        team->worker->unit = &fiber->unit;
        job.enter(&fiber->unit, 1);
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
    team->worker->unit = NULL;
}

/* Under `spread`: the caller stops running, lets every ready unit run, and gives up the lock. */
static void hand_over(struct team *team)
{
    if (--team->running == 0 && !team->ready.first) {
        if (team->grid.live)
            refill(team);
        else if (team->next_block < team_layout.cluster_count)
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
         spin(&trips))
        if (team->ended)
            return false;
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

void team_yield(struct kiln_unit *unit, uint32_t site)
{
    struct fiber *fiber = fiber_of(unit);
    struct team *team = wait_begin(fiber, WAIT_TURN, site);
    warp_of(fiber)->polled = true;
    queue_push(&team->yielded, fiber);
    wait_end(team, fiber);
}

/* An item is a cluster. */
static void run_clusters(struct worker *worker, uint64_t first, uint64_t count)
{
    struct team *team = (struct team *)worker->records.data;
    for (uint64_t i = 0; i < count; i++) {
        assemble(team, first + i, 1);
        run_team(team);
    }
}

/* An item is one worker's part of the grid. */
static void run_gang_seat(struct worker *worker, uint64_t seat, uint64_t count)
{
    struct team *team = (struct team *)worker->records.data;
    uint64_t first = team_layout.cluster_count * seat / job.items;
    team->in_gang = true;
    assemble(team, first, team_layout.cluster_count * (seat + count) / job.items - first);
    run_team(team);
    gang_leave();
}

static struct team *meet_spread_team(struct worker *worker, uint64_t seat)
{
    if (seat == 0) {
        struct team *team = (struct team *)worker->records.data;
        for (uint32_t rank = 0; rank < team_layout.block_fibers; rank++)
            team->fibers[rank].may_run = false;
        team->spread = true;
        team->running = 1;
        hand_over(team);
        spread_team = team;
    }
    for (uint32_t trips = 0; !spread_team;)
        spin(&trips);
    return spread_team;
}

/* An item is one unit's place in every block. */
static void run_spread_seat(struct worker *worker, uint64_t seat, uint64_t count)
{
    (void)count;
    struct team *team = meet_spread_team(worker, seat);
    struct fiber *fiber = &team->fibers[seat];
    while (await_turn(team, fiber)) {
        worker->unit = &fiber->unit;
        job.enter(&fiber->unit, 1);
        worker->unit = NULL;
        spin_lock(&team->locked);
        retire(fiber);
        hand_over(team);
    }
}

void team_lay_out(void)
{
    const struct kiln_launch_entry *launch = &job.entry->launch;
    bool has_clusters = job.variant->widest_barrier >= KILN__LEVEL__LEVEL_CLUSTER;
    for (int d = 0; d < 3; d++) {
        team_layout.cluster_size[d] = has_clusters ? launch->cluster_size[d] : 1;
        team_layout.clusters[d] = launch->blocks[d] / team_layout.cluster_size[d];
    }
    team_layout.cluster_blocks = volume(team_layout.cluster_size);
    team_layout.cluster_count = volume(team_layout.clusters);
    team_layout.block_fibers = job.variant->simd ? 1 : volume(launch->block_size);
    team_layout.shared_stride = align_up(launch->shared_bytes, KILN_ABI_ALIGNMENT);
    team_layout.scratch_stride = align_up(job.variant->scratch_bytes, KILN_ABI_ALIGNMENT);
    team_layout.team_clusters = 1;
    team_layout.blocks = team_layout.cluster_blocks;
}

void team_plan(void)
{
    const struct kiln_launch_entry *launch = &job.entry->launch;
    team_lay_out();
    job.equip = equip;
    if (launch->placement == KILN_PLACE_GANG) {
        job.sharing = SHARE_SEATS;
        job.items = MIN(job.workers, team_layout.cluster_count);
        job.run = run_gang_seat;
        team_layout.team_clusters = divide_up(team_layout.cluster_count, job.items);
        team_layout.blocks *= team_layout.team_clusters;
        gang_begin(job.items);
    } else if (launch->placement == KILN_PLACE_SPREAD && !job.variant->check) {
        job.sharing = SHARE_SEATS;
        job.items = job.workers = team_layout.block_fibers;
        job.run = run_spread_seat;
        spread_team = NULL;
    } else {
        job.items = team_layout.cluster_count;
        job.run = run_clusters;
    }
}
