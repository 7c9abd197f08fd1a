#include "client/lib/stream.h"

#include "client/lib/staging.h"

#include <inttypes.h>

/* With `id` zero, takes the lowest that is free. */
static kiln_code reserve(kiln_context *context, uint32_t id, kiln_stream **ret)
{
    KILN_LOCKED(&context->lock);
    if (id == 0) {
        for (id = 1; id <= context->device.max_streams; id++)
            if (!context->streams[id] || !context->streams[id]->reserved)
                break;
        if (id > context->device.max_streams)
            return kiln_report_fail(KILN_ERROR_LIMIT,
                                    "%" PRIu32 " streams are over the limit of %" PRIu64, id,
                                    context->device.max_streams);
    }
    if (!context->streams[id]) {
        struct kiln_progress_page *page = context->memory.progress;
        if (!(context->streams[id] = malloc(sizeof(kiln_stream))))
            return kiln_report_no_memory();
        *context->streams[id] = (kiln_stream){ context, id, page ? &page->streams[id] : NULL };
    }
    *ret = context->streams[id];
    (*ret)->reserved = true;
    return KILN_OK;
}

static void unreserve(kiln_stream *stream)
{
    KILN_LOCKED(&stream->context->lock);
    stream->reserved = false;
}

kiln_code kiln_stream_open_as(kiln_context *context, uint32_t id, kiln_stream **ret)
{
    kiln_stream *stream = NULL;
    kiln_code code = kiln_channel_check(&context->channel) ?: reserve(context, id, &stream);
    if (code)
        return code;
    /* The daemon clears the stream's progress before it answers. */
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    code = kiln_channel_ask(&context->channel, KILN_REQUEST(OPEN_STREAM, open_stream, stream->id),
                            KILN__REPLY__KIND_DONE, &call);
    if (code) {
        unreserve(stream);
        return code;
    }
    struct kiln_ring *ring = context->memory.ring;
    pthread_mutex_lock(&stream->lock);
    stream->last = stream->sent = stream->noisy = stream->drained = stream->bypassed = 0;
    stream->failed_drains = 0;
    stream->direct.queue =
        ring && stream->id <= KILN_DIRECT_QUEUES ? &ring->queues[stream->id - 1] : NULL;
    pthread_mutex_unlock(&stream->lock);
    stream->generation++;
    *ret = stream;
    return KILN_OK;
}

kiln_code kiln_stream_open(kiln_context *context, kiln_stream **ret)
{
    KILN_REQUIRE(context);
    KILN_REQUIRE(ret);
    return kiln_stream_open_as(context, 0, ret);
}

kiln_stream *kiln_stream_by_id(kiln_context *context, uint32_t id)
{
    KILN_LOCKED(&context->lock);
    return context->streams[id];
}

static kiln_code check_open(const kiln_stream *stream)
{
    if (stream->generation % 2 == 0)
        return kiln_report_fail(KILN_ERROR_INVALID, "the stream has been closed");
    return KILN_OK;
}

kiln_code kiln_stream_check(kiln_stream *stream)
{
    return check_open(stream) ?: kiln_channel_check(&stream->context->channel);
}

kiln_code kiln_stream_prepare(kiln_stream *stream)
{
    return kiln_stream_check(stream) ?: kiln_staging_end(stream, false);
}

kiln_code kiln_stream_check_can_wait(kiln_stream *stream)
{
    if (stream && kiln_current_callbacks() == &stream->steps)
        return kiln_report_fail(KILN_ERROR_INVALID, "a host step cannot wait for its own stream");
    return KILN_OK;
}

/* A lost connection ends no host step, and one that runs may be using the program's memory. */
static kiln_code check_drain(kiln_stream *stream)
{
    kiln_code code = check_open(stream) ?: kiln_stream_check_can_wait(stream);
    if (code)
        return code;
    code = kiln_channel_check(&stream->context->channel);
    if (code && !stream->context->inherited)
        kiln_callbacks_settle(&stream->steps);
    return code;
}

kiln_code kiln_stream_prepare_drain(kiln_stream *stream)
{
    kiln_code code = check_drain(stream) ?: kiln_staging_end(stream, true);
    if (code)
        kiln_stream_end_group(stream);
    return code;
}

