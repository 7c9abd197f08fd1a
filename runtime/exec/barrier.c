/* Barriers of blocks, clusters and the grid, and barrier objects. */
#include "runtime/exec/team.h"

void barrier_release(struct team *team, struct barrier *barrier)
{
    barrier->arrived = 0;
    queue_append(&team->ready, &barrier->waiters);
}

static inline bool is_complete(const struct barrier *barrier)
{
    return barrier->arrived == barrier->live && barrier->live > 0;
}

static void release_block(struct block *block)
{
    struct barrier *barrier = &block->barrier;
    struct fiber *first = barrier->waiters.first;
    if (first->wait == WAIT_ONCE) {
        first->result = 1;
        queue_pop(&barrier->waiters);
        queue_append(&block->held, &barrier->waiters);
        queue_push(&barrier->waiters, first);
    }
    barrier_release(block->team, barrier);
}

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
    if (is_complete(&block->barrier))
        release_block(block);
    wait_end(team, fiber);
}

static void sync_blocks(struct fiber *fiber, enum wait wait, uint32_t site)
{
    struct team *team = wait_begin(fiber, wait, site);
    struct barrier *barrier = wait == WAIT_GRID ? &team->grid : &block_of(fiber)->cluster->barrier;
    arrive(barrier, fiber);
    /* The grid's barrier is the gang's to release. */
    if (wait == WAIT_CLUSTER && is_complete(barrier))
        barrier_release(team, barrier);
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

void barriers_leave(struct fiber *fiber)
{
    struct block *block = block_of(fiber);
    struct barrier *cluster = &block->cluster->barrier;
    block->team->grid.live--;
    block->barrier.live--;
    cluster->live--;
    if (is_complete(&block->barrier))
        release_block(block);
    if (is_complete(cluster))
        barrier_release(block->team, cluster);
}

struct queue objects_arrive(struct objects *objects, struct fiber *fiber)
{
    uint64_t hash = (fiber->value + (uintptr_t)fiber->object.scope) * UINT64_C(0x9e3779b97f4a7c15);
    struct fiber **link = &objects->buckets[hash >> 56];
    while (*link &&
           ((*link)->value != fiber->value || (*link)->object.scope != fiber->object.scope))
        link = &(*link)->object.next_object;

    struct fiber *first = *link;
    fiber->next = NULL;
    fiber->object.next_object = NULL;
    if (first)
        first->object.last->next = fiber;
    else
        first = *link = fiber;
    fiber->object.arrived = first == fiber ? 1 : first->object.last->object.arrived + 1;
    first->object.last = fiber;
    if (fiber->object.arrived < first->mask)
        return (struct queue){ 0 };
    *link = first->object.next_object;
    return (struct queue){ first, fiber };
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
