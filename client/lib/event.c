/* An event that a stream recorded is a command's number, so success needs no word from the daemon.
 * Only its time, its cause of failure and user events do, and after a posted launch not its time.
 */
#include "client/lib/error.h"
#include "client/lib/stream.h"

#include <string.h>
#include <utlist.h>

struct kiln_event {
    kiln_context *context;
    struct kiln_moment moment;
    kiln_stream *stream; /* NULL for a user event. */
    uint64_t generation, command;
    bool noisy;
    atomic_bool held; /* A user event that is pending. */
    kiln_event *prev, *next;
};

struct notification {
    struct kiln_call call;
    kiln_context *context;
    kiln_event_function *function;
    void *data;
    bool has_succeeded; /* Without the daemon, so there is no call. */
};

static kiln_event *new_event(kiln_context *context)
{
    kiln_event *event = malloc(sizeof *event);
    if (!event)
        return NULL;
    *event = (kiln_event){ context, { ++context->last_id } };
    KILN_LOCKED(&context->lock);
    DL_APPEND(context->events, event);
    context->event_count++;
    return event;
}

static void delete_event(kiln_event *event)
{
    KILN_LOCKED(&event->context->lock);
    DL_DELETE(event->context->events, event);
    event->context->event_count--;
    free(event);
}

void kiln_context_free_events(kiln_context *context)
{
    while (context->events)
        delete_event(context->events);
}

kiln_code kiln_event_record(kiln_stream *stream, kiln_event **ret)
{
    KILN_REQUIRE(stream);
    KILN_REQUIRE(ret);
    kiln_code code = kiln_stream_prepare(stream);
    if (code)
        return code;
    kiln_event *event = new_event(stream->context);
    if (!event)
        return kiln_report_no_memory();
    event->stream = stream;
    event->generation = stream->generation;
    /* Only as a command can an event past the limit be refused into the sink. */
    if (stream->context->event_count > KILN_MAX_EVENTS / 2 ||
        !kiln_direct_mark(stream, &event->moment, &event->command)) {
        event->moment.is_named = true;
        event->command = kiln_stream_submit(
            stream, KILN_COMMAND(RECORD_EVENT, record_event, event->moment.id), false);
        event->noisy = stream->noisy > stream->drained;
    }
    *ret = event;
    return KILN_OK;
}

kiln_code kiln_event_create(kiln_context *context, kiln_event **ret)
{
    KILN_REQUIRE(context);
    KILN_REQUIRE(ret);
    kiln_code code = kiln_channel_check(&context->channel);
    if (code)
        return code;
    kiln_event *event = new_event(context);
    if (!event)
        return kiln_report_no_memory();
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    code = kiln_channel_ask(&context->channel,
                            KILN_REQUEST(CREATE_USER_EVENT, create_user_event, event->moment.id),
                            KILN__REPLY__KIND_DONE, &call);
    if (code) {
        delete_event(event);
        return code;
    }
    event->moment.is_named = event->held = true;
    context->holds++;
    *ret = event;
    return KILN_OK;
}

static bool end_hold(kiln_event *event)
{
    if (!event->held || !atomic_exchange(&event->held, false))
        return false;
    event->context->holds--;
    return true;
}

kiln_code kiln_event_complete(kiln_event *event, const char *failure)
{
    KILN_REQUIRE(event);
    struct kiln_channel *channel = &event->context->channel;
    if (!end_hold(event))
        return kiln_report_fail(KILN_ERROR_INVALID, "only a pending user event can be completed");

    Kiln__Error error = KILN__ERROR__INIT;
    error.code = KILN__CODE__HOST;
    error.sentence = strndupa(failure ?: "", KILN_MAX_SENTENCE_BYTES);
    Kiln__CompleteUserEvent complete = KILN__COMPLETE_USER_EVENT__INIT;
    complete.event = event->moment.id;
    complete.error = failure ? &error : NULL;
    kiln_outbox_post(channel, KILN_REQUEST(COMPLETE_USER_EVENT, complete_user_event, &complete));
    kiln_outbox_flush(channel);
    return kiln_channel_check(channel);
}

void kiln_context_fail_user_events(kiln_context *context)
{
    KILN_LOCKED(&context->lock);
    kiln_event *event;
    DL_FOREACH (context->events, event)
        if (event->held)
            kiln_event_complete(event, "the context was closed while a user event was pending");
}

/* Makes it so, unless the event has succeeded without the daemon. */
static bool is_known_to_daemon(kiln_event *event)
{
    kiln_direct_settle(event->stream, &event->moment, false);
    return event->moment.is_named;
}

kiln_code kiln_stream_wait_event(kiln_stream *stream, kiln_event *event)
{
    KILN_REQUIRE(stream);
    KILN_REQUIRE(event);
    kiln_code code = kiln_stream_prepare(stream);
    if (code)
        return code;
    if (event->context != stream->context) {
        struct kiln_failure failure;
        KILN_FAIL(&failure, INVALID, "the event belongs to another context");
        return kiln_stream_refuse(stream, &failure, NULL, false);
    }
    /* An event of the same stream that has no name has not been drained past. */
    uint64_t command;
    kiln_direct_settle(event->stream, &event->moment, true);
    if ((event->moment.time_ns || (event->stream == stream && !event->moment.is_named)) &&
        kiln_direct_mark(stream, NULL, &command))
        return KILN_OK;
    kiln_stream_submit(stream,
                       is_known_to_daemon(event)
                           ? KILN_COMMAND(WAIT_EVENT, wait_event, event->moment.id)
                           : KILN_COMMAND(MARK, mark, true),
                       event->noisy);
    return KILN_OK;
}

