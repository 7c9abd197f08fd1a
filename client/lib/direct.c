#include "client/lib/direct.h"

#include "client/lib/program.h"
#include "client/lib/stream.h"
#include "proto/futex.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <utlist.h>

/* A full queue that does not half empty in this time has launches that the socket is fast for. */
enum { ROOM_PATIENCE_NS = 2000000 };
enum { WARM_PAYLOAD_BYTES = 2048 };

static void drop_moment(struct kiln_direct *direct, struct kiln_moment *moment)
{
    DL_DELETE(direct->moments, moment);
    moment->sequence = 0;
}

/* Before the slots are used again, which hold the times. */
static void collect(struct kiln_direct *direct)
{
    uint64_t succeeded = direct->queue->succeeded;
    direct->ended = MAX(direct->ended, MIN(succeeded, direct->posted));
    for (struct kiln_moment *moment;
         (moment = direct->moments) && moment->sequence <= direct->ended;) {
        uint64_t time_ns = direct->queue->times[kiln_slot_of(moment->sequence)].ended_ns;
        drop_moment(direct, moment);
        /* Its owner may then free it without the lock. */
        atomic_store_explicit(&moment->time_ns, time_ns ?: 1, memory_order_release);
    }
}

static bool is_posting(const kiln_stream *stream)
{
    return stream->last > stream->sent;
}

/* The executor keeps no order between the daemon's queue and this one. */
static bool is_in_order(const kiln_stream *stream)
{
    uint64_t drained = stream->drained;
    if (stream->noisy > drained || stream->progress->failed > drained)
        return false;
    if (!is_posting(stream) &&
        kiln_progress_peek(stream->progress, stream->sent, drained) != KILN_PROGRESS_SUCCEEDED)
        return false;
    return !kiln_stream_sees_marks(stream);
}

static bool has_precedent(const kiln_stream *stream, const struct kiln_loaded_variant *variant,
                          uint64_t executor)
{
    const struct kiln_precedent *precedent = &variant->precedents[stream->id - 1];
    return executor != 0 && precedent->executor == executor &&
           precedent->generation == stream->generation &&
           precedent->command > stream->progress->failed;
}

static bool has_room(const struct kiln_direct *direct, uint32_t bytes)
{
    if (direct->posted == direct->ended)
        return true;
    uint64_t end = kiln_payload_position(direct->payload_end, bytes) + bytes;
    uint32_t oldest = direct->queue->slots[kiln_slot_of(direct->ended + 1)].entry.payload_offset;
    uint64_t in_use = (direct->payload_end - oldest) % KILN_QUEUE_PAYLOAD_BYTES;
    return direct->posted - direct->ended < KILN_QUEUE_ENTRIES &&
           in_use + (end - direct->payload_end) < KILN_QUEUE_PAYLOAD_BYTES;
}

static bool make_room(kiln_stream *stream, uint32_t bytes)
{
    struct kiln_direct *direct = &stream->direct;
    if (!is_posting(stream))
        direct->ended = direct->posted = direct->queue->submitted;
    /* Pages that have been used are cheaper than new ones. */
    if (direct->payload_end % KILN_QUEUE_PAYLOAD_BYTES >= WARM_PAYLOAD_BYTES &&
        stream->progress->executed >= stream->last)
        collect(direct);
    if (direct->posted == direct->ended)
        direct->payload_end = 0;
    if (has_room(direct, bytes))
        return true;
    collect(direct);
    if (direct->posted == direct->ended)
        return true;
    uint64_t middle = (direct->ended + 1 + direct->posted) / 2;
    if (kiln_progress_await(stream, direct->queue->slots[kiln_slot_of(middle)].entry.command,
                            stream->drained, ROOM_PATIENCE_NS) != KILN_PROGRESS_SUCCEEDED)
        return false;
    collect(direct);
    return has_room(direct, bytes);
}

/* The daemon knows a posted launch's buffers by their addresses, and so only as wholes. */
static int find_address(void *data, size_t index, uint64_t *ret, struct kiln_failure *failure)
{
    const kiln_argument *argument = (const kiln_argument *)data + index;
    if (argument->kind == KILN_ARGUMENT_ADDRESS || !argument->buffer) {
        *ret = argument->kind == KILN_ARGUMENT_ADDRESS ? argument->address : 0;
        return 0;
    }
    const struct kiln_allocation *allocation = kiln_allocation_of(argument->buffer);
    if (!allocation || argument->offset >= allocation->size ||
        (argument->kind == KILN_ARGUMENT_RANGE && argument->size != 0 &&
         (argument->offset != 0 || argument->size != allocation->size)))
        return KILN_FAIL(failure, UNSUPPORTED, "it is not a whole buffer");
    *ret = allocation->address + argument->offset;
    return 0;
}

static void announce(kiln_stream *stream, uint64_t executor)
{
    kiln_context *context = stream->context;
    struct kiln_control *control = &context->memory.ring->control;
    struct kiln_direct *direct = &stream->direct;
    direct->queue->submitted = direct->posted;
    if (control->direct != executor) {
        kiln_outbox_post(&context->channel, KILN_REQUEST(LOOK_AT_RING, look_at_ring, true));
        kiln_outbox_flush(&context->channel);
    }
    /* Whoever ends the launch before this one looks for the next. */
    uint32_t worker = worker_to_wake(control, context->pool.workers);
    if (worker < context->pool.workers && direct->queue->completed + 1 == direct->posted)
        wake_worker(control, worker);
}

