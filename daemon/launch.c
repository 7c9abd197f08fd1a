#include "daemon/launch.h"

#include "daemon/launch_access.h"
#include "daemon/manifest.h"
#include "daemon/server.h"
#include "daemon/variant.h"
#include "proto/range.h"

#include <inttypes.h>

#define SHAPE "%" PRIu32 "x%" PRIu32 "x%" PRIu32
#define EXTENTS(list) (list)[0], (list)[1], (list)[2]

struct draft {
    const struct context *context;
    const Kiln__Launch *launch;
    const Kiln__Manifest *manifest;
    struct command *command;
    struct kiln_range range;
    bool spread;
    uint64_t shared_bytes;
    uint8_t *sizes; /* Where the next SHARED argument's goes. */
};

static uint64_t volume(const uint32_t extents[3])
{
    return (uint64_t)extents[0] * extents[1] * extents[2];
}

static bool is_narrow(const Kiln__VariantKey *key)
{
    return key->engine == KILN__ENGINE__ENGINE_SIMD && !key->wide_range;
}

static int check_reach(const struct draft *draft, const struct buffer *buffer,
                       struct kiln_failure *failure)
{
    if (buffer && buffer->size > KILN_MAX_NARROW_BYTES && is_narrow(draft->manifest->key) &&
        !draft->range.empty)
        return KILN_FAIL(failure, INVALID,
                         "it is in a buffer of %" PRIu64 " bytes, but a variant that was built "
                         "without wide_range reaches only %d",
                         buffer->size, KILN_MAX_NARROW_BYTES);
    return 0;
}

static int resolve_pointer(const struct draft *draft, const Kiln__Argument *argument, uint64_t *ret,
                           struct kiln_failure *failure)
{
    const struct memory *memory = draft->context->memory;
    if (argument->kind_case == KILN__ARGUMENT__KIND_ADDRESS) {
        *ret = argument->address;
        return check_reach(draft, memory_buffer_at(memory, argument->address), failure);
    }
    struct buffer *buffer = NULL;
    if (memory_find_buffer(memory, argument->buffer, "it", &buffer, failure))
        return failure->code;
    if (argument->offset > buffer->size)
        return KILN_FAIL(failure, INVALID,
                         "it starts at offset %" PRIu64 ", past a buffer of %" PRIu64 " bytes",
                         argument->offset, buffer->size);
    if (argument->size > buffer->size - argument->offset)
        return KILN_FAIL(failure, INVALID,
                         "it has %" PRIu64 " bytes at offset %" PRIu64 ", in a buffer of %" PRIu64
                         " bytes",
                         argument->size, argument->offset, buffer->size);
    *ret = memory->address + buffer->offset + argument->offset;
    return check_reach(draft, buffer, failure);
}

/* Returns where the bytes start. A sum that overflows stays at the largest value. */
static uint64_t add_shared(struct draft *draft, uint64_t bytes, uint64_t alignment)
{
    uint64_t start = draft->shared_bytes;
    if (start <= UINT64_MAX - alignment)
        start = (start + alignment - 1) & -alignment;
    if (__builtin_add_overflow(start, bytes, &draft->shared_bytes))
        draft->shared_bytes = UINT64_MAX;
    return start;
}

static Kiln__Parameter__Kind kind_of(const Kiln__Argument *argument)
{
    if (argument->kind_case == KILN__ARGUMENT__KIND_SHARED_BYTES)
        return KILN__PARAMETER__KIND__SHARED;
    return argument->kind_case == KILN__ARGUMENT__KIND_VALUE ? KILN__PARAMETER__KIND__VALUE
                                                             : KILN__PARAMETER__KIND__POINTER;
}

static int pack_argument(struct draft *draft, const Kiln__Parameter *parameter,
                         const Kiln__Argument *argument, struct kiln_failure *failure)
{
    static const char *const names[] = { "a value", "a buffer", "shared memory" };
    if (argument->kind_case == KILN__ARGUMENT__KIND__NOT_SET)
        return KILN_FAIL(failure, INVALID, "it is empty");
    if (kind_of(argument) != parameter->kind)
        return KILN_FAIL(failure, INVALID, "it is %s, but the kernel takes %s",
                         names[kind_of(argument)], names[parameter->kind]);

    uint64_t word = 0;
    const void *bytes = &word;
    if (parameter->kind == KILN__PARAMETER__KIND__SHARED) {
        word = add_shared(draft, argument->shared_bytes, KILN_ABI_ALIGNMENT);
        if (draft->manifest->key->checked)
            draft->sizes = mempcpy(draft->sizes, &argument->shared_bytes, sizeof(uint64_t));
    } else if (parameter->kind == KILN__PARAMETER__KIND__POINTER) {
        if (resolve_pointer(draft, argument, &word, failure))
            return failure->code;
    } else if (argument->value.len != parameter->size) {
        return KILN_FAIL(failure, INVALID, "it has %zu bytes, but the kernel takes %" PRIu32,
                         argument->value.len, parameter->size);
    } else if (parameter->size > 0) {
        bytes = argument->value.data;
    }
    memcpy(draft->command->payload + parameter->offset, bytes, parameter->size);
    return 0;
}

