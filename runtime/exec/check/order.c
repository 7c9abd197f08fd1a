/* A barrier of a whole warp, block, cluster or grid is just a time: all that its units did before
 * that time precedes all that they do later. Any other order, as from a partial mask, a barrier
 * object or a flag, goes into vector clocks, whose keys stand for units and for such wholes. */
#include "runtime/exec/check/order.h"

#include "runtime/exec/check/findings.h"
#include "runtime/exec/check/witness.h"

#undef uthash_malloc
#undef uthash_free
#define uthash_malloc(bytes) scratch_take(bytes)
#define uthash_free(pointer, bytes) ((void)0)

enum {
    /* A key is a block's number and then one of these. */
    KEY_UNIT = 0,
    KEY_SIGNALS = KILN_MAX_UNITS_PER_BLOCK, /* Only a unit's atomic and volatile accesses. */
    KEY_WARP = KEY_SIGNALS + KILN_MAX_UNITS_PER_BLOCK,
    KEY_BLOCK = KEY_WARP + WARPS,
    KEY_CLUSTER = KEY_BLOCK + KILN_CHECK_SPACES, /* Of the cluster's first block. */
    KEYS_PER_BLOCK = 4 * KILN_MAX_UNITS_PER_BLOCK,
};

struct flag {
    const void *address;
    uint64_t time;
    struct clock *clock;
    UT_hash_handle hh;
};

static uint32_t count_slots(void)
{
    return checker->job->layout.blocks << checker->timeline.rank_bits;
}

static uint64_t block_number(uint32_t slot)
{
    return checker->timeline.team * checker->job->layout.blocks + slot_block(slot);
}

static uint64_t key_of(uint64_t block, uint32_t part)
{
    if (part == KEY_CLUSTER)
        block -= block % checker->job->layout.cluster_blocks;
    return block * KEYS_PER_BLOCK + part;
}

/* Questions ------------------------------------------------------------------------------------ */

static bool is_same_block(uint64_t record)
{
    return record >= checker->state->team_time &&
           slot_block(record_slot(record)) == slot_block(checker->order.slot);
}

static bool is_same_cluster(uint64_t record)
{
    return record >= checker->state->team_time &&
           slot_block(record_slot(record)) / checker->job->layout.cluster_blocks ==
               slot_block(checker->order.slot) / checker->job->layout.cluster_blocks;
}

bool order_is_same_warp(uint64_t record)
{
    return is_same_block(record) &&
           warp_index(record_slot(record)) == warp_index(checker->order.slot);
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
    return access_at(record_access(record))->flags & (KILN_ACCESS_ATOMIC | KILN_ACCESS_VOLATILE) &&
           record < clock_time(clock, key_of(block, KEY_SIGNALS + slot_rank(slot)));
}

bool order_precedes(uint64_t record, enum kiln_check_space space)
{
    const struct block_order *block = block_order_of(checker->order.slot);
    if (record < checker->state->settled_time ||
        (record < block->times[space] && is_same_block(record)) ||
        (record < block->warp_times[warp_index(checker->order.slot)] &&
         order_is_same_warp(record)) ||
        (record < block->cluster_time && is_same_cluster(record)))
        return true;
    const struct clock *known = running()->knowledge.known;
    return known && clock_covers(known, record, space);
}

void order_explain(uint64_t record, enum kiln_check_space space, struct finding *race)
{
    const struct block_order *block = block_order_of(checker->order.slot);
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

void order_look_from_block(void)
{
    struct kiln_check *state = checker->state;
    const struct block_order *block = block_order_of(checker->order.slot);
    bool shares_with_others = checker->job->layout.cluster_blocks > 1;
    state->horizons[KILN_CHECK_SHARED] =
        MAX(state->team_time,
            shares_with_others ? block->cluster_time : block->times[KILN_CHECK_SHARED]);
    /* A block's barriers say nothing of the records that other live blocks have left. */
    state->horizons[KILN_CHECK_GLOBAL] =
        checker->job->layout.blocks > 1 ? 0 : block->times[KILN_CHECK_GLOBAL];
    objects_view_block(slot_block(checker->order.slot));
    restamp();
}

void order_begin(void)
{
    timeline_begin();
    clocks_begin();
    checker->order = (struct order){
        .witnesses = scratch_take(count_slots() * sizeof(struct witness)),
        .blocks = scratch_take(checker->job->layout.blocks * sizeof(struct block_order)),
    };
    order_look_from_block();
}

void order_block_begins(uint32_t index)
{
    if (index == 0) {
        timeline_next_team();
        for (uint32_t slot = 0; checker->order.has_clocks && slot < count_slots(); slot++)
            adopt(&checker->order.witnesses[slot].knowledge, (struct knowledge){ 0 });
    }
    checker->order.blocks[index].barrier_site = 0;
    checker->order.slot = index << checker->timeline.rank_bits;
    order_look_from_block();
}

void order_add_past(struct clock **clock, uint32_t slot, uint64_t time)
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
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i].time > checker->state->team_time)
            clock_raise(clock, key_of(block_number(slot), parts[i].part), parts[i].time);
    checker->order.has_clocks = true;
}

/* Fences and flags ----------------------------------------------------------------------------- */

void order_fence(void)
{
    struct knowledge *knowledge = &running()->knowledge;
    clock_set(&knowledge->fenced, knowledge->known);
    order_add_past(&knowledge->fenced, checker->order.slot, timeline_advance());
    restamp();
}

static struct flag *find_flag(const struct place *place)
{
    struct flag *flag;
    HASH_FIND_PTR(checker->order.flags, &place->address, flag);
    /* The next block gets the same shared memory. */
    if (flag && place->object->space == KILN_CHECK_SHARED && flag->time < checker->state->team_time)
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
    if (!checker->order.has_clocks && !(flags & KILN_ACCESS_RELEASES))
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
        HASH_ADD_PTR(checker->order.flags, address, flag);
    }
    flag->time = checker->timeline.now;
    clock_join(&flag->clock, knowledge->fenced);
    /* Its readers also come after this very write, and so may reset the flag. */
    clock_raise(
        &flag->clock,
        key_of(block_number(checker->order.slot), KEY_SIGNALS + slot_rank(checker->order.slot)),
        checker->timeline.now + checker->timeline.tick);
}