static enum kiln_progress watch(kiln_event *event, bool wait)
{
    if (event->moment.time_ns)
        return KILN_PROGRESS_SUCCEEDED;
    kiln_stream *stream = event->stream;
    if (!stream || !stream->progress || event->noisy || stream->generation != event->generation)
        return KILN_PROGRESS_ASK_DAEMON;

    /* An earlier failure matters only if it is still in the sink, and then the event fails too. */
    uint64_t command = event->command;
    enum kiln_progress state = kiln_progress_peek(stream->progress, command, command - 1);
    if (state == KILN_PROGRESS_PENDING) {
        kiln_outbox_flush(&event->context->channel);
        if (wait)
            state = kiln_progress_await(stream, command, command - 1, KILN_PATIENCE_NS);
    }
    bool holds = stream->generation == event->generation && !kiln_stream_sees_marks(stream);
    return holds ? state : KILN_PROGRESS_ASK_DAEMON;
}

#define QUERY(id, waits)                                                                           \
    KILN_REQUEST(QUERY_EVENT, query_event,                                                         \
                 (&(Kiln__QueryEvent){ PROTOBUF_C_MESSAGE_INIT(&kiln__query_event__descriptor),    \
                                       .event = (id), .wait = (waits) }))

static kiln_code report_state(struct kiln_channel *channel, const struct kiln_call *call)
{
    kiln_code code = kiln_call_check(channel, call, KILN__REPLY__KIND_EVENT);
    if (code || !call->reply->event->error)
        return code;
    return kiln_report_error(call->reply->event->error);
}

static kiln_code ask_daemon(kiln_event *event, bool wait, bool *ret_pending)
{
    struct kiln_channel *channel = &event->context->channel;
    *ret_pending = false;
    kiln_code code = kiln_channel_check(channel);
    if (code || !is_known_to_daemon(event))
        return code;
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    code = kiln_channel_ask(channel, QUERY(event->moment.id, wait), KILN__REPLY__KIND_EVENT, &call)
               ?: report_state(channel, &call);
    if (code)
        return code;
    if (!(*ret_pending = call.reply->event->pending))
        event->moment.time_ns = call.reply->event->time_ns;
    return KILN_OK;
}

static kiln_code resolve(kiln_event *event, bool wait, bool *ret_pending)
{
    kiln_code code = kiln_channel_check(&event->context->channel);
    if (code)
        return code;
    enum kiln_progress state = watch(event, wait);
    if (state == KILN_PROGRESS_ASK_DAEMON)
        return ask_daemon(event, wait, ret_pending);
    *ret_pending = state == KILN_PROGRESS_PENDING;
    return KILN_OK;
}

kiln_code kiln_event_wait(kiln_event *event)
{
    KILN_REQUIRE(event);
    bool pending;
    return resolve(event, true, &pending);
}

kiln_code kiln_event_is_pending(kiln_event *event, bool *ret_pending)
{
    KILN_REQUIRE(event);
    KILN_REQUIRE(ret_pending);
    return resolve(event, false, ret_pending);
}

kiln_code kiln_event_time(kiln_event *event, uint64_t *ret_ns)
{
    KILN_REQUIRE(event);
    KILN_REQUIRE(ret_ns);
    bool pending;
    kiln_code code = event->moment.time_ns ? KILN_OK : ask_daemon(event, true, &pending);
    if (!code)
        *ret_ns = event->moment.time_ns;
    return code;
}

static void notify(struct kiln_callback *callback)
{
    struct notification *notification = (struct notification *)callback;
    bool failed = !notification->has_succeeded &&
                  report_state(&notification->context->channel, &notification->call);
    /* The cause must outlast any call that the function makes. */
    struct kiln_saved_report saved;
    kiln_report_save(&saved);
    notification->function(notification->data, failed ? saved.errors[0] : NULL);
    kiln_report_restore(&saved);
    kiln_call_done(&notification->call);
    free(notification);
}

kiln_code kiln_event_notify(kiln_event *event, kiln_event_function *function, void *data)
{
    KILN_REQUIRE(event);
    KILN_REQUIRE(function);
    kiln_context *context = event->context;
    struct notification *notification = malloc(sizeof *notification);
    if (!notification)
        return kiln_report_no_memory();
    *notification = (struct notification){
        { .callback.run = notify, .callbacks = &context->notifications },
        context,
        function,
        data,
    };
    Kiln__Request *request = QUERY(event->moment.id, true);
    kiln_code code =
        kiln_channel_check(&context->channel) ?: kiln_callbacks_start(&context->notifications);
    if (!code && !is_known_to_daemon(event)) {
        notification->has_succeeded = true;
        kiln_callbacks_push(&context->notifications, &notification->call.callback);
        return KILN_OK;
    }
    code = code ?: kiln_call_begin(&context->channel, &notification->call, &request->tag);
    if (code)
        free(notification);
    else
        kiln_outbox_post(&context->channel, request);
    return code;
}

void kiln_event_release(kiln_event *event)
{
    if (!event || event->context->inherited)
        return;
    Kiln__Request *request = KILN_REQUEST(RELEASE_EVENT, release_event, event->moment.id);
    kiln_direct_forget(event->stream, &event->moment);
    if (end_hold(event))
        kiln_outbox_post(&event->context->channel, request);
    else if (event->moment.is_named)
        kiln_outbox_post_last(&event->context->channel, request);
    delete_event(event);
}
