/* A record has no room for its block. Teams run one after another, so its time tells the team:
 * each gets a lap of ticks, and only one that needs more costs an entry in a table. */
#include "runtime/exec/check/timeline.h"

#include "proto/cleanup.h"
#include "runtime/exec/geometry.h"
#include "runtime/exec/team.h"

enum { LAP_TICKS = 256 };

/* From `time` on, each lap is the next team's. */
struct stretch {
    uint64_t time, team;
};

static uint32_t bits_for(uint64_t count)
{
    return count > 1 ? 64 - __builtin_clzll(count - 1) : 0;
}

static uint64_t lap(void)
{
    return checker->timeline.tick * LAP_TICKS;
}

static uint64_t advance_by(uint64_t step)
{
    if (checker->timeline.now > UINT64_MAX / 2 || step > UINT64_MAX / 4) {
        struct fault fault = { 0 };
        KILN_FAIL(&fault.failure, LIMIT, "the launch has more barriers than the checker can count");
        runner_fail(&fault);
    }
    uint64_t time = align_up(checker->timeline.now + checker->timeline.tick, step);
    this_runner->check_memory->time = time + checker->timeline.tick;
    return checker->timeline.now = time;
}

uint64_t timeline_advance(void)
{
    return advance_by(checker->timeline.tick);
}

static void add_stretch(void)
{
    if ((checker->timeline.stretch_count & (checker->timeline.stretch_count - 1)) == 0) {
        struct stretch *larger = scratch_take(MAX(2 * checker->timeline.stretch_count, 1) *
                                              sizeof *checker->timeline.stretches);
        if (checker->timeline.stretch_count)
            memcpy(larger, checker->timeline.stretches,
                   checker->timeline.stretch_count * sizeof *checker->timeline.stretches);
        checker->timeline.stretches = larger;
    }
    checker->timeline.stretches[checker->timeline.stretch_count++] =
        (struct stretch){ checker->timeline.now, checker->timeline.team };
}

void timeline_begin(void)
{
    checker->timeline = (struct timeline){
        .slot_shift = KILN_RECORD_ACCESS_SHIFT + bits_for(checker->tables.access_count),
        .rank_bits = bits_for(checker->job->layout.block_fibers),
        .now = this_runner->check_memory->time,
    };
    checker->timeline.tick = UINT64_C(1)
                             << (checker->timeline.slot_shift + checker->timeline.rank_bits +
                                 bits_for(checker->job->layout.blocks));
    checker->state->slot_mask =
        checker->timeline.tick - (UINT64_C(1) << checker->timeline.slot_shift);
    checker->state->settled_time = checker->state->team_time = advance_by(lap());
    add_stretch();
}

void timeline_next_team(void)
{
    uint64_t expected = checker->state->team_time + lap();
    checker->timeline.team++;
    checker->state->team_time = advance_by(lap());
    if (checker->state->team_time != expected)
        add_stretch();
}

static uint64_t team_at(uint64_t time)
{
    if (time >= checker->state->team_time)
        return checker->timeline.team;
    size_t low = 0, high = checker->timeline.stretch_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(checker->timeline.stretches[middle].time <= time ? &low : &high) = middle;
    }
    uint64_t team = checker->timeline.stretches[low].team +
                    (time - checker->timeline.stretches[low].time) / lap();
    return high < checker->timeline.stretch_count
               ? MIN(team, checker->timeline.stretches[high].team - 1)
               : team;
}

uint64_t record_block(uint64_t record)
{
    return team_at(record) * checker->job->layout.blocks + slot_block(record_slot(record));
}

struct whereabouts record_whereabouts(uint64_t record)
{
    struct whereabouts where = { access_at(record_access(record))->site, true, true };
    uint64_t number = record_block(record);
    team_block_id(&checker->job->layout, number / checker->job->layout.cluster_blocks,
                  number % checker->job->layout.cluster_blocks, where.block);
    struct kiln_block block = { &checker->job->grid };
    place_block(&block, where.block);
    unflatten(slot_rank(record_slot(record)), block.size, where.unit);
    return where;
}
