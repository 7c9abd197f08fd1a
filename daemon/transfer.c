#include "daemon/transfer.h"

#include "daemon/server.h"
#include "proto/region.h"

#include <inttypes.h>

#define BYTES_PER_WORKER (256 * KILN_KIB)

static int locate(const struct context *context, const Kiln__Region *region,
                  const Kiln__Extent *extent, const char *role, uint64_t *ret_address,
                  struct kiln_failure *failure)
{
    if (!region || !extent)
        return KILN_FAIL(failure, INVALID, "%s lacks its region or its extent", role);
    const struct buffer *buffer = NULL;
    if (memory_find_buffer(context->memory, region->buffer, role, &buffer, failure) ||
        kiln_region_check(region, extent, buffer->size, role, failure))
        return failure->code;
    *ret_address = context->memory->address + buffer->offset + region->offset;
    return 0;
}

static int locate_row(const struct context *context, uint64_t buffer, uint64_t offset,
                      uint64_t size, const char *role, uint64_t *ret_address,
                      struct kiln_failure *failure)
{
    return locate(context, &(Kiln__Region){ .buffer = buffer, .offset = offset },
                  &(Kiln__Extent){ .row_bytes = size, .rows = 1, .slices = 1 }, role, ret_address,
                  failure);
}

/* Rows do not overlap and lie within a buffer, so their sum cannot overflow. */
static void shape(const struct context *context, struct command *command, enum kiln_entry_kind kind,
                  const Kiln__Region *to, const Kiln__Extent *extent)
{
    uint64_t bytes = extent->row_bytes * extent->rows * extent->slices;
    if (bytes == 0) {
        command->kind = COMMAND_MARK;
        return;
    }
    command->workers = MIN(bytes / BYTES_PER_WORKER + 1, context->server->machine.workers);
    command->entry.kind = kind;
    struct kiln_transfer_entry *transfer = &command->entry.transfer;
    transfer->to_row_pitch = to->row_pitch;
    transfer->to_slice_pitch = to->slice_pitch;
    transfer->row_bytes = extent->row_bytes;
    transfer->rows = extent->rows;
    transfer->slices = extent->slices;
}

int transfer_prepare_copy(const struct context *context, const Kiln__Copy *copy,
                          struct command *command, struct kiln_failure *failure)
{
    struct kiln_transfer_entry *transfer = &command->entry.transfer;
    if (locate(context, copy->to, copy->extent, "the destination", &transfer->to, failure) ||
        locate(context, copy->from, copy->extent, "the source", &transfer->from, failure))
        return failure->code;
    transfer->from_row_pitch = copy->from->row_pitch;
    transfer->from_slice_pitch = copy->from->slice_pitch;
    shape(context, command, KILN_ENTRY_COPY, copy->to, copy->extent);
    return 0;
}

int transfer_prepare_fill(const struct context *context, const Kiln__Fill *fill,
                          struct command *command, struct kiln_failure *failure)
{
    size_t period = fill->pattern.len;
    if (locate(context, fill->to, fill->extent, "the destination", &command->entry.transfer.to,
               failure))
        return failure->code;
    if (period > KILN_MAX_PATTERN_BYTES)
        return KILN_FAIL(failure, LIMIT, "a pattern of %zu bytes is over the limit of %d", period,
                         KILN_MAX_PATTERN_BYTES);
    if (period == 0 || fill->extent->row_bytes % period != 0)
        return KILN_FAIL(failure, INVALID,
                         "a pattern of %zu bytes does not divide a row of %" PRIu64 " bytes",
                         period, fill->extent->row_bytes);
    memcpy(command->payload, fill->pattern.data, period);
    shape(context, command, KILN_ENTRY_FILL, fill->to, fill->extent);
    return 0;
}

int transfer_prepare_write(const struct context *context, const Kiln__Write *write,
                           struct command *command, struct kiln_failure *failure)
{
    size_t size = write->data.len;
    if (size > KILN_MAX_CHUNK_BYTES)
        return KILN_FAIL(failure, LIMIT, "a write of %zu bytes is over the limit of %" PRIu64, size,
                         KILN_MAX_CHUNK_BYTES);
    if (locate_row(context, write->buffer, write->offset, size, "the destination",
                   &command->entry.transfer.to, failure))
        return failure->code;
    if (size == 0) {
        command->kind = COMMAND_MARK;
        return 0;
    }
    command->entry.kind = KILN_ENTRY_WRITE;
    memcpy(command->payload, write->data.data, size);
    return 0;
}

int transfer_prepare_read(const struct context *context, const Kiln__Read *read,
                          struct command *command, struct kiln_failure *failure)
{
    uint64_t address = 0;
    if (locate_row(context, read->buffer, read->offset, read->size, "the source", &address,
                   failure))
        return failure->code;
    command->unread = (struct span){ address - context->memory->address, read->size };
    return 0;
}

int transfer_check_host_step(const struct context *context, const Kiln__HostStep *step,
                             struct kiln_failure *failure)
{
    uint64_t address;
    return step->region
               ? locate(context, step->region, step->extent, "the range", &address, failure)
               : 0;
}