static int pack_arguments(struct draft *draft, struct kiln_failure *failure)
{
    const Kiln__Manifest *manifest = draft->manifest;
    const Kiln__Launch *launch = draft->launch;
    if (launch->n_arguments != manifest->n_parameters)
        return KILN_FAIL(
            failure, INVALID, "the launch has %zu argument%s, but the kernel takes %zu",
            launch->n_arguments, launch->n_arguments == 1 ? "" : "s", manifest->n_parameters);
    memset(draft->command->payload, 0, draft->command->entry.payload_bytes);
    draft->sizes = draft->command->payload + manifest_sizes_offset(manifest);
    draft->shared_bytes = manifest->shared_bytes;
    add_shared(draft, launch->dynamic_shared_bytes, 1);
    for (size_t i = 0; i < launch->n_arguments; i++) {
        struct kiln_failure why;
        if (pack_argument(draft, manifest->parameters[i], launch->arguments[i], &why))
            return kiln_fail(failure, why.code, "argument %zu ('%.128s') is wrong: %s", i,
                             manifest->parameters[i]->name, why.sentence);
    }
    bool overflows = draft->shared_bytes == UINT64_MAX;
    uint64_t counted = draft->shared_bytes - (overflows ? 0 : manifest->reserved_shared_bytes);
    if (counted > KILN_MAX_SHARED_BYTES)
        return KILN_FAIL(failure, LIMIT,
                         "%" PRIu64 "%s bytes of shared memory in a block are over the limit of "
                         "%" PRIu64,
                         counted, overflows ? " or more" : "", KILN_MAX_SHARED_BYTES);
    return 0;
}

static int find_globals(struct draft *draft, struct kiln_failure *failure)
{
    if (draft->manifest->globals_bytes == 0)
        return 0;
    const struct memory *memory = draft->context->memory;
    struct buffer *buffer = NULL;
    if (memory_find_buffer(memory, draft->launch->globals, "the home of the global variables",
                           &buffer, failure))
        return failure->code;
    if (buffer->size < draft->manifest->globals_bytes)
        return KILN_FAIL(failure, INVALID,
                         "the global variables take %" PRIu64
                         " bytes, but their buffer has %" PRIu64,
                         draft->manifest->globals_bytes, buffer->size);
    draft->command->entry.launch.globals = memory->address + buffer->offset;
    return 0;
}

static int resolve_range(struct draft *draft, struct kiln_failure *failure)
{
    const Kiln__Manifest *manifest = draft->manifest;
    const Kiln__Launch *launch = draft->launch;
    struct kiln_range_rules rules = {
        .required_block = manifest->n_required_block ? manifest->required_block : NULL,
        .required_cluster = manifest->n_required_cluster ? manifest->required_cluster : NULL,
        .max_units_per_block =
            MIN(manifest->max_units_per_block ?: UINT32_MAX, KILN_MAX_UNITS_PER_BLOCK),
        .sees_blocks = true,
    };
    /* Where the launch leaves the block open, the variant's own is the only one that fits. */
    if (launch->n_global_size > 0 && launch->n_block == 0 && !rules.required_block) {
        if (manifest->key->n_block > 0)
            rules.required_block = manifest->key->block;
        else if (draft->spread)
            rules.max_units_per_block =
                MIN(rules.max_units_per_block, draft->context->server->machine.workers);
    }
    return kiln_range_resolve(launch, &rules, &draft->range, failure);
}

static int check_key(const struct draft *draft, struct kiln_failure *failure)
{
    const Kiln__VariantKey *key = draft->manifest->key;
    const struct kiln_range *range = &draft->range;
    if (range->wide && is_narrow(key))
        return KILN_FAIL(failure, INVALID,
                         "the range has ids past %d, but the variant was built without wide_range",
                         INT32_MAX);
    if (key->n_block == 0)
        return 0;
    if (memcmp(key->block, range->block_size, sizeof range->block_size) != 0)
        return KILN_FAIL(failure, INVALID,
                         "the block is " SHAPE ", but the variant was built for " SHAPE,
                         EXTENTS(range->block_size), EXTENTS(key->block));
    if (range->partial_blocks && !key->partial_blocks)
        return KILN_FAIL(failure, INVALID,
                         "a block of " SHAPE
                         " does not divide the global size or offset, but the variant was "
                         "built without partial_blocks",
                         EXTENTS(range->block_size));
    return 0;
}

