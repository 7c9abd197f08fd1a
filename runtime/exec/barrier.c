#include "runtime/exec/barrier.h"

#include "runtime/exec/divergence.h"
#include "runtime/exec/gang.h"
#include "runtime/exec/release.h"
#include "runtime/exec/team.h"

static inline void arrive(struct barrier *barrier, struct fiber *fiber)
{
    barrier->arrived++;
    queue_push(&barrier->waiters, fiber);
}

static inline void sync_block(struct fiber *fiber, enum wait wait, uint32_t site)
{
    struct team *team = wait_begin(fiber, wait, site);
    struct block *block = block_of(fiber);
    const struct fiber *first = block->barrier.waiters.first;
    if (first && (first->wait != wait || (first->site != site && wait != WAIT_BLOCK_ANY)))
        diverge_at_barriers(first, fiber);
    arrive(&block->barrier, fiber);
    if (barrier_is_complete(&block->barrier))
        release_block(block);
    wait_end(team, fiber);
}

static void sync_blocks(struct fiber *fiber, enum wait wait, uint32_t site)
{
    struct team *team = wait_begin(fiber, wait, site);
    struct barrier *barrier = wait == WAIT_GRID ? &team->grid : &block_of(fiber)->cluster->barrier;
    arrive(barrier, fiber);
    /* The grid's barrier is the gang's to release. */
    if (wait == WAIT_CLUSTER && barrier_is_complete(barrier))
        release_barrier(team, barrier);
    wait_end(team, fiber);
}

void barrier_sync(struct kiln_unit *unit, uint32_t kind, uint32_t site)
{
    if (kind <= KILN_SYNC_BLOCK_ANY)
        sync_block(fiber_of(unit), kind == KILN_SYNC_BLOCK ? WAIT_BLOCK : WAIT_BLOCK_ANY, site);
    else
        sync_blocks(fiber_of(unit), kind == KILN_SYNC_CLUSTER ? WAIT_CLUSTER : WAIT_GRID, site);
}

uint32_t barrier_once_begin(struct kiln_unit *unit, uint32_t site)
{
    struct fiber *fiber = fiber_of(unit);
    fiber->result = 0;
    sync_block(fiber, WAIT_ONCE, site);
    return fiber->result;
}

void barrier_once_end(struct kiln_unit *unit)
{
    struct fiber *fiber = fiber_of(unit);
    struct team *team = wait_begin(fiber, WAIT_TURN, fiber->site);
    struct queue all = { 0 };
    queue_push(&all, fiber);
    queue_append(&all, &block_of(fiber)->held);
    queue_append(&team->ready, &all);
    wait_end(team, fiber);
}

void barrier_sync_object(struct kiln_unit *unit, uint32_t level, uint64_t key, uint32_t count,
                         uint32_t site)
{
    struct fiber *fiber = fiber_of(unit);
    struct block *block = block_of(fiber);
    struct team *team = wait_begin(fiber, WAIT_OBJECT, site);
    fiber->value = key;
    fiber->mask = count;
    if (level == KILN__LEVEL__LEVEL_GRID) {
        fiber->object.scope = NULL;
        gang_arrive_at_object(fiber);
    } else {
        fiber->object.scope = level == KILN__LEVEL__LEVEL_BLOCK ? (void *)block : block->cluster;
        struct queue complete = objects_arrive(&team->objects, fiber);
        queue_append(&team->ready, &complete);
    }
    wait_end(team, fiber);
}
