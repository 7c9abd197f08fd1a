#include "runtime/exec/services.h"

#include "runtime/device/texture.h"
#include "runtime/exec/barrier.h"
#include "runtime/exec/divergence.h"
#include "runtime/exec/errors.h"
#include "runtime/exec/exchange.h"
#include "runtime/exec/print.h"
#include "runtime/exec/routines.h"
#include "runtime/exec/team.h"
#include "runtime/exec/textures.h"
#include "runtime/exec/warp.h"

enum { MAX_CONDITION_BYTES = 512 };

static uint64_t read_clock(struct kiln_unit *unit)
{
    (void)unit;
    return now_ns();
}

static uint32_t is_in_code(struct kiln_unit *unit, const void *address)
{
    (void)unit;
    runner_shield(this_runner);
    bool found = variants_hold((uintptr_t)address);
    runner_expose(this_runner);
    return found;
}

static void trap(struct kiln_unit *unit, uint32_t kind, const char *text, uint32_t site)
{
    struct fault fault = { .where = whereabouts_of(unit, site) };
    fault.where.has_unit = fault.where.has_block;
    if (kind == KILN_TRAP_ASSERTION)
        KILN_FAIL(&fault.failure, ASSERTION, "the assertion `%.*s` failed", MAX_CONDITION_BYTES,
                  text);
    else if (kind == KILN_TRAP_UNREACHABLE)
        KILN_FAIL(&fault.failure, TRAP, "control reached code that must be unreachable");
    else if (kind >= KILN_TRAP_NO_TEXTURE)
        word_texture_trap(kind, (uintptr_t)text, &fault.failure);
    else
        KILN_FAIL(&fault.failure, TRAP, "the kernel called a trap");
    runner_fail(&fault);
}

static void require_rank(struct kiln_unit *unit, uint32_t rank, uint32_t blocks, uint32_t site)
{
    if (rank < blocks)
        return;
    struct fault fault = { .where = whereabouts_of(unit, site) };
    KILN_FAIL(&fault.failure, MEMORY_FAULT,
              "the shared memory of block %u was asked for in a cluster of %u", rank, blocks);
    runner_fail(&fault);
}

static void *map_shared(struct kiln_unit *unit, void *shared, uint32_t rank, uint32_t site)
{
    require_rank(unit, rank, volume(unit->block->grid->cluster_size), site);
    const struct block *blocks = block_of(fiber_of(unit))->cluster->blocks;
    /* The address may be one that was mapped before, and so lie in any block of the cluster. */
    uintptr_t offset = (uintptr_t)shared - (uintptr_t)blocks[0].abi.shared;
    uintptr_t stride = job_of(unit)->layout.shared_stride;
    return (uint8_t *)blocks[rank].abi.shared + (stride ? offset % stride : 0);
}

const struct kiln_services team_services = {
    .sync = barrier_sync,
    .sync_object = barrier_sync_object,
    .once_begin = barrier_once_begin,
    .once_end = barrier_once_end,
    .warp_sync = warp_sync,
    .warp_shuffle = warp_shuffle,
    .warp_ballot = warp_ballot,
    .warp_match = warp_match,
    .warp_active = warp_active,
    .sub_group = warp_sub_group,
    .map_shared = map_shared,
    .yield = team_yield,
    .print = print,
    .routine = routines_call,
    .clock = read_clock,
    .is_in_code = is_in_code,
    .trap = trap,
    .diverged = diverge_in_block,
};

#define UNUSED __attribute__((unused))

static void lone_sync(UNUSED struct kiln_unit *unit, UNUSED uint32_t which, UNUSED uint32_t site)
{
}

static void lone_sync_object(struct kiln_unit *unit, UNUSED uint32_t level, UNUSED uint64_t key,
                             uint32_t count, uint32_t site)
{
    if (count > 1)
        diverge_alone(unit, count, site);
}

static uint32_t lone_one(UNUSED struct kiln_unit *unit, UNUSED uint32_t site)
{
    return 1;
}

static void lone_once_end(UNUSED struct kiln_unit *unit)
{
}

static uint32_t lone_shuffle(UNUSED struct kiln_unit *unit, UNUSED uint32_t mask, uint32_t value,
                             UNUSED uint32_t source, UNUSED uint32_t site)
{
    return value;
}

static uint32_t lone_ballot(UNUSED struct kiln_unit *unit, uint32_t mask, uint32_t vote,
                            UNUSED uint32_t site)
{
    return mask & (vote != 0);
}

static uint32_t lone_match(UNUSED struct kiln_unit *unit, uint32_t mask, UNUSED uint64_t value,
                           UNUSED uint32_t site)
{
    return mask & 1;
}

static uint64_t lone_sub_group(UNUSED struct kiln_unit *unit, uint32_t width, uint64_t value,
                               uint32_t source, uint32_t how, UNUSED uint32_t site)
{
    struct exchange exchange = { how, width, 1, { value }, { source } };
    exchange_values(&exchange);
    return exchange.values[0];
}

static void *lone_map_shared(struct kiln_unit *unit, void *shared, uint32_t rank, uint32_t site)
{
    require_rank(unit, rank, 1, site);
    return shared;
}

/* A kernel that says that it polls always has a team. */
static void lone_yield(UNUSED struct kiln_unit *unit, UNUSED uint32_t site)
{
}

const struct kiln_services lone_services = {
    .sync = lone_sync,
    .sync_object = lone_sync_object,
    .once_begin = lone_one,
    .once_end = lone_once_end,
    .warp_sync = lone_sync,
    .warp_shuffle = lone_shuffle,
    .warp_ballot = lone_ballot,
    .warp_match = lone_match,
    .warp_active = lone_one,
    .sub_group = lone_sub_group,
    .map_shared = lone_map_shared,
    .yield = lone_yield,
    .print = print,
    .routine = routines_call,
    .clock = read_clock,
    .is_in_code = is_in_code,
    .trap = trap,
    .diverged = diverge_in_block,
};
