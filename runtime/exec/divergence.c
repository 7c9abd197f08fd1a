#include "runtime/exec/divergence.h"

#include "runtime/exec/errors.h"

#include <stdio.h>

static const char *const wait_names[] = {
    [WAIT_BLOCK] = "the block barrier",
    [WAIT_BLOCK_ANY] = "the block barrier",
    [WAIT_ONCE] = "the block's collective operation",
    [WAIT_CLUSTER] = "the cluster barrier",
    [WAIT_GRID] = "the grid barrier",
    [WAIT_OBJECT] = "the group's barrier",
    [WAIT_WARP_SYNC] = "the warp barrier",
    [WAIT_WARP_SHUFFLE] = "the warp shuffle",
    [WAIT_WARP_BALLOT] = "the warp vote",
    [WAIT_WARP_MATCH] = "the warp match",
};

static uint32_t line_of(uint32_t site)
{
    return variant_line(this_runner->job->variant, site);
}

static void note_waiter(struct fault *fault, const struct fiber *fiber)
{
    const uint32_t *unit = fiber->unit.id, *block = fiber->unit.block->id;
    fault->note_site = fiber->site;
    if (job_of(&fiber->unit)->variant->simd)
        (void)snprintf(fault->note, sizeof fault->note, "block (%u, %u, %u) waits here", block[0],
                       block[1], block[2]);
    else
        (void)snprintf(fault->note, sizeof fault->note,
                       "unit (%u, %u, %u) of block (%u, %u, %u) waits here", unit[0], unit[1],
                       unit[2], block[0], block[1], block[2]);
}

static struct fault different_barriers(const struct kiln_unit *unit, uint32_t site,
                                       uint32_t other_site)
{
    struct fault fault = { .where = whereabouts_of(unit, site), .note_site = other_site };
    KILN_FAIL(&fault.failure, DIVERGENCE,
              "units of one block wait at different barriers, on lines %u and %u", line_of(site),
              line_of(other_site));
    return fault;
}

void diverge_at_barriers(const struct fiber *fiber, const struct fiber *other)
{
    struct fault fault = different_barriers(&fiber->unit, fiber->site, other->site);
    note_waiter(&fault, other);
    runner_fail(&fault);
}

void diverge_in_block(struct kiln_unit *unit, uint32_t site, uint32_t other_site)
{
    struct fault fault = different_barriers(unit, site, other_site);
    strcpy(fault.note, "other units wait here");
    runner_fail(&fault);
}

static void lacks_members(struct fault *fault, uint32_t count, uint32_t arrived)
{
    KILN_FAIL(&fault->failure, DIVERGENCE,
              "the group's barrier on line %u waits for %u units, but only %u can arrive",
              line_of(fault->where.site), count, arrived);
}

void diverge_alone(struct kiln_unit *unit, uint32_t count, uint32_t site)
{
    struct fault fault = { .where = whereabouts_of(unit, site) };
    lacks_members(&fault, count, 1);
    runner_fail(&fault);
}

static bool waits_together(const struct fiber *a, const struct fiber *b)
{
    if (a->wait != b->wait)
        return false;
    if (a->wait == WAIT_OBJECT)
        return a->value == b->value && a->object.scope == b->object.scope;
    return a->wait < WAIT_WARP_SYNC || ((a->mask ^ b->mask) & warp_of(a)->live) == 0;
}

static bool may_wait_for(const struct fiber *fiber, const struct fiber *other)
{
    const struct block *block = block_of(other);
    switch (fiber->wait) {
    case WAIT_GRID:
        return true;
    case WAIT_CLUSTER:
        return block_of(fiber)->cluster == block->cluster;
    case WAIT_OBJECT:
        return !fiber->object.scope || fiber->object.scope == block ||
               fiber->object.scope == block->cluster;
    default:
        return block_of(fiber) == block &&
               (fiber->wait < WAIT_WARP_SYNC ||
                (warp_of(fiber) == warp_of(other) && fiber->mask & lane_bit(other)));
    }
}

#define FOR_EACH_WAITER(waiter, team)                                                              \
    for (const struct block *block_ = (team)->blocks;                                              \
         block_ < (team)->blocks + (team)->block_count; block_++)                                  \
        for (const struct fiber *waiter = block_->fibers;                                          \
             waiter < block_->fibers + block_->fiber_count; waiter++)                              \
            if (waiter->wait != WAIT_RETURNED)

/* The narrowest wait is the likeliest cause: the wider ones wait for its units in turn. */
static const struct fiber *narrowest_waiter(const struct team *team)
{
    const struct fiber *narrowest = NULL;
    int least = INT32_MAX;
    FOR_EACH_WAITER (fiber, team) {
        int width = fiber->wait >= WAIT_OBJECT ? fiber->wait == WAIT_OBJECT : fiber->wait;
        if (width < least) {
            least = width;
            narrowest = fiber;
        }
    }
    return narrowest;
}

void diverge_stuck(const struct team *team, const struct fiber *elsewhere)
{
    const struct fiber *fiber = narrowest_waiter(team), *absent = NULL;
    uint32_t arrived = 0;
    FOR_EACH_WAITER (other, team) {
        if (!may_wait_for(fiber, other))
            continue;
        if (!waits_together(fiber, other))
            absent = absent ? absent : other;
        else if (fiber->wait == WAIT_OBJECT)
            arrived = MAX(arrived, other->object.arrived);
    }
    absent = absent ? absent : elsewhere;

    struct fault fault = { .where = whereabouts_of(&fiber->unit, fiber->site) };
    if (fiber->wait == WAIT_OBJECT)
        lacks_members(&fault, fiber->mask, arrived);
    else if (fiber->wait >= WAIT_WARP_SYNC)
        KILN_FAIL(&fault.failure, DIVERGENCE,
                  "the mask %#010x of %s on line %u names lane %u, which waits at %s on line %u%s",
                  fiber->mask, wait_names[fiber->wait], line_of(fiber->site),
                  absent->unit.rank % KILN_WARP_UNITS, wait_names[absent->wait],
                  line_of(absent->site), absent->wait == fiber->wait ? " with another mask" : "");
    else
        KILN_FAIL(&fault.failure, DIVERGENCE,
                  "%s on line %u cannot complete, because other units wait at %s on line %u",
                  wait_names[fiber->wait], line_of(fiber->site), wait_names[absent->wait],
                  line_of(absent->site));
    if (absent)
        note_waiter(&fault, absent);
    runner_fail(&fault);
}