static int place_spread(struct draft *draft, struct kiln_failure *failure)
{
    const Kiln__Manifest *manifest = draft->manifest;
    uint64_t units = volume(draft->range.block_size);
    unsigned pool = draft->context->server->machine.workers;
    if (manifest->widest_barrier > KILN__LEVEL__LEVEL_BLOCK)
        return KILN_FAIL(
            failure, PLACEMENT,
            "the placement spread runs blocks in turn, but the kernel has a %s barrier",
            manifest->widest_barrier == KILN__LEVEL__LEVEL_GRID ? "grid" : "cluster");
    if (units > pool)
        return KILN_FAIL(failure, PLACEMENT,
                         "a spread block of %" PRIu64 " units needs a worker for each, but the "
                         "pool has %u",
                         units, pool);
    if (manifest->key->engine != KILN__ENGINE__ENGINE_FIBERS)
        return KILN_FAIL(failure, PLACEMENT, "the placement spread needs a variant for fibers");
    draft->command->entry.launch.placement = KILN_PLACE_SPREAD;
    draft->command->workers = units;
    return 0;
}

static int place(struct draft *draft, struct kiln_failure *failure)
{
    if (draft->spread)
        return place_spread(draft, failure);
    const struct server *server = draft->context->server;
    Kiln__Level barrier = draft->manifest->widest_barrier;
    uint64_t blocks = volume(draft->range.blocks);
    uint64_t together =
        barrier >= KILN__LEVEL__LEVEL_CLUSTER ? volume(draft->range.cluster_size) : 1;
    draft->command->workers = MIN(blocks / together, server->machine.workers);
    if (barrier != KILN__LEVEL__LEVEL_GRID &&
        draft->launch->placement != KILN__PLACEMENT__PLACEMENT_COOPERATIVE)
        return 0;

    uint32_t units = volume(draft->range.block_size);
    uint64_t limit =
        kiln_resident_blocks(draft->manifest, units, draft->shared_bytes, server->resident_bytes);
    if (blocks > limit)
        return KILN_FAIL(failure, PLACEMENT,
                         "a grid of %" PRIu64 " blocks must be live at once, which is over the "
                         "resident limit of %" PRIu64 " blocks of %" PRIu32 " units",
                         blocks, limit, units);
    draft->command->entry.launch.placement = KILN_PLACE_GANG;
    return 0;
}

static void fill_entry(const struct draft *draft)
{
    struct command *command = draft->command;
    const struct kiln_range *range = &draft->range;
    struct kiln_launch_entry *entry = &command->entry.launch;
    command->entry.kind = KILN_ENTRY_LAUNCH;
    entry->variant = command->variant->serial;
    entry->timeout_ns = draft->launch->timeout_ns;
    entry->dimensions = range->dimensions;
    entry->shared_bytes = draft->shared_bytes;
    entry->dynamic_shared_bytes = draft->launch->dynamic_shared_bytes;
    entry->workers = command->workers;
    entry->report_benign_races = draft->launch->report_benign_races;
    for (int d = 0; d < 3; d++) {
        entry->global_size[d] = range->global_size[d];
        entry->global_offset[d] = range->global_offset[d];
        entry->blocks[d] = range->blocks[d];
        entry->block_size[d] = range->block_size[d];
        entry->cluster_size[d] = range->cluster_size[d];
    }
}

int launch_prepare(struct context *context, const Kiln__Launch *launch, struct command *command,
                   struct kiln_failure *failure)
{
    int code = variant_acquire(context, launch->variant, &command->variant, failure);
    launch_add_accesses(&command->accesses, context->memory, launch,
                        command->variant ? command->variant->manifest : NULL);
    if (launch->refusal)
        command->error = error_copy(context_owner(context), launch->refusal, KILN__CODE__INVALID);
    if (code || command->error)
        return code;
    if (context->server->stopping)
        return KILN_FAIL(failure, CANCELLED, "kilnd is stopping, and takes no more launches");
    Kiln__Placement placement = launch->placement;
    if ((unsigned)placement > KILN__PLACEMENT__PLACEMENT_COOPERATIVE)
        return KILN_FAIL(failure, UNSUPPORTED, "kilnd knows no placement %d", placement);

    struct draft draft = { context, launch, command->variant->manifest, command };
    if (placement == KILN__PLACEMENT__PLACEMENT_DEFAULT &&
        draft.manifest->widest_barrier != KILN__LEVEL__LEVEL_NONE)
        placement = context->server->options->placement;
    draft.spread = placement == KILN__PLACEMENT__PLACEMENT_SPREAD;
    if (resolve_range(&draft, failure) || pack_arguments(&draft, failure) ||
        find_globals(&draft, failure))
        return failure->code;
    if (draft.range.empty) {
        command->kind = COMMAND_MARK;
        accesses_ignore(&command->accesses);
        return 0;
    }
    if (check_key(&draft, failure) || place(&draft, failure))
        return failure->code;
    if (draft.manifest->key->checked)
        command->workers = 1;
    fill_entry(&draft);
    return 0;
}
