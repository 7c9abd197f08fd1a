/* A cell cannot remember every read. It keeps the first that nothing has ordered since, which is
 * enough while each unit runs from one barrier to the next in one go; and the latest, for the warp
 * operations and polls that interleave them. Forgetting can hide a race, but never invents one. */
#include "runtime/exec/check/races.h"

#include "runtime/exec/check/findings.h"
#include "runtime/exec/check/order.h"

/* One access, at one of its cells. */
struct visit {
    uint32_t number;
    const struct place *place;
    uint64_t index;
    struct kiln_cell *cell;
};

#define FOR_EACH_CELL(visit, number, place, bytes)                                                 \
    for (struct visit visit = { number, place, 0, &(place)->object->cells[(place)->cell] };        \
         visit.index * (place)->object->granule < (bytes); visit.index++, visit.cell++)

static uint64_t own_record(const struct visit *visit)
{
    return checker->state->stamp | (uint64_t)visit->number << KILN_RECORD_ACCESS_SHIFT;
}

static bool is_concurrent(const struct visit *visit, uint64_t record)
{
    enum kiln_check_space space = visit->place->object->space;
    return !kiln_surely_precedes(checker->state, record, space) && !order_precedes(record, space);
}

static uint32_t flags_of(uint64_t record)
{
    return access_at(record_access(record))->flags;
}

static void report(const struct visit *visit, uint64_t record, enum excuse excuse)
{
    if (excuse && !checker->job->entry.launch.report_benign_races)
        return;
    struct finding finding = {
        KILN__CODE__RACE,
        .site = access_at(visit->number)->site,
        .other_site = access_at(record_access(record))->site,
        .access = visit->number,
        .place = *visit->place,
        .race = { .other_access = record_access(record), .excuse = excuse },
    };
    finding.place.offset += visit->index * visit->place->object->granule;
    struct finding *added = findings_add(finding);
    if (added)
        order_explain(record, visit->place->object->space, added);
}

/* For a record that is concurrent with the visit, where one of them writes. */
static void conflict(const struct visit *visit, uint64_t record, enum excuse excuse)
{
    const uint32_t strong = KILN_ACCESS_ATOMIC | KILN_ACCESS_VOLATILE;
    uint32_t mine = access_at(visit->number)->flags, theirs = flags_of(record);
    if (mine & theirs & KILN_ACCESS_ATOMIC)
        return;
    if (mine & strong && theirs & strong && order_is_flag(visit->place))
        excuse = EXCUSE_VOLATILE_FLAG;
    else if ((mine | theirs) & KILN_ACCESS_VOLATILE && order_is_same_warp(record))
        excuse = EXCUSE_VOLATILE_WARP;
    report(visit, record, excuse);
}

static void hold_against(const struct visit *visit, uint64_t record)
{
    if (is_concurrent(visit, record))
        conflict(visit, record, EXCUSE_NONE);
}

static uint64_t *atomic_of(const struct visit *visit)
{
    return &visit->place->object->atomics[visit->place->cell + visit->index];
}

static void hold_against_atomic(const struct visit *visit)
{
    if (visit->place->object->atomics)
        hold_against(visit, *atomic_of(visit));
}

static void remember_read(const struct visit *visit, uint64_t record)
{
    visit->cell->reads[is_concurrent(visit, visit->cell->reads[0])] = record;
}

void races_read(uint32_t number, const struct place *place, size_t bytes)
{
    FOR_EACH_CELL(visit, number, place, bytes)
    {
        hold_against(&visit, visit.cell->write);
        hold_against_atomic(&visit);
        remember_read(&visit, own_record(&visit));
    }
}

/* Returns the read if it must still be remembered after the write. `agrees` says that the write
 * stores what another unit's has stored. */
static uint64_t overwrite_read(const struct visit *visit, uint64_t record, bool changes_nothing,
                               bool agrees)
{
    if (!is_concurrent(visit, record))
        return 0;
    /* Unless the writes agree, their own race tells of it. */
    if (record & KILN_RECORD_OUTDATED) {
        if (agrees)
            conflict(visit, record, EXCUSE_NONE);
        return 0;
    }
    /* Those that have read since the other unit's write saw the same value too. */
    bool is_excused = agrees || (changes_nothing && record & KILN_RECORD_EXCUSED);
    conflict(visit, record, is_excused ? EXCUSE_SAME_VALUE : EXCUSE_NONE);
    return record | (is_excused ? KILN_RECORD_EXCUSED : 0);
}

void races_write(uint32_t number, const struct place *place, size_t bytes, bool changes_nothing)
{
    FOR_EACH_CELL(visit, number, place, bytes)
    {
        struct kiln_cell *cell = visit.cell;
        bool races = is_concurrent(&visit, cell->write), agrees = races && changes_nothing;
        if (races)
            conflict(&visit, cell->write, agrees ? EXCUSE_SAME_VALUE : EXCUSE_NONE);
        hold_against_atomic(&visit);
        uint64_t outdated = kiln_outdated_record(cell, !changes_nothing);
        for (int i = 0; i < 2; i++)
            cell->reads[i] = overwrite_read(&visit, cell->reads[i], changes_nothing, agrees);
        /* This unit may yet write another value, so the write that it excused is kept. */
        if (agrees)
            remember_read(&visit, cell->write | KILN_RECORD_EXCUSED);
        else if (!races && !cell->reads[0] && !cell->reads[1])
            cell->reads[1] = outdated;
        cell->write = own_record(&visit);
    }
}

/* A plain read conflicts with more than an atomic one does, so it keeps its place. */
static void remember_atomic_read(const struct visit *visit)
{
    uint64_t *reads = visit->cell->reads;
    bool is_taken = reads[0] >= checker->state->settled_time &&
                    (!(flags_of(reads[0]) & KILN_ACCESS_ATOMIC) || is_concurrent(visit, reads[0]));
    reads[is_taken] = own_record(visit);
}

void races_atomic(uint32_t number, const struct place *place, size_t bytes)
{
    FOR_EACH_CELL(visit, number, place, bytes)
    {
        struct kiln_cell *cell = visit.cell;
        hold_against(&visit, cell->write);
        if (!(access_at(number)->flags & KILN_ACCESS_WRITES)) {
            remember_atomic_read(&visit);
            continue;
        }
        hold_against(&visit, cell->reads[0]);
        if (!(cell->reads[1] & KILN_RECORD_OUTDATED))
            hold_against(&visit, cell->reads[1]);
        if (!is_concurrent(&visit, *atomic_of(&visit)))
            *atomic_of(&visit) = own_record(&visit);
        /* Shared memory counts as defined by the record of its write. */
        if (place->object->space == KILN_CHECK_SHARED)
            cell->write = cell->write < checker->state->team_time
                              ? own_record(&visit)
                              : cell->write & ~(uint64_t)KILN_RECORD_UNDEFINED;
    }
}
