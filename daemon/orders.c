/* What the daemon tells an executor. */
#include "daemon/executor.h"
#include "daemon/server.h"
#include "daemon/stream.h"
#include "daemon/variant.h"

enum {
    MAX_UNSENT_IMAGES = 8,
    BUFFERS_PER_ORDER = 8192,
    /* A sound executor obeys an abort as soon as it gets a core, which a loaded machine delays. */
    ABORT_PATIENCE_MS = 1000,
};

#define ORDER(kind, ...)                                                                           \
    (&(Kiln__Order){ PROTOBUF_C_MESSAGE_INIT(&kiln__order__descriptor),                            \
                     .kind_case = KILN__ORDER__KIND_##kind, __VA_ARGS__ })

static void send_order(struct executor *executor, const Kiln__Order *order)
{
    channel_send(&executor->channel, &order->base);
    executor->orders++;
}

void executor_send_start(struct executor *executor)
{
    const struct context *context = executor->context;
    Kiln__Start start = KILN__START__INIT;
    start.address = context->memory->address;
    start.size = context->memory->size;
    start.workers = context->server->machine.workers;
    start.require_sandbox = context->server->machine.can_sandbox;
    send_order(executor, ORDER(START, .start = &start));
}

static int load(struct executor *executor, struct variant *variant, struct kiln_failure *failure)
{
    if (variant->loaded_in == executor->number)
        return 0;
    if (channel_attach(&executor->channel, &variant->image, 1, failure))
        return failure->code;
    Kiln__LoadVariant order = KILN__LOAD_VARIANT__INIT;
    order.id = variant->serial;
    order.manifest = variant->manifest;
    send_order(executor, ORDER(LOAD_VARIANT, .load_variant = &order));
    variant->loaded_in = executor->number;
    return 0;
}

void executor_unload(struct executor *executor, const struct variant *variant)
{
    if (variant->loaded_in == executor->number)
        send_order(executor, ORDER(DROP_VARIANT, .drop_variant = variant->serial));
}

/* Frees go first, since a new buffer may have the address of a freed one. */
static void announce_buffers(struct executor *executor)
{
    static uint64_t addresses[BUFFERS_PER_ORDER], sizes[BUFFERS_PER_ORDER];
    struct memory *memory = executor->context->memory;
    GArray *frees = memory->unannounced_frees;
    while (frees->len > 0 || memory->unannounced.head) {
        Kiln__BufferChanges changes = KILN__BUFFER_CHANGES__INIT;
        changes.n_freed = MIN(frees->len, BUFFERS_PER_ORDER);
        changes.freed =
            frees->len ? &g_array_index(frees, uint64_t, frees->len - changes.n_freed) : NULL;
        size_t count = 0;
        for (;
             changes.n_freed == frees->len && count < BUFFERS_PER_ORDER && memory->unannounced.head;
             count++) {
            struct buffer *buffer = memory->unannounced.head->data;
            addresses[count] = memory->address + buffer->offset;
            sizes[count] = buffer->size;
            queue_leave(&memory->unannounced, &buffer->unannounced);
        }
        changes.addresses = addresses;
        changes.sizes = sizes;
        changes.n_addresses = changes.n_sizes = count;
        send_order(executor, ORDER(BUFFER_CHANGES, .buffer_changes = &changes));
        g_array_set_size(frees, frees->len - changes.n_freed);
    }
}

bool executor_has_room(const struct executor *executor, const struct command *command)
{
    const struct channel *channel = &executor->channel;
    return !executor->dying && channel_unsent(channel) < KILN_MAX_FRAME_BYTES &&
           channel->attachments.length < MAX_UNSENT_IMAGES &&
           feed_has_room(&executor->feed, command);
}

int executor_submit(struct executor *executor, struct command *command,
                    struct kiln_failure *failure)
{
    if (command->entry.kind == KILN_ENTRY_LAUNCH) {
        if (load(executor, command->variant, failure))
            return failure->code;
        if (command->variant->manifest->key->checked)
            announce_buffers(executor);
    }
    feed_push(&executor->feed, command, executor->orders);
    return 0;
}

void executor_publish(struct executor *executor)
{
    struct context *context = executor->context;
    struct feed *feed = &executor->feed;
    struct pool *pool = &context->server->pool;
    if (feed->ring->used_bytes != context->memory->used_bytes)
        feed->ring->used_bytes = context->memory->used_bytes;

    /* The cores come first, so that a gang never starts on a part of them. */
    struct demand demand = feed_demand(feed);
    pool_demand(pool, context, &demand, feed_begins_burst(feed));
    if (feed_first(feed)) {
        if (context->awaiting_ring.head)
            feed_hurry(feed, (feed->collected + feed->submitted + 1) / 2);
        if (context->closing)
            feed_hurry(feed, feed->submitted);
    }
    if (!feed_ask_for_notice(feed))
        context_wake(context);
    if (feed_publish(feed))
        lease_ring_first(&executor->lease);
}

/* Only the entry at the head can be blamed: the others wait behind work that was not cancelled. */
static void check_abort(uv_timer_t *timer)
{
    struct executor *executor = CONTAINER_OF(timer, struct executor, abort_timer);
    struct feed *feed = &executor->feed;
    context_catch_up(executor->context);
    const struct command *first = feed_first(feed);
    bool aborted = first && first->sequence <= first->stream->aborted_until;
    if (aborted && first->sequence == executor->slow_to_abort)
        executor_kill(executor, "it did not end the work that was cancelled");
    executor->slow_to_abort = aborted ? first->sequence : 0;
    if (executor->aborted_until <= feed->collected)
        uv_timer_stop(timer);
}

void executor_abort(struct executor *executor, struct stream *stream)
{
    uint64_t sequence = stream_last_fed(stream)->sequence;
    if (sequence == stream->aborted_until)
        return;
    stream->aborted_until = sequence;
    executor->aborted_until = MAX(executor->aborted_until, sequence);
    Kiln__Abort order = KILN__ABORT__INIT;
    order.stream = stream->id;
    order.sequence = sequence;
    order.code = KILN__CODE__CANCELLED;
    order.sentence = stream->cancel_reason;
    send_order(executor, ORDER(ABORT, .abort = &order));
    feed_hurry(&executor->feed, sequence);

    if (!uv_is_active((uv_handle_t *)&executor->abort_timer)) {
        executor->slow_to_abort = executor->feed.collected + 1;
        uv_timer_start(&executor->abort_timer, check_abort, ABORT_PATIENCE_MS, ABORT_PATIENCE_MS);
    }
}
