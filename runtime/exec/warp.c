/* Warp operations. Lanes meet if they ask for the same operation with the same live lanes. */
#include "runtime/exec/team.h"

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
        if (operation == WAIT_WARP_SHUFFLE)
            lane->result = (members >> lane->source & 1 ? &warp->lanes[lane->source] : lane)->value;
        else if (operation == WAIT_WARP_MATCH)
            lane->result = lanes_with_value(warp, members, lane->value);
        else
            lane->result = votes;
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

static void try_meeting(struct warp *warp, const struct fiber *fiber)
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

/* A lane that its own mask leaves out takes no part, and gets `alone`. */
static uint32_t meet(struct fiber *fiber, enum wait operation, uint32_t mask, uint64_t value,
                     uint32_t alone, uint32_t site)
{
    if (!(mask & lane_bit(fiber)))
        return alone;
    struct team *team = wait_begin(fiber, operation, site);
    struct warp *warp = warp_of(fiber);
    fiber->mask = mask;
    fiber->value = value;
    warp->waiting |= lane_bit(fiber);
    try_meeting(warp, fiber);
    wait_end(team, fiber);
    return fiber->result;
}

void warp_sync(struct kiln_unit *unit, uint32_t mask, uint32_t site)
{
    meet(fiber_of(unit), WAIT_WARP_SYNC, mask, 0, 0, site);
}

uint32_t warp_shuffle(struct kiln_unit *unit, uint32_t mask, uint32_t value, uint32_t source,
                      uint32_t site)
{
    fiber_of(unit)->source = source % KILN_WARP_UNITS;
    return meet(fiber_of(unit), WAIT_WARP_SHUFFLE, mask, value, value, site);
}

uint32_t warp_ballot(struct kiln_unit *unit, uint32_t mask, uint32_t vote, uint32_t site)
{
    return meet(fiber_of(unit), WAIT_WARP_BALLOT, mask, vote != 0, 0, site);
}

uint32_t warp_match(struct kiln_unit *unit, uint32_t mask, uint64_t value, uint32_t site)
{
    return meet(fiber_of(unit), WAIT_WARP_MATCH, mask, value, 0, site);
}

void warp_lose_lane(struct warp *warp)
{
    FOR_EACH_LANE (lane, warp, warp->waiting)
        if (warp->waiting & lane_bit(lane))
            try_meeting(warp, lane);
}

uint32_t warp_active(struct kiln_unit *unit, uint32_t site)
{
    struct fiber *fiber = fiber_of(unit);
    struct team *team = wait_begin(fiber, WAIT_ACTIVE, site);
    struct warp *warp = warp_of(fiber);
    if (!warp->gathering) {
        warp->next_gathering = team->gathering;
        team->gathering = warp;
    }
    warp->gathering |= lane_bit(fiber);
    wait_end(team, fiber);
    return fiber->result;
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

/* Sites are numbered in program order, so letting the earliest lanes go first lets them catch up
 * with the others, as on a GPU. But lanes that poll may be waiting for those that are ahead. */
void warps_release_gathered(struct team *team)
{
    for (struct warp **link = &team->gathering, *warp; (warp = *link);) {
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
