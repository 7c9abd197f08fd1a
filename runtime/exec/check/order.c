/* A barrier of a whole warp, block, cluster or grid is just a time: all that its units did before
 * that time precedes all that they do later. Any other order, as from a partial mask, a barrier
 * object or a flag, goes into vector clocks, whose keys stand for units and for such wholes. */
#include "runtime/exec/check/order.h"

#include "proto/cleanup.h"
#include "runtime/exec/check/clock.h"
#include "runtime/exec/check/findings.h"
#include "runtime/exec/team.h"

#undef uthash_malloc
#undef uthash_free
#define uthash_malloc(bytes) scratch_take(bytes)
#define uthash_free(pointer, bytes) ((void)0)

enum {
    WARPS = KILN_MAX_UNITS_PER_BLOCK / KILN_WARP_UNITS,
    ALL_SPACES = (1 << KILN_CHECK_SPACES) - 1,
    /* A key is a block's number and then one of these. */
    KEY_UNIT = 0,
    KEY_WARP = KILN_MAX_UNITS_PER_BLOCK,
    KEY_BLOCK = KEY_WARP + WARPS,
    KEY_CLUSTER = KEY_BLOCK + KILN_CHECK_SPACES, /* Of the cluster's first block. */
    KEYS_PER_BLOCK = 2 * KILN_MAX_UNITS_PER_BLOCK,
};

struct knowledge {
    struct clock *known;
    struct clock *fenced; /* What a write to a flag hands on. NULL before the first fence. */
};

struct witness {
    struct knowledge knowledge;
    enum wait awaits; /* Until the first of those that meet goes on, and settles it for all. */
    uint32_t level;   /* Of a barrier object. */
    uint64_t key;
};

/* Times from before the team began mean "never". */
struct block_order {
    uint64_t times[KILN_CHECK_SPACES], cluster_time, warp_times[WARPS];
    uint64_t barrier_time; /* Whatever its flags were. */
    uint32_t barrier_site;
    const struct fiber *returned;
};

struct flag {
    const void *address;
    uint64_t time;
    struct clock *clock;
    UT_hash_handle hh;
};

static struct {
    struct witness *witnesses; /* By slot. */
    struct block_order *blocks;
    struct flag *flags;
    bool has_clocks;
    uint32_t slot; /* The running unit's. */
} order;

static struct witness *running(void)
{
    return &order.witnesses[order.slot];
}

static struct block_order *block_order_of(uint32_t slot)
{
    return &order.blocks[slot_block(slot)];
}

static uint32_t warp_index(uint32_t slot)
{
    return slot_rank(slot) / KILN_WARP_UNITS;
}

static uint64_t key_of(uint64_t block, uint32_t part)
{
    if (part == KEY_CLUSTER)
        block -= block % team_layout.cluster_blocks;
    return block * KEYS_PER_BLOCK + part;
}

/* Questions ------------------------------------------------------------------------------------ */

static bool is_same_block(uint64_t record)
{
    return record >= checker.state->team_time &&
           slot_block(record_slot(record)) == slot_block(order.slot);
}

static bool is_same_cluster(uint64_t record)
{
    return record >= checker.state->team_time &&
           slot_block(record_slot(record)) / team_layout.cluster_blocks ==
               slot_block(order.slot) / team_layout.cluster_blocks;
}

bool order_is_same_warp(uint64_t record)
{
    return is_same_block(record) && warp_index(record_slot(record)) == warp_index(order.slot);
}

static bool clock_covers(const struct clock *clock, uint64_t record, enum kiln_check_space space)
{
    uint32_t slot = record_slot(record);
    uint64_t block = record_block(record);
    const uint32_t parts[] = { KEY_UNIT + slot_rank(slot), KEY_BLOCK + space,
                               KEY_WARP + warp_index(slot), KEY_CLUSTER };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (record < clock_time(clock, key_of(block, parts[i])))
            return true;
    return false;
}

bool order_precedes(uint64_t record, enum kiln_check_space space)
{
    const struct block_order *block = block_order_of(order.slot);
    if (record < checker.state->settled_time ||
        (record < block->times[space] && is_same_block(record)) ||
        (record < block->warp_times[warp_index(order.slot)] && order_is_same_warp(record)) ||
        (record < block->cluster_time && is_same_cluster(record)))
        return true;
    const struct clock *known = running()->knowledge.known;
    return known && clock_covers(known, record, space);
}

