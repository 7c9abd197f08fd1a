#include "client/lib/copy.h"

#include "client/lib/move.h"
#include "client/lib/pages.h"
#include "client/lib/stream.h"

#include <sys/param.h>

/* What the courier has in flight at once. */
enum { MAX_READS = 64, MAX_WRITE_BYTES = 4 << 20 };

static uint64_t row_offset(const struct kiln_copy *copy, const struct kiln_side *side, uint64_t row)
{
    uint64_t rows = copy->extent.rows;
    return side->offset + row / rows * side->slice_pitch + row % rows * side->row_pitch;
}

static uint8_t *row_address(const struct kiln_copy *copy, const struct kiln_side *side,
                            uint64_t row)
{
    uint8_t *base = side->allocation ? (uint8_t *)side->allocation->address : side->host;
    return base + row_offset(copy, side, row);
}

static uint64_t row_count(const struct kiln_copy *copy)
{
    return copy->extent.rows * copy->extent.slices;
}

static void carry(kiln_stream *courier, Kiln__Command *command)
{
    command->carries = true;
    kiln_stream_submit(courier, command, false);
}

static kiln_code upload(kiln_stream *courier, const struct kiln_copy *copy)
{
    Kiln__Write write = KILN__WRITE__INIT;
    write.buffer = copy->to.allocation->id;
    uint64_t in_flight = 0;
    for (uint64_t row = 0; row < row_count(copy); row++) {
        for (uint64_t done = 0; done < copy->extent.row_bytes; done += write.data.len) {
            write.offset = row_offset(copy, &copy->to, row) + done;
            write.data.data = row_address(copy, &copy->from, row) + done;
            write.data.len = MIN(copy->extent.row_bytes - done, KILN_MAX_CHUNK_BYTES);
            carry(courier, KILN_COMMAND(WRITE, write, &write));
            in_flight += MAX(write.data.len, KILN_KIB);
            if (in_flight < MAX_WRITE_BYTES)
                continue;
            in_flight = 0;
            kiln_code code = kiln_stream_sync(courier);
            if (code)
                return code;
        }
    }
    return kiln_stream_sync(courier);
}

static kiln_code check_read(struct kiln_channel *channel, const struct kiln_call *call)
{
    kiln_code code = kiln_call_check(channel, call, KILN__REPLY__KIND_OUTCOME)
                         ?: kiln_report_outcome(call->reply->outcome);
    if (!code && call->room > 0)
        return kiln_report_fail(KILN_ERROR_PROTOCOL, "a read came %zu bytes short", call->room);
    return code;
}

static kiln_code download_rows(kiln_stream *courier, const struct kiln_copy *copy, uint64_t first)
{
    struct kiln_channel *channel = &courier->context->channel;
    Kiln__Read read = KILN__READ__INIT;
    read.buffer = copy->from.allocation->id;
    read.size = copy->extent.row_bytes;
    read.drain = true;

    struct kiln_call calls[MAX_READS];
    size_t count = 0;
    kiln_code code = KILN_OK;
    for (uint64_t row = first; row < row_count(copy) && count < MAX_READS; row++, count++) {
        calls[count] =
            (struct kiln_call){ .data = row_address(copy, &copy->to, row), .room = read.size };
        if ((code = kiln_call_begin(channel, &calls[count], &read.tag)))
            break;
        read.offset = row_offset(copy, &copy->from, row);
        carry(courier, KILN_COMMAND(READ, read, &read));
    }
    kiln_outbox_flush(channel);
    for (size_t i = 0; i < count; i++) {
        kiln_call_await(&calls[i]);
        code = code ?: check_read(channel, &calls[i]);
        kiln_call_done(&calls[i]);
    }
    return code;
}

/* The stream that wants the data is held at its place meanwhile, so another has to carry it. */
static kiln_code copy_inline(kiln_context *context, const struct kiln_copy *copy)
{
    KILN_LOCKED(&context->courier_lock);
    if (copy->to.allocation)
        return upload(context->courier, copy);
    kiln_code code = KILN_OK;
    for (uint64_t row = 0; row < row_count(copy) && !code; row += MAX_READS)
        code = download_rows(context->courier, copy, row);
    return code;
}

/* Makes rows that follow each other on both sides into one. */
static void join_rows(struct kiln_copy *copy)
{
    kiln_extent *extent = &copy->extent;
    for (int pass = 0; pass < 2; pass++) {
        bool adjacent =
            copy->to.row_pitch == extent->row_bytes && copy->from.row_pitch == extent->row_bytes;
        if (extent->rows > 1 && !adjacent)
            return;
        *extent = (kiln_extent){ extent->row_bytes * extent->rows, extent->slices, 1 };
        copy->to.row_pitch = copy->to.slice_pitch;
        copy->from.row_pitch = copy->from.slice_pitch;
    }
}

kiln_code kiln_copy_now(kiln_context *context, const struct kiln_copy *given)
{
    struct kiln_copy copy = *given;
    if (copy.extent.row_bytes == 0 || row_count(&copy) == 0)
        return KILN_OK;
    join_rows(&copy);
    if (!context->device.shares_memory && (copy.to.allocation || copy.from.allocation))
        return copy_inline(context, &copy);
    kiln_pages_expect(copy.to.allocation ?: copy.from.allocation,
                      copy.extent.row_bytes * row_count(&copy));
    for (uint64_t row = 0; row < row_count(&copy); row++)
        kiln_move_bytes(row_address(&copy, &copy.to, row), row_address(&copy, &copy.from, row),
                        copy.extent.row_bytes, &context->device);
    return KILN_OK;
}