kiln_code kiln_stream_close(kiln_stream *stream)
{
    if (!stream || stream->context->inherited)
        return KILN_OK;
    kiln_code code = check_open(stream) ?: kiln_stream_check_can_wait(stream);
    if (code)
        return code;

    kiln_stream_end_group(stream);
    kiln_code pulled = kiln_staging_end(stream, false);
    kiln_stream_catch_up(stream);
    stream->generation++;
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    struct kiln_channel *channel = &stream->context->channel;
    code = kiln_channel_ask(channel, KILN_REQUEST(CLOSE_STREAM, close_stream, stream->id),
                            KILN__REPLY__KIND_OUTCOME, &call);
    /* On a lost connection the receiver may still be handing out steps; the context ends those. */
    if (code) {
        kiln_callbacks_settle(&stream->steps);
        return code;
    }
    kiln_callbacks_stop(&stream->steps);
    unreserve(stream);
    return kiln_report_outcome(call.reply->outcome) ?: pulled;
}

/* Under the stream's lock. Returns the command's size. */
static size_t send_command(kiln_stream *stream, const Kiln__Command *command, bool noisy)
{
    kiln_direct_name_all(stream);
    uint64_t bypassed = KILN_EXCHANGE(stream->bypassed, 0);
    stream->sent += bypassed + 1;
    size_t bytes = kiln_outbox_submit(&stream->context->channel, stream->id, bypassed, command);
    if (noisy)
        stream->noisy = stream->sent;
    atomic_store_explicit(&stream->last, stream->sent, memory_order_release);
    return bytes;
}

void kiln_stream_catch_up(kiln_stream *stream)
{
    KILN_LOCKED(&stream->lock);
    kiln_direct_name_all(stream);
    if (stream->last == stream->sent || stream->last == stream->sent + stream->bypassed)
        return;
    stream->bypassed--;
    send_command(stream, KILN_COMMAND(MARK, mark, true), false);
}

uint64_t kiln_stream_submit(kiln_stream *stream, const Kiln__Command *command, bool noisy)
{
    pthread_mutex_lock(&stream->lock);
    size_t bytes = send_command(stream, command, noisy);
    uint64_t number = stream->sent;
    pthread_mutex_unlock(&stream->lock);
    if (stream != stream->context->courier)
        kiln_pace(stream->context, bytes);
    return number;
}

/* Its address stands for the thread. */
static _Thread_local char this_thread;

static void join_group(kiln_stream *stream)
{
    if (stream->group_owner == &this_thread)
        return;
    pthread_mutex_lock(&stream->group_lock);
    atomic_store_explicit(&stream->group_owner, &this_thread, memory_order_relaxed);
}

kiln_code kiln_stream_begin_group(kiln_stream *stream)
{
    KILN_REQUIRE(stream);
    kiln_code code = kiln_stream_check(stream);
    if (!code)
        join_group(stream);
    return code;
}

void kiln_stream_end_group(kiln_stream *stream)
{
    if (!stream || stream->group_owner != &this_thread)
        return;
    atomic_store_explicit(&stream->group_owner, NULL, memory_order_relaxed);
    pthread_mutex_unlock(&stream->group_lock);
}

kiln_code kiln_stream_submit_and_drain(kiln_stream *stream, const Kiln__Command *command)
{
    join_group(stream);
    kiln_stream_submit(stream, command, false);
    return kiln_stream_drain(stream, NULL);
}

kiln_code kiln_stream_refuse(kiln_stream *stream, const struct kiln_failure *failure,
                             Kiln__Access *access, bool blocking)
{
    Kiln__Error error = KILN__ERROR__INIT;
    error.code = failure->code;
    error.sentence = (char *)failure->sentence;
    Kiln__Command *command = KILN_COMMAND(REFUSE, refuse, &error);
    command->accesses = &access;
    command->n_accesses = access != NULL;
    if (blocking)
        return kiln_stream_submit_and_drain(stream, command);
    kiln_stream_submit(stream, command, false);
    return KILN_OK;
}

kiln_code kiln_stream_await_drain(kiln_stream *stream, const Kiln__Command *command, uint64_t *tag,
                                  struct kiln_call *call)
{
    struct kiln_channel *channel = &stream->context->channel;
    call->failures = &stream->failed_drains;
    join_group(stream);
    kiln_code code = kiln_call_begin(channel, call, tag);
    uint64_t number = code ? 0 : kiln_stream_submit(stream, command, false);
    kiln_stream_end_group(stream);
    if (code)
        return code;
    kiln_outbox_flush(channel);
    kiln_call_await(call);
    code = kiln_call_check(channel, call, KILN__REPLY__KIND_OUTCOME);
    if (code)
        return code;
    stream->drained = number;
    return kiln_report_outcome(call->reply->outcome);
}