void order_explain(uint64_t record, enum kiln_check_space space, struct finding *race)
{
    const struct block_order *block = block_order_of(order.slot);
    race->other = record_whereabouts(record);
    race->race.space = space;
    race->race.barrier_site = block->barrier_site;
    if (!is_same_block(record))
        race->race.distance = is_same_cluster(record) ? APART_IN_CLUSTER : APART_IN_GRID;
    else if (record < block->barrier_time)
        race->race.distance = APART_BY_UNFENCED_BARRIER;
    else
        race->race.distance = order_is_same_warp(record) ? APART_IN_WARP : APART_IN_BLOCK;
}

/* The running unit ----------------------------------------------------------------------------- */

static void restamp(void)
{
    checker.state->stamp = *timeline.now | (uint64_t)order.slot << timeline.slot_shift;
}

static inline void resume(uint32_t slot)
{
    struct kiln_check *state = checker.state;
    const struct block_order *block = block_order_of(slot);
    order.slot = slot;
    restamp();
    state->horizons[KILN_CHECK_SHARED] = MAX(state->team_time, block->times[KILN_CHECK_SHARED]);
    state->horizons[KILN_CHECK_GLOBAL] = block->times[KILN_CHECK_GLOBAL];
    if (team_layout.blocks == 1)
        return;
    /* A block's barriers say nothing of the records that other live blocks have left. */
    state->horizons[KILN_CHECK_GLOBAL] = 0;
    if (team_layout.cluster_blocks > 1)
        state->horizons[KILN_CHECK_SHARED] = MAX(state->team_time, block->cluster_time);
    objects_view_block(slot_block(slot));
}

static uint32_t slot_of(const struct fiber *fiber)
{
    const struct block *block = block_of(fiber);
    return (block - block->team->blocks) << timeline.rank_bits | fiber->unit.rank;
}

void order_begin(void)
{
    timeline_begin();
    clocks_begin();
    order.witnesses =
        scratch_take((team_layout.blocks << timeline.rank_bits) * sizeof(struct witness));
    order.blocks = scratch_take(team_layout.blocks * sizeof *order.blocks);
    order.flags = NULL;
    order.has_clocks = false;
    resume(0);
}

void order_unit_begins(void)
{
    uint32_t slot = slot_of(fiber_of(this_worker->unit));
    if (slot == 0)
        timeline_next_team();
    if (slot_rank(slot) == 0) {
        block_order_of(slot)->returned = NULL;
        block_order_of(slot)->barrier_site = 0;
    }
    resume(slot);
}

static void adopt(struct knowledge *knowledge, struct knowledge other)
{
    clock_set(&knowledge->known, other.known);
    clock_set(&knowledge->fenced, other.fenced);
}

void order_unit_returns(void)
{
    struct block_order *block = block_order_of(order.slot);
    block->returned = block->returned ?: fiber_of(this_worker->unit);
    if (order.has_clocks)
        adopt(&running()->knowledge, (struct knowledge){ 0 });
}

/* Adds to a clock what a unit has done before `time`, and what its barriers have told it. */
static void add_past(struct clock **clock, uint32_t slot, uint64_t time)
{
    const struct block_order *block = block_order_of(slot);
    const struct {
        uint32_t part;
        uint64_t time;
    } parts[] = {
        { KEY_UNIT + slot_rank(slot), time },
        { KEY_WARP + warp_index(slot), block->warp_times[warp_index(slot)] },
        { KEY_BLOCK + KILN_CHECK_SHARED, block->times[KILN_CHECK_SHARED] },
        { KEY_BLOCK + KILN_CHECK_GLOBAL, block->times[KILN_CHECK_GLOBAL] },
        { KEY_CLUSTER, block->cluster_time },
    };
    uint64_t number = timeline.team * team_layout.blocks + slot_block(slot);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i].time > checker.state->team_time)
            clock_raise(clock, key_of(number, parts[i].part), parts[i].time);
    order.has_clocks = true;
}

/* Fences and flags ----------------------------------------------------------------------------- */

void order_fence(void)
{
    struct knowledge *knowledge = &running()->knowledge;
    clock_set(&knowledge->fenced, knowledge->known);
    add_past(&knowledge->fenced, order.slot, timeline_advance());
    restamp();
}

static struct flag *find_flag(const struct place *place)
{
    struct flag *flag;
    HASH_FIND_PTR(order.flags, &place->address, flag);
    /* The next block gets the same shared memory. */
    if (flag && place->object->space == KILN_CHECK_SHARED && flag->time < checker.state->team_time)
        clock_set(&flag->clock, NULL);
    return flag;
}

bool order_is_flag(const struct place *place)
{
    const struct flag *flag = find_flag(place);
    return flag && flag->clock;
}

