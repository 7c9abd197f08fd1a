/* A team is the blocks that are live together on one worker: one block, one cluster, or a worker's
 * part of a gang. Each unit is a fiber, or with the simd engine each block is.
 *
 * A fiber that waits is in exactly one queue, or is a bit of its warp. It hands the worker straight
 * to the next fiber that is ready; when there is none, the team has ended, waits for the rest of
 * its gang, or is stuck. Under placement `spread` the same records are shared by several workers,
 * one for each unit, and a lock takes the place of taking turns. */
#pragma once

#include "runtime/exec/worker.h"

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
        uint32_t source;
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
    struct barrier barrier;
    struct queue held; /* Those that wait while one unit works for the block. */
    struct warp warps[KILN_MAX_UNITS_PER_BLOCK / KILN_WARP_UNITS];
};

struct objects {
    struct fiber *buckets[256];
};

struct team {
    struct worker *worker;
    struct queue ready, yielded;
    struct warp *gathering;
    struct barrier grid;
    struct objects objects;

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

/* team.c */

/* How the launch is cut into teams. */
struct team_layout {
    uint32_t cluster_size[3], clusters[3];
    uint32_t cluster_blocks, block_fibers;
    uint64_t cluster_count;
    uint64_t team_clusters, blocks; /* The most that one team has. */
    size_t shared_stride, scratch_stride;
};

extern struct team_layout team_layout;

/* The first makes each cluster a team. The second also plans the job, and knows of gangs. */
void team_lay_out(void);
void team_plan(void);
void team_block_id(uint64_t cluster, uint32_t rank, uint32_t id[3]);

/* Where the unit last waited, or zero, and whether it still does. */
uint32_t team_site_of(struct kiln_unit *unit, bool *ret_waits);

/* Every wait is bracketed by these two. Between them the fiber joins what it waits for, and may
 * make fibers ready, itself included. */
static inline struct team *wait_begin(struct fiber *fiber, enum wait wait, uint32_t site)
{
    struct team *team = block_of(fiber)->team;
    if (team->spread)
        spin_lock(&team->locked);
    fiber->site = site;
    fiber->wait = wait;
    return team;
}

static inline void team_select(struct team *team, struct fiber *fiber)
{
    team->worker->unit = &fiber->unit;
    fiber->wait = WAIT_NONE;
    if (fiber->next)
        __builtin_prefetch(fiber->next->context);
}

void team_wait(struct team *team, struct fiber *fiber);

static inline void wait_end(struct team *team, struct fiber *fiber)
{
    struct fiber *next = team->ready.first;
    /* Under `spread` no fiber has a context. */
    if (!next || next == fiber || !next->context) {
        team_wait(team, fiber);
        return;
    }
    team->ready.first = next->next;
    team_select(team, next);
    fcontext_resume(&fiber->context, next->context);
}

void team_yield(struct kiln_unit *unit, uint32_t site);

/* barrier.c */

void barrier_sync(struct kiln_unit *unit, uint32_t kind, uint32_t site);
void barrier_sync_object(struct kiln_unit *unit, uint32_t level, uint64_t key, uint32_t count,
                         uint32_t site);
uint32_t barrier_once_begin(struct kiln_unit *unit, uint32_t site);
void barrier_once_end(struct kiln_unit *unit);

/* A fiber that has returned counts as arrived. */
void barriers_leave(struct fiber *fiber);
void barrier_release(struct team *team, struct barrier *barrier);

/* Adds the fiber to its object's waiters, and returns them all if they are complete. */
struct queue objects_arrive(struct objects *objects, struct fiber *fiber);

/* warp.c */

void warp_sync(struct kiln_unit *unit, uint32_t mask, uint32_t site);
uint32_t warp_shuffle(struct kiln_unit *unit, uint32_t mask, uint32_t value, uint32_t source,
                      uint32_t site);
uint32_t warp_ballot(struct kiln_unit *unit, uint32_t mask, uint32_t vote, uint32_t site);
uint32_t warp_match(struct kiln_unit *unit, uint32_t mask, uint64_t value, uint32_t site);
uint32_t warp_active(struct kiln_unit *unit, uint32_t site);

/* For when a lane has returned, for which others may be waiting. */
void warp_lose_lane(struct warp *warp);

/* For when nothing else can run: no more lanes can join those that gather. */
void warps_release_gathered(struct team *team);

/* gang.c */

void gang_begin(uint32_t teams);
void gang_arrive_at_object(struct fiber *fiber);

/* Makes ready the fibers that other teams have released. */
void gang_collect(struct team *team);

/* For a team with nothing ready. False if nothing ever will be; then `*ret_other` is a fiber of
 * another team that waits at the grid barrier, or NULL. */
bool gang_wait(struct team *team, const struct fiber **ret_other);
void gang_leave(void);

/* divergence.c: these fail the job. */

void diverge_at_barriers(const struct fiber *fiber, const struct fiber *other);
void diverge_in_block(struct kiln_unit *unit, uint32_t site, uint32_t other_site);
void diverge_alone(struct kiln_unit *unit, uint32_t count, uint32_t site);
void diverge_stuck(const struct team *team, const struct fiber *elsewhere);