/* Whether the commands up to `last` have run and left nothing for the socket to bring. */
static bool is_clear(kiln_stream *stream, uint64_t last, bool wait)
{
    uint64_t drained = stream->drained;
    if (!stream->progress || stream->noisy > drained)
        return false;
    enum kiln_progress state = kiln_progress_peek(stream->progress, last, drained);
    if (state == KILN_PROGRESS_PENDING && wait) {
        kiln_outbox_flush(&stream->context->channel);
        state = kiln_progress_await(stream, last, drained, KILN_PATIENCE_NS);
    }
    return state == KILN_PROGRESS_SUCCEEDED && !kiln_stream_sees_marks(stream);
}

bool kiln_stream_begin_bypass(kiln_stream *stream, bool wait)
{
    uint64_t last = stream->last;
    if (!is_clear(stream, last, wait))
        return false;
    pthread_mutex_lock(&stream->lock);
    if (stream->last == last)
        return true;
    pthread_mutex_unlock(&stream->lock);
    return false;
}

void kiln_stream_end_bypass(kiln_stream *stream)
{
    stream->bypassed++;
    pthread_mutex_unlock(&stream->lock);
}

kiln_code kiln_stream_flush(kiln_stream *stream)
{
    KILN_REQUIRE(stream);
    kiln_code code = kiln_stream_prepare(stream);
    kiln_outbox_flush(&stream->context->channel);
    return code ?: kiln_stream_check(stream);
}

kiln_code kiln_stream_drain(kiln_stream *stream, Kiln__Access *access)
{
    if (kiln_stream_begin_bypass(stream, true)) {
        kiln_stream_end_bypass(stream);
        kiln_stream_end_group(stream);
        return KILN_OK;
    }
    KILN_AUTO_CALL struct kiln_call call = { .callbacks = &stream->steps };
    Kiln__Command *drain = KILN_COMMAND(DRAIN, drain, 0);
    drain->accesses = &access;
    drain->n_accesses = access != NULL;
    return kiln_stream_await_drain(stream, drain, &drain->drain, &call);
}

kiln_code kiln_stream_sync(kiln_stream *stream)
{
    KILN_REQUIRE(stream);
    return kiln_stream_prepare_drain(stream) ?: kiln_stream_drain(stream, NULL);
}

kiln_code kiln_stream_is_idle(kiln_stream *stream, bool *ret_idle)
{
    KILN_REQUIRE(stream);
    KILN_REQUIRE(ret_idle);
    kiln_code code = kiln_stream_prepare(stream);
    if (code)
        return code;
    if (is_clear(stream, stream->last, false)) {
        *ret_idle = true;
        return KILN_OK;
    }
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    code = kiln_channel_ask(&stream->context->channel,
                            KILN_REQUEST(QUERY_BACKLOG, query_backlog, stream->id),
                            KILN__REPLY__KIND_BACKLOG, &call);
    if (!code)
        *ret_idle = call.reply->backlog->commands == 0;
    return code;
}

uint64_t kiln_stream_failed_drains(const kiln_stream *stream)
{
    return stream ? stream->failed_drains : 0;
}

kiln_code kiln_stream_set_priority(kiln_stream *stream, int32_t priority)
{
    KILN_REQUIRE(stream);
    Kiln__SetPriority request = KILN__SET_PRIORITY__INIT;
    request.stream = stream->id;
    request.priority = priority;
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    return kiln_stream_check(stream)
               ?: kiln_channel_ask(&stream->context->channel,
                                   KILN_REQUEST(SET_PRIORITY, set_priority, &request),
                                   KILN__REPLY__KIND_DONE, &call);
}

kiln_code kiln_stream_cancel(kiln_stream *stream)
{
    KILN_REQUIRE(stream);
    Kiln__Cancel cancel = KILN__CANCEL__INIT;
    cancel.stream = stream->id;
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    return kiln_stream_check(stream)
               ?: kiln_channel_ask(&stream->context->channel, KILN_REQUEST(CANCEL, cancel, &cancel),
                                   KILN__REPLY__KIND_DONE, &call);
}