void order_through_flag(const struct place *place, uint32_t flags)
{
    if (!order.has_clocks && !(flags & KILN_ACCESS_RELEASES))
        return;
    struct knowledge *knowledge = &running()->knowledge;
    struct flag *flag = find_flag(place);
    if (flag && flags & KILN_ACCESS_READS)
        clock_join(&knowledge->known, flag->clock);
    if (flags & KILN_ACCESS_RELEASES)
        order_fence();
    if (!(flags & KILN_ACCESS_WRITES) || !knowledge->fenced)
        return;

    if (!flag) {
        flag = scratch_take(sizeof *flag);
        flag->address = place->address;
        HASH_ADD_PTR(order.flags, address, flag);
    }
    flag->time = *timeline.now;
    clock_join(&flag->clock, knowledge->fenced);
}

/* Barriers ------------------------------------------------------------------------------------- */

/* Those in a range of slots that wait for the same as the running unit. */
struct party {
    uint32_t first, count;
    uint32_t lanes; /* Repeats every 32 slots. */
};

static struct party party_at_level(Kiln__Level level)
{
    uint32_t blocks = level == KILN__LEVEL__LEVEL_GRID      ? team_layout.blocks
                      : level == KILN__LEVEL__LEVEL_CLUSTER ? team_layout.cluster_blocks
                                                            : 1;
    uint32_t count = blocks << timeline.rank_bits;
    return (struct party){ order.slot - order.slot % count, count, UINT32_MAX };
}

static bool is_member(struct party party, uint32_t index, const struct witness *like)
{
    const struct witness *witness = &order.witnesses[party.first + index];
    return party.lanes >> index % KILN_WARP_UNITS & 1 && witness->awaits == like->awaits &&
           (like->awaits != WAIT_OBJECT ||
            (witness->level == like->level && witness->key == like->key));
}

/* Lets the members know what any of them knew, and returns the time of their meeting. Unless they
 * are a whole, for which the caller keeps that time, they also learn of each other. */
static uint64_t settle(struct party party, bool is_whole)
{
    const struct witness like = *running();
    struct knowledge common = { 0 };
    uint64_t time = timeline_advance();
    for (uint32_t i = 0; (order.has_clocks || !is_whole) && i < party.count; i++)
        if (is_member(party, i, &like)) {
            const struct knowledge *own = &order.witnesses[party.first + i].knowledge;
            clock_join(&common.known, own->known);
            clock_join(&common.fenced, own->fenced);
            if (!is_whole)
                add_past(&common.known, party.first + i, time);
        }
    for (uint32_t i = 0; i < party.count; i++)
        if (is_member(party, i, &like)) {
            order.witnesses[party.first + i].awaits = WAIT_NONE;
            if (order.has_clocks)
                adopt(&order.witnesses[party.first + i].knowledge, common);
        }
    adopt(&common, (struct knowledge){ 0 });
    return time;
}

/* What a unit keeps on its stack while others run. */
struct pause {
    uint32_t slot, unfenced;
    struct kiln_private *privates;
};

static inline struct pause pause_for(enum wait wait)
{
    running()->awaits = wait;
    return (struct pause){ order.slot, KILN_EXCHANGE(checker.state->unfenced, 0),
                           checker.state->privates };
}

/* True for the first to go on from a meeting, who must settle it and then resume again. */
static inline bool go_on(struct pause pause)
{
    checker.state->privates = pause.privates;
    resume(pause.slot);
    return running()->awaits != WAIT_NONE;
}

static void pass_block_barrier(uint64_t time, uint32_t unfenced, uint32_t site)
{
    struct block_order *block = block_order_of(order.slot);
    for (int space = 0; space < KILN_CHECK_SPACES; space++)
        if (!(unfenced >> space & 1))
            block->times[space] = time;
    block->barrier_time = time;
    block->barrier_site = site;
    resume(order.slot);
}

static void settle_block(uint32_t unfenced, uint32_t site)
{
    const struct fiber *returned = block_order_of(order.slot)->returned;
    if (returned && checker.tables.is_opencl)
        findings_add((struct finding){ KILN__CODE__DIVERGENCE, .site = site,
                                       .other = whereabouts_of(&returned->unit, site) });
    pass_block_barrier(settle(party_at_level(KILN__LEVEL__LEVEL_BLOCK), true), unfenced, site);
}

