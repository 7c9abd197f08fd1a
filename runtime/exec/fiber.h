/* A team is the blocks that are live together on one worker: one block, one cluster, or a worker's
 * part of a gang. Each unit is a fiber, or with the simd engine each block is.
 *
 * A fiber that waits is in exactly one queue, or is a bit of its warp. It hands the worker straight
 * to the next fiber that is ready; when there is none, the team has ended, waits for the rest of
 * its gang, or is stuck. Under placement `spread` the same records are shared by several workers,
 * one for each unit, and a lock takes the place of taking turns. */
#pragma once

#include "runtime/exec/runner.h"

/* What a fiber is waiting for. */
enum wait {
    WAIT_NONE,
    WAIT_RETURNED,
    WAIT_TURN,
    WAIT_BLOCK,
    WAIT_BLOCK_ANY,
    WAIT_ONCE,
    WAIT_CLUSTER,
    WAIT_GRID,
    WAIT_OBJECT,
    WAIT_ACTIVE,
    WAIT_SUB_GROUP,
    WAIT_WARP_SYNC,
    WAIT_WARP_SHUFFLE,
    WAIT_WARP_BALLOT,
    WAIT_WARP_MATCH,
};

struct queue {
    struct fiber *first, *last;
};

struct fiber {
    struct kiln_unit unit;
    struct fcontext *context; /* NULL until it has started. */
    struct fiber *next;
    uint32_t site;
    uint8_t wait;
    _Atomic bool may_run; /* Under `spread`. */
    uint32_t result;
    uint32_t mask;  /* Of a warp operation; for an object, the count. */
    uint64_t value; /* Likewise; for an object, the key. */
    union {
        struct {
            uint32_t source, how;
            bool has_missed; /* A shuffle's source took no part. */
        };
        struct {
            const void *scope;
            struct fiber *next_object, *last; /* Kept by the first to arrive. */
            uint32_t arrived;                 /* With this one. */
        } object;
    };
};

struct barrier {
    uint32_t live, arrived;
    struct queue waiters;
};

struct warp {
    uint32_t live, waiting, gathering; /* Lanes. Those that gather wait to learn who is active. */
    bool polled;                       /* A lane has yielded since lanes last gathered. */
    struct fiber *lanes;
    struct warp *next_gathering;
};

struct cluster {
    struct barrier barrier;
    struct block *blocks;
};

struct block {
    struct kiln_block abi;
    struct team *team;
    struct cluster *cluster;
    struct fiber *fibers;
    uint32_t fiber_count;
    uint64_t freed_units; /* All that abi.freed_units has counted. */
    struct barrier barrier;
    struct queue held; /* Those that wait while one unit works for the block. */
    struct warp warps[KILN_MAX_UNITS_PER_BLOCK / KILN_WARP_UNITS];
};

struct team {
    struct runner *runner;
    struct queue ready, yielded;
    struct warp *gathering;
    struct barrier grid;
    struct barrier_objects objects;

    struct cluster *clusters;
    struct block *blocks;
    struct fiber *fibers;
    uint64_t block_count;

    struct fcontext *home;
    void **free_stacks;
    size_t free_count, used_stacks;
    uint32_t idle_rounds;

    bool in_gang;
    uint32_t seen_news, seen_rounds; /* Of the gang. */
    struct queue inbox;              /* Released by other teams, under the gang's lock. */

    bool spread;
    _Atomic bool locked, ended;
    uint32_t running;
    uint64_t next_block;
};

static inline struct fiber *fiber_of(struct kiln_unit *unit)
{
    return (struct fiber *)unit;
}

static inline struct block *block_of(const struct fiber *fiber)
{
    return (struct block *)fiber->unit.block;
}

static inline struct warp *warp_of(const struct fiber *fiber)
{
    return &block_of(fiber)->warps[fiber->unit.rank / KILN_WARP_UNITS];
}

static inline uint32_t lane_bit(const struct fiber *fiber)
{
    return 1U << fiber->unit.rank % KILN_WARP_UNITS;
}

/* Moves all of `from` to the end of `to`. */
static inline void queue_append(struct queue *to, struct queue *from)
{
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    from->first = NULL;
}

static inline void queue_push(struct queue *queue, struct fiber *fiber)
{
    fiber->next = NULL;
    queue_append(queue, &(struct queue){ fiber, fiber });
}

static inline struct fiber *queue_pop(struct queue *queue)
{
    struct fiber *fiber = queue->first;
    if (fiber)
        queue->first = fiber->next;
    return fiber;
}

static inline void spin_lock(_Atomic bool *locked)
{
    for (uint32_t trips = 0; atomic_exchange_explicit(locked, true, memory_order_acquire);)
        while (atomic_load_explicit(locked, memory_order_relaxed))
            spin(&trips);
}

static inline void spin_unlock(_Atomic bool *locked)
{
    atomic_store_explicit(locked, false, memory_order_release);
}

/* Where the unit last waited, or zero. `unit` may be NULL. */
static inline uint32_t fiber_site(struct kiln_unit *unit)
{
    return unit && job_of(unit)->plan.has_fibers ? fiber_of(unit)->site : 0;
}

static inline bool fiber_waits(struct kiln_unit *unit)
{
    return job_of(unit)->plan.has_fibers && fiber_of(unit)->wait > WAIT_RETURNED;
}
