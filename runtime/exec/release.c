#include "runtime/exec/release.h"

#include "runtime/exec/exchange.h"

void release_barrier(struct team *team, struct barrier *barrier)
{
    barrier->arrived = 0;
    queue_append(&team->ready, &barrier->waiters);
}

void release_block(struct block *block)
{
    struct barrier *barrier = &block->barrier;
    struct fiber *first = barrier->waiters.first;
    block->abi.calm_barriers++;
    if (first->wait == WAIT_ONCE) {
        first->result = 1;
        queue_pop(&barrier->waiters);
        queue_append(&block->held, &barrier->waiters);
        queue_push(&barrier->waiters, first);
    }
    release_barrier(block->team, barrier);
}

void barriers_leave(struct fiber *fiber)
{
    struct block *block = block_of(fiber);
    struct barrier *cluster = &block->cluster->barrier;
    block->team->grid.live--;
    block->barrier.live--;
    cluster->live--;
    if (barrier_is_complete(&block->barrier))
        release_block(block);
    if (barrier_is_complete(cluster))
        release_barrier(block->team, cluster);
}

struct queue objects_arrive(struct barrier_objects *objects, struct fiber *fiber)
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

#define FOR_EACH_LANE(lane, warp, set)                                                             \
    for (uint32_t rest_ = (set); rest_; rest_ &= rest_ - 1)                                        \
        for (struct fiber *lane = &(warp)->lanes[__builtin_ctz(rest_)]; lane; lane = NULL)

static uint32_t lanes_with_value(const struct warp *warp, uint32_t members, uint64_t value)
{
    uint32_t lanes = 0;
    FOR_EACH_LANE (lane, warp, members)
        lanes |= lane->value == value ? lane_bit(lane) : 0;
    return lanes;
}

static void compute(const struct warp *warp, uint32_t members, enum wait operation)
{
    uint32_t votes = operation == WAIT_WARP_BALLOT ? lanes_with_value(warp, members, 1) : 0;
    FOR_EACH_LANE (lane, warp, members) {
        if (operation == WAIT_WARP_SHUFFLE) {
            lane->has_missed = !(members >> lane->source & 1);
            lane->result = (lane->has_missed ? lane : &warp->lanes[lane->source])->value;
        } else if (operation == WAIT_WARP_MATCH) {
            lane->result = lanes_with_value(warp, members, lane->value);
        } else {
            lane->result = votes;
        }
    }
}

/* The lanes go first, while their stacks are still in the cache. */
static void release(struct team *team, const struct warp *warp, uint32_t members)
{
    struct queue ready = { 0 };
    FOR_EACH_LANE (lane, warp, members)
        queue_push(&ready, lane);
    queue_append(&ready, &team->ready);
    team->ready = ready;
}

void warp_try_meeting(struct warp *warp, const struct fiber *fiber)
{
    uint32_t members = fiber->mask & warp->live;
    if (members & ~warp->waiting)
        return;
    FOR_EACH_LANE (lane, warp, members)
        if (lane->wait != fiber->wait || (lane->mask & warp->live) != members)
            return;
    warp->waiting &= ~members;
    compute(warp, members, fiber->wait);
    release(block_of(fiber)->team, warp, members);
}

void warp_lose_lane(struct warp *warp)
{
    FOR_EACH_LANE (lane, warp, warp->waiting)
        if (warp->waiting & lane_bit(lane))
            warp_try_meeting(warp, lane);
}

static void release_earliest(struct team *team, struct warp *warp)
{
    uint32_t site = UINT32_MAX, members = 0;
    FOR_EACH_LANE (lane, warp, warp->gathering)
        site = MIN(site, lane->site);
    FOR_EACH_LANE (lane, warp, warp->gathering)
        members |= lane->site == site ? lane_bit(lane) : 0;
    FOR_EACH_LANE (lane, warp, members)
        lane->result = members;
    warp->gathering &= ~members;
    release(team, warp, members);
}

static void exchange_between(const struct warp *warp, uint32_t members, const struct fiber *leader)
{
    uint32_t first = __builtin_ctz(leader->mask);
    struct exchange exchange;
    exchange.how = leader->how;
    exchange.width = __builtin_popcount(leader->mask);
    exchange.present = members >> first;
    FOR_EACH_LANE (lane, warp, members) {
        exchange.values[lane - warp->lanes - first] = lane->value;
        exchange.sources[lane - warp->lanes - first] = lane->source;
    }
    exchange_values(&exchange);
    FOR_EACH_LANE (lane, warp, members)
        lane->value = exchange.values[lane - warp->lanes - first];
}

/* Each exchange goes ahead unless one of its lanes is at a lower site, if only to poll. */
static void release_sub_groups(struct team *team, struct warp *warp)
{
    const uint32_t gathered = warp->gathering;
    for (uint32_t open = gathered; open;) {
        const struct fiber *leader = &warp->lanes[__builtin_ctz(open)];
        uint32_t members = 0;
        bool is_early = false;
        FOR_EACH_LANE (lane, warp, leader->mask & warp->live) {
            bool moves = gathered & lane_bit(lane) || lane->wait == WAIT_TURN;
            is_early |= moves && lane->site < leader->site;
            members |= lane->site == leader->site ? open & lane_bit(lane) : 0;
        }
        open &= ~members;
        if (is_early)
            continue;
        exchange_between(warp, members, leader);
        warp->gathering &= ~members;
        release(team, warp, members);
    }
}

/* Sites are numbered in program order, so letting the earliest lanes go first lets them catch up
 * with the others, as on a GPU. But lanes that poll may be waiting for those that are ahead. */
void warps_release_gathered(struct team *team)
{
    for (struct warp **link = &team->gathering, *warp; (warp = *link);) {
        if (warp->lanes[__builtin_ctz(warp->gathering)].wait == WAIT_SUB_GROUP)
            release_sub_groups(team, warp);
        else
            do
                release_earliest(team, warp);
            while (warp->gathering && warp->polled);
        warp->polled = false;
        if (warp->gathering)
            link = &warp->next_gathering;
        else
            *link = warp->next_gathering;
    }
}