static void settle_blocks(Kiln__Level level, uint32_t site)
{
    struct party party = party_at_level(level);
    uint64_t time = settle(party, true);
    for (uint32_t i = slot_block(party.first); i < slot_block(party.first + party.count); i++) {
        struct block_order *block = &order.blocks[i];
        block->cluster_time = block->times[0] = block->times[1] = time;
        block->barrier_site = site;
    }
    if (level == KILN__LEVEL__LEVEL_GRID)
        checker.state->settled_time = time;
    resume(order.slot);
}

static void watch_sync(struct kiln_unit *unit, uint32_t kind, uint32_t site)
{
    struct pause pause = pause_for(WAIT_BLOCK);
    barrier_sync(unit, kind, site);
    if (!go_on(pause))
        return;
    if (kind <= KILN_SYNC_BLOCK_ANY)
        settle_block(pause.unfenced, site);
    else
        settle_blocks(kind == KILN_SYNC_GRID ? KILN__LEVEL__LEVEL_GRID : KILN__LEVEL__LEVEL_CLUSTER,
                      site);
}

static void watch_sync_object(struct kiln_unit *unit, uint32_t level, uint64_t key, uint32_t count,
                              uint32_t site)
{
    running()->level = level;
    running()->key = key;
    struct pause pause = pause_for(WAIT_OBJECT);
    barrier_sync_object(unit, level, key, count, site);
    if (go_on(pause)) {
        settle(party_at_level(level), false);
        restamp();
    }
}

static uint32_t watch_once_begin(struct kiln_unit *unit, uint32_t site)
{
    struct pause pause = pause_for(WAIT_ONCE);
    uint32_t works = barrier_once_begin(unit, site);
    if (go_on(pause))
        settle_block(0, site);
    return works;
}

static void watch_once_end(struct kiln_unit *unit)
{
    pass_block_barrier(timeline_advance(), 0, block_order_of(order.slot)->barrier_site);
    struct pause pause = pause_for(WAIT_NONE);
    barrier_once_end(unit);
    go_on(pause);
}

static void watch_warp_sync(struct kiln_unit *unit, uint32_t mask, uint32_t site)
{
    bool orders = checker.state->unfenced != ALL_SPACES && mask & lane_bit(fiber_of(unit));
    struct pause pause = pause_for(orders ? WAIT_WARP_SYNC : WAIT_NONE);
    warp_sync(unit, mask, site);
    if (!go_on(pause))
        return;
    uint32_t lane = unit->rank % KILN_WARP_UNITS;
    uint32_t lanes =
        MIN(block_of(fiber_of(unit))->fiber_count - (unit->rank - lane), KILN_WARP_UNITS);
    bool is_whole = (~mask << (KILN_WARP_UNITS - lanes)) == 0;
    uint64_t time = settle((struct party){ order.slot - lane, lanes, mask }, is_whole);
    if (is_whole)
        block_order_of(order.slot)->warp_times[warp_index(order.slot)] = time;
    restamp();
}

/* The rest let other units run, but promise no order in memory. */
#define WITHOUT_ORDER(call)                                                                        \
    ({                                                                                             \
        struct pause pause = pause_for(WAIT_NONE);                                                 \
        uint32_t result = (call);                                                                  \
        go_on(pause);                                                                              \
        result;                                                                                    \
    })

static uint32_t watch_shuffle(struct kiln_unit *unit, uint32_t mask, uint32_t value,
                              uint32_t source, uint32_t site)
{
    return WITHOUT_ORDER(warp_shuffle(unit, mask, value, source, site));
}

static uint32_t watch_ballot(struct kiln_unit *unit, uint32_t mask, uint32_t vote, uint32_t site)
{
    return WITHOUT_ORDER(warp_ballot(unit, mask, vote, site));
}

static uint32_t watch_match(struct kiln_unit *unit, uint32_t mask, uint64_t value, uint32_t site)
{
    return WITHOUT_ORDER(warp_match(unit, mask, value, site));
}

static uint32_t watch_active(struct kiln_unit *unit, uint32_t site)
{
    return WITHOUT_ORDER(warp_active(unit, site));
}

static void watch_yield(struct kiln_unit *unit, uint32_t site)
{
    struct pause pause = pause_for(WAIT_NONE);
    team_yield(unit, site);
    go_on(pause);
}

void order_watch(struct kiln_services *services)
{
    services->sync = watch_sync;
    services->sync_object = watch_sync_object;
    services->once_begin = watch_once_begin;
    services->once_end = watch_once_end;
    services->warp_sync = watch_warp_sync;
    services->warp_shuffle = watch_shuffle;
    services->warp_ballot = watch_ballot;
    services->warp_match = watch_match;
    services->warp_active = watch_active;
    services->yield = watch_yield;
}
