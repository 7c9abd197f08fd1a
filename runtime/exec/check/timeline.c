/* A record has no room for its block. Teams run one after another, so its time tells the team:
 * each gets a lap of ticks, and only one that needs more costs an entry in a table. */
#include "runtime/exec/check/timeline.h"

#include "proto/cleanup.h"
#include "runtime/exec/geometry.h"
#include "runtime/exec/team.h"

enum { LAP_TICKS = 256 };

struct timeline timeline;

/* From `time` on, each lap is the next team's. */
static struct stretch {
    uint64_t time, team;
} *stretches;
static size_t stretch_count;

static uint32_t bits_for(uint64_t count)
{
    return count > 1 ? 64 - __builtin_clzll(count - 1) : 0;
}

static uint64_t lap(void)
{
    return timeline.tick * LAP_TICKS;
}

static uint64_t advance_by(uint64_t step)
{
    if (timeline.now > UINT64_MAX / 2 || step > UINT64_MAX / 4) {
        struct fault fault = { 0 };
        KILN_FAIL(&fault.failure, LIMIT, "the launch has more barriers than the checker can count");
        guard_fail(&fault);
    }
    uint64_t time = align_up(timeline.now + timeline.tick, step);
    this_worker->check_memory->time = time + timeline.tick;
    return timeline.now = time;
}

uint64_t timeline_advance(void)
{
    return advance_by(timeline.tick);
}

static void add_stretch(void)
{
    if ((stretch_count & (stretch_count - 1)) == 0) {
        struct stretch *larger = scratch_take(MAX(2 * stretch_count, 1) * sizeof *stretches);
        if (stretch_count)
            memcpy(larger, stretches, stretch_count * sizeof *stretches);
        stretches = larger;
    }
    stretches[stretch_count++] = (struct stretch){ timeline.now, timeline.team };
}

void timeline_begin(void)
{
    timeline = (struct timeline){
        .slot_shift = KILN_RECORD_ACCESS_SHIFT + bits_for(checker.tables.access_count),
        .rank_bits = bits_for(team_layout.block_fibers),
        .now = this_worker->check_memory->time,
    };
    timeline.tick =
        UINT64_C(1) << (timeline.slot_shift + timeline.rank_bits + bits_for(team_layout.blocks));
    checker.state->slot_mask = timeline.tick - (UINT64_C(1) << timeline.slot_shift);
    checker.state->settled_time = checker.state->team_time = advance_by(lap());
    stretch_count = 0;
    add_stretch();
}

void timeline_next_team(void)
{
    uint64_t expected = checker.state->team_time + lap();
    timeline.team++;
    checker.state->team_time = advance_by(lap());
    if (checker.state->team_time != expected)
        add_stretch();
}

static uint64_t team_at(uint64_t time)
{
    if (time >= checker.state->team_time)
        return timeline.team;
    size_t low = 0, high = stretch_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(stretches[middle].time <= time ? &low : &high) = middle;
    }
    uint64_t team = stretches[low].team + (time - stretches[low].time) / lap();
    return high < stretch_count ? MIN(team, stretches[high].team - 1) : team;
}

uint64_t record_block(uint64_t record)
{
    return team_at(record) * team_layout.blocks + slot_block(record_slot(record));
}

struct whereabouts record_whereabouts(uint64_t record)
{
    struct whereabouts where = { access_at(record_access(record))->site, true, true };
    uint64_t number = record_block(record);
    team_block_id(number / team_layout.cluster_blocks, number % team_layout.cluster_blocks,
                  where.block);
    struct kiln_block block = { &job.grid };
    place_block(&block, where.block);
    unflatten(slot_rank(record_slot(record)), block.size, where.unit);
    return where;
}
