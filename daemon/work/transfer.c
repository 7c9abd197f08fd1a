#include "daemon/work/transfer.h"

#include "daemon/server.h"

#include <inttypes.h>

#define BYTES_PER_WORKER (256 * KILN_KIB)

static int locate(const struct context *context, struct command *command,
                  const Kiln__Region *region, const Kiln__Extent *extent, unsigned flags,
                  uint64_t *ret_address, struct kiln_failure *failure)
{
    return accesses_add_region(&command->accesses, context->memory, region, extent, flags,
                               flags == ACCESS_READS ? "the source" : "the destination",
                               ret_address, failure);
}

static int locate_row(const struct context *context, struct command *command, uint64_t buffer,
                      struct span span, unsigned flags, uint64_t *ret_address,
                      struct kiln_failure *failure)
{
    return locate(context, command, &(Kiln__Region){ .buffer = buffer, .offset = span.offset },
                  &(Kiln__Extent){ .row_bytes = span.size, .rows = 1, .slices = 1 }, flags,
                  ret_address, failure);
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
    if (locate(context, command, copy->to, copy->extent, ACCESS_WRITES, &transfer->to, failure) ||
        locate(context, command, copy->from, copy->extent, ACCESS_READS, &transfer->from, failure))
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
    if (locate(context, command, fill->to, fill->extent, ACCESS_WRITES, &command->entry.transfer.to,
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
    int code = locate_row(context, command, write->buffer, (struct span){ write->offset, size },
                          ACCESS_WRITES, &command->entry.transfer.to, failure);
    if (size > KILN_MAX_CHUNK_BYTES)
        return KILN_FAIL(failure, LIMIT, "a write of %zu bytes is over the limit of %" PRIu64, size,
                         KILN_MAX_CHUNK_BYTES);
    if (code)
        return code;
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
    if (locate_row(context, command, read->buffer, (struct span){ read->offset, read->size },
                   ACCESS_READS, &address, failure))
        return failure->code;
    command->unread = (struct span){ address - context->memory->address, read->size };
    return 0;
}

int transfer_prepare_host_step(const struct context *context, const Kiln__HostStep *step,
                               struct command *command, struct kiln_failure *failure)
{
    if (!step->region)
        return 0;
    return accesses_add_region(&command->accesses, context->memory, step->region, step->extent,
                               ACCESS_READS, "the range", NULL, failure);
}
