#include "daemon/work/event.h"

#include "daemon/work/feed.h"
#include "daemon/work/line.h"

#include <inttypes.h>

#define EVENT_BYTES (sizeof(struct event) + 64) /* With its place in the table. */
#define QUERY_BYTES 32

static int create(struct context *context, uint64_t id, struct event **ret,
                  struct kiln_failure *failure)
{
    if (id == 0 || g_hash_table_contains(context->events, &id))
        return KILN_FAIL(failure, INVALID, "%" PRIu64 " is not a new id for an event", id);
    if (g_hash_table_size(context->events) >= KILN_MAX_EVENTS)
        return KILN_FAIL(failure, LIMIT, "one more event is over the limit of %d in a context",
                         KILN_MAX_EVENTS);
    if (account_check_reserve(context_account(context), failure))
        return failure->code;
    struct event *event = *ret = g_rc_box_new(struct event);
    *event = (struct event){ .id = id, .context = context, .pending = true };
    g_hash_table_insert(context->events, &event->id, event);
    context_account(context)->used.queue_bytes += EVENT_BYTES;
    return 0;
}

static int find(const struct context *context, uint64_t id, struct event **ret,
                struct kiln_failure *failure)
{
    if (!(*ret = g_hash_table_lookup(context->events, &id)))
        return KILN_FAIL(failure, INVALID,
                         "event %" PRIu64 " does not exist: it was released, or never recorded",
                         id);
    return 0;
}

static void forget_queries(struct event *event)
{
    if (event->tags)
        context_account(event->context)->used.queue_bytes -= event->tags->len * QUERY_BYTES;
    g_clear_pointer(&event->tags, g_array_unref);
}

static void clear_event(void *data)
{
    struct event *event = data;
    forget_queries(event);
    queue_leave(&event->context->pending_user_events, &event->user_link);
    error_unref(event->cause);
    context_account(event->context)->used.queue_bytes -= EVENT_BYTES;
}

void event_unref(void *event)
{
    if (event)
        g_rc_box_release_full(event, clear_event);
}

int event_create_for_command(struct context *context, uint64_t id, struct command *command,
                             struct kiln_failure *failure)
{
    if (create(context, id, &command->event, failure))
        return failure->code;
    g_rc_box_acquire(command->event)->recorder = command;
    return 0;
}

int event_create_after(struct context *context, uint64_t id, struct command *launch,
                       struct error *cause, uint64_t time_ns, struct kiln_failure *failure)
{
    struct event *event = NULL;
    if (create(context, id, &event, failure))
        return failure->code;
    if (!launch) {
        event_resolve(event, cause, time_ns);
        return 0;
    }
    event->recorder = launch;
    launch->named_events = g_slist_prepend(launch->named_events, g_rc_box_acquire(event));
    return 0;
}

int event_acquire(const struct context *context, uint64_t id, struct event **ret,
                  struct kiln_failure *failure)
{
    if (find(context, id, ret, failure))
        return failure->code;
    (void)g_rc_box_acquire(*ret);
    return 0;
}

static void answer(const struct event *event, uint64_t tag)
{
    Kiln__EventState state = KILN__EVENT_STATE__INIT;
    state.pending = event->pending;
    state.error = event->cause ? &event->cause->message : NULL;
    state.time_ns = event->time_ns;
    client_send(event->context->client, &REPLY(tag, EVENT, .event = &state));
}

void event_resolve(struct event *event, struct error *cause, uint64_t time_ns)
{
    event->pending = false;
    event->recorder = NULL;
    event->cause = error_ref(error_first_cause(cause));
    event->time_ns = time_ns;
    if (event->user_link.data)
        context_wake(event->context);
    queue_leave(&event->context->pending_user_events, &event->user_link);
    streams_wake(&event->streams);
    for (guint i = 0; event->tags && i < event->tags->len; i++)
        answer(event, g_array_index(event->tags, uint64_t, i));
    forget_queries(event);
}

void event_hurry(const struct event *event)
{
    if (!event->recorder || event->recorder->sequence == 0)
        return;
    feed_hurry(event->recorder->stream->feed, event->recorder->sequence);
    context_wake(event->context);
}

int event_query(struct context *context, const Kiln__QueryEvent *query, uint64_t tag,
                struct kiln_failure *failure)
{
    struct event *event;
    if (find(context, query->event, &event, failure))
        return failure->code;
    if (!event->pending || !query->wait) {
        answer(event, tag);
        return 0;
    }
    if (account_check_reserve(context_account(context), failure))
        return failure->code;
    if (!event->tags)
        event->tags = g_array_new(false, false, sizeof tag);
    g_array_append_val(event->tags, tag);
    context_account(context)->used.queue_bytes += QUERY_BYTES;
    event_hurry(event);
    return 0;
}

int event_create_for_user(struct context *context, uint64_t id, struct kiln_failure *failure)
{
    if (context->closing)
        return KILN_FAIL(failure, INVALID, "the context is closing");
    struct event *event = NULL;
    if (account_check_queue(context_account(context), EVENT_BYTES, "an event", failure) ||
        create(context, id, &event, failure))
        return failure->code;
    queue_join(&context->pending_user_events, &event->user_link, event);
    return 0;
}

static void fail_for_user(struct event *event, struct error *cause)
{
    event_resolve(event, cause, uv_hrtime());
    error_unref(cause);
}

int event_complete_for_user(struct context *context, const Kiln__CompleteUserEvent *request,
                            struct kiln_failure *failure)
{
    struct event *event;
    if (find(context, request->event, &event, failure))
        return failure->code;
    /* Closing the context has failed it already, which the client may not know yet. */
    if (!event->user_link.data && context->closing)
        return 0;
    if (!event->user_link.data)
        return KILN_FAIL(failure, INVALID, "event %" PRIu64 " is not a pending user event",
                         event->id);
    if (request->error && account_check_reserve(context_account(context), failure))
        return failure->code;
    if (request->error)
        fail_for_user(event, error_copy(context_owner(context), request->error, KILN__CODE__HOST));
    else
        event_resolve(event, NULL, uv_hrtime());
    return 0;
}

void event_release(struct context *context, uint64_t id)
{
    struct event *event = g_hash_table_lookup(context->events, &id);
    if (event && event->user_link.data)
        fail_for_user(event, error_new(context_owner(context), KILN__CODE__CANCELLED,
                                       "a user event was released before it was completed"));
    g_hash_table_remove(context->events, &id);
}

void events_fail_pending(struct context *context)
{
    if (!context->pending_user_events.head)
        return;
    struct error *cause = error_new(context_owner(context), KILN__CODE__CANCELLED,
                                    "the context was closed before a user event was completed");
    FOR_EACH (struct event, event, &context->pending_user_events)
        event_resolve(event, cause, uv_hrtime());
    error_unref(cause);
}