bool kiln_direct_post(kiln_stream *stream, const struct kiln_loaded_variant *variant,
                      const Kiln__Launch *launch, const kiln_argument *arguments,
                      const struct kiln_range *range, uint64_t globals_address)
{
    struct kiln_direct *direct = &stream->direct;
    const Kiln__Manifest *manifest = variant->manifest;
    if (!direct->queue || !kiln_launch_may_be_direct(manifest))
        return false;
    KILN_LOCKED(&stream->lock);
    uint64_t executor = stream->context->memory.ring->control.direct;
    uint32_t bytes = kiln_payload_bytes(manifest);
    if (!is_in_order(stream) || !has_precedent(stream, variant, executor) ||
        !make_room(stream, bytes))
        return false;

    uint64_t position = kiln_payload_position(direct->payload_end, bytes);
    struct kiln_entry *entry = &direct->queue->slots[kiln_slot_of(direct->posted + 1)].entry;
    struct kiln_failure ignored; /* The daemon will find it too. */
    entry->payload_offset = position % KILN_QUEUE_PAYLOAD_BYTES;
    if (kiln_launch_pack(manifest, launch,
                         (struct kiln_pointer_resolver){ find_address, (void *)arguments },
                         direct->queue->payload + entry->payload_offset,
                         &entry->launch.shared_bytes, &ignored) ||
        kiln_launch_place(manifest, launch, range, &stream->context->pool, &entry->launch,
                          &ignored) ||
        entry->launch.placement != KILN_PLACE_FREELY)
        return false;
    entry->launch.variant = variant->id;
    entry->launch.globals = globals_address;
    entry->payload_bytes = bytes;
    /* Only a drain ends a halt, and that goes through the socket. */
    entry->epoch = stream->generation << 48 ^ stream->sent;
    entry->command = stream->sent + ++stream->bypassed;
    atomic_store_explicit(&stream->last, entry->command, memory_order_release);
    direct->payload_end = position + bytes;
    direct->posted++;
    announce(stream, executor);
    return true;
}

/* A page's first use costs several launches. All at once, they come while the first one starts. */
static void take_pages(kiln_stream *stream)
{
    kiln_outbox_flush(&stream->context->channel);
    madvise((void *)((uintptr_t)stream->direct.queue & -(uintptr_t)getpagesize()),
            offsetof(struct kiln_queue, payload), MADV_POPULATE_WRITE);
}

void kiln_submit_precedent(kiln_stream *stream, const struct kiln_loaded_variant *variant,
                           const Kiln__Command *command, bool noisy)
{
    if (!stream->direct.queue || !kiln_launch_may_be_direct(variant->manifest)) {
        kiln_stream_submit(stream, command, noisy);
        return;
    }
    /* Read first: should the executor die, the launch may run in the next, but not in the last. */
    uint64_t executor = stream->context->memory.ring->control.executor;
    uint64_t number = kiln_stream_submit(stream, command, noisy);
    KILN_LOCKED(&stream->lock);
    if (!KILN_EXCHANGE(stream->direct.has_pages, true))
        take_pages(stream);
    variant->precedents[stream->id - 1] =
        (struct kiln_precedent){ stream->generation, number, executor };
}

bool kiln_direct_mark(kiln_stream *stream, struct kiln_moment *moment, uint64_t *ret_command)
{
    if (!stream->progress)
        return false;
    KILN_LOCKED(&stream->lock);
    if (!is_in_order(stream))
        return false;
    *ret_command = stream->last;
    stream->bypassed++;
    if (!moment)
        return true;
    if (is_posting(stream) && stream->progress->executed < stream->last) {
        moment->sequence = stream->direct.posted;
        DL_APPEND(stream->direct.moments, moment);
    } else {
        atomic_store_explicit(&moment->time_ns, kiln_now_ns(), memory_order_relaxed);
    }
    return true;
}

static void name(kiln_stream *stream, struct kiln_moment *moment)
{
    Kiln__NameEvent request = KILN__NAME_EVENT__INIT;
    request.event = moment->id;
    request.stream = stream->id;
    request.sequence = moment->sequence;
    kiln_outbox_post(&stream->context->channel, KILN_REQUEST(NAME_EVENT, name_event, &request));
    drop_moment(&stream->direct, moment);
    moment->is_named = true;
}

void kiln_direct_name_all(kiln_stream *stream)
{
    if (stream->direct.moments)
        collect(&stream->direct);
    while (stream->direct.moments)
        name(stream, stream->direct.moments);
}

static bool is_settled(const struct kiln_moment *moment)
{
    return moment->time_ns || moment->is_named;
}

void kiln_direct_settle(kiln_stream *stream, struct kiln_moment *moment, bool only_if_over)
{
    if (is_settled(moment))
        return;
    KILN_LOCKED(&stream->lock);
    collect(&stream->direct);
    if (!only_if_over && !is_settled(moment))
        name(stream, moment);
}

void kiln_direct_forget(kiln_stream *stream, struct kiln_moment *moment)
{
    if (is_settled(moment))
        return;
    KILN_LOCKED(&stream->lock);
    if (!is_settled(moment))
        drop_moment(&stream->direct, moment);
}
