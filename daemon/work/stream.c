/* How commands enter and leave a stream. advance.c decides when. */
#include "daemon/work/stream.h"

#include "daemon/memory/spoil.h"
#include "daemon/server.h"
#include "daemon/work/event.h"
#include "daemon/work/line.h"
#include "daemon/work/orders.h"
#include "daemon/work/recorder.h"
#include "proto/cleanup.h"
#include "proto/futex.h"

#include <inttypes.h>

int stream_find(const struct context *context, uint32_t id, struct stream **ret,
                struct kiln_failure *failure)
{
    if (!(*ret = id <= KILN_MAX_STREAMS ? context->streams_by_id[id] : NULL))
        return KILN_FAIL(failure, INVALID, "stream %" PRIu32 " is not open", id);
    return 0;
}

int stream_open(struct context *context, uint32_t id, struct kiln_failure *failure)
{
    if (id > KILN_MAX_STREAMS)
        return KILN_FAIL(failure, LIMIT, "stream %" PRIu32 " is over the limit of %d", id,
                         KILN_MAX_STREAMS);
    if (id == 0 || context->streams_by_id[id])
        return KILN_FAIL(failure, INVALID, "%" PRIu32 " is not a new id for a stream", id);
    struct stream *stream = context->streams_by_id[id] = g_new(struct stream, 1);
    *stream = (struct stream){
        .context = context,
        .id = id,
        .epoch = ++context->last_epoch,
        .progress = &context->progress->streams[id],
    };
    struct kiln_stream_progress *progress = stream->progress;
    progress->executed = progress->settled = progress->failed = progress->awaited = 0;
    queue_join(&context->streams, &stream->link, stream);
    if (context->shares_ring && id <= KILN_DIRECT_QUEUES)
        stream->direct = feed_open_direct(stream);
    return 0;
}

int stream_close(struct context *context, uint32_t id, uint64_t tag, struct kiln_failure *failure)
{
    struct stream *stream;
    if (stream_find(context, id, &stream, failure))
        return failure->code;
    if (stream->closing)
        return KILN_FAIL(failure, INVALID, "stream %" PRIu32 " is already closing", id);
    stream->closing = true;
    stream->close_tag = tag;
    stream_wake(stream);
    return 0;
}

#define COUNT(stream, field, change)                                                               \
    ((stream)->tally.field += (change), (stream)->context->tally.field += (change))

static void append(struct stream *stream, struct command *command)
{
    command->stream = stream;
    command->number = stream->last_number;
    queue_join(&stream->commands, &command->link, command);
    stream->unfed = stream->unfed ?: &command->link;
    COUNT(stream, queued, 1);
    COUNT(stream, queued_bytes, command->charge);
}

void stream_adopt(struct stream *stream, struct command *command, uint64_t number)
{
    append(stream, command);
    command->number = MIN(number, KILN_MAX_COMMAND_NUMBER);
    stream->unfed = NULL;
    COUNT(stream, direct, 1);
}

void stream_count_finished(struct stream *stream, uint64_t count)
{
    COUNT(stream, finished, count);
    COUNT(stream, direct, count);
}

static void remove_first(struct stream *stream)
{
    struct command *command = stream_first(stream);
    if (stream->unfed == &command->link)
        stream->unfed = command->link.next;
    queue_leave(&stream->commands, &command->link);
    COUNT(stream, queued, -1);
    COUNT(stream, queued_bytes, -command->charge);
    command_free(stream->context, command);
}

/* Past the quota one refusal stands for a whole run of commands, so that a flood takes no memory.
 * What the client waits for is kept even then, out of a reserve. */
static int receive(struct stream *stream, const Kiln__Command *message,
                   struct kiln_failure *failure)
{
    struct context *context = stream->context;
    stream->last_number++;
    size_t bytes = command_size(context, message);
    if (!commands_check_room(context, 1, bytes, failure)) {
        append(stream, command_new(context, message, bytes));
        return 0;
    }
    struct command *last = g_queue_peek_tail(&stream->commands);
    bool kept = command_must_be_kept(message);
    if (!kept && last && last->over_quota) {
        last->followers++;
    } else {
        if (last && account_check_reserve(context_account(context), failure))
            return failure->code;
        last = kept ? command_new(context, message, bytes) : command_new_refused(context, failure);
        last->over_quota = !kept;
        append(stream, last);
    }
    /* Nothing is left to tell what they would have written. */
    if (!kept)
        last->accesses.reach = context->memory->last_id;
    return 0;
}

int stream_submit(struct context *context, const Kiln__Submit *submit, struct kiln_failure *failure)
{
    struct stream *stream;
    if (stream_find(context, submit->stream, &stream, failure))
        return failure->code;
    if (submit->bypassed >
        KILN_MAX_COMMAND_NUMBER - MIN(stream->last_number, KILN_MAX_COMMAND_NUMBER))
        return KILN_FAIL(failure, INVALID, "%" PRIu64 " bypassed commands overflow their numbers",
                         submit->bypassed);
    stream->last_number += submit->bypassed;
    if (!stream->line)
        stream_wake(stream);
    context_wake(context);
    for (size_t i = 0; i < submit->n_commands; i++) {
        if (receive(stream, submit->commands[i], failure)) {
            client_dismiss(context->client, failure);
            return failure->code;
        }
    }
    return 0;
}

static void take_error(struct stream *stream, struct command *command)
{
    struct server *server = stream->context->server;
    struct error *error = KILN_STEAL(command->error);
    if (!error->repeats) {
        error_blame(error, stream->id, command->number, command_kernel(command));
        history_add(&server->errors, error);
        record_error(server, error);
    }
    sink_add(&stream->sink, error);
}

/* Before the client can hear of the command's end. */
static void update_marks(struct stream *stream, const struct command *command)
{
    struct memory *memory = stream->context->memory;
    struct error *cause = error_first_cause(sink_cause(&stream->sink));
    if (!cause) {
        spoil_renew_outputs(memory, &command->accesses);
        return;
    }
    if (command->drains)
        spoil_forget(memory, &command->accesses, cause);
    spoil_outputs(memory, &command->accesses, cause);
}

static void send_outcome(struct stream *stream, const struct command *command)
{
    struct context *context = stream->context;
    if (!command->drains)
        client_send_outcome(context->client, command->tag, sink_cause(&stream->sink));
    else if (sink_drain(&stream->sink, context->client, command->tag))
        stream->epoch = ++context->last_epoch;
}

void stream_end_first(struct stream *stream, uint64_t time_ns)
{
    struct command *command = stream_first(stream);
    bool failed = command->error;
    /* The numbers in between are of events after direct launches, which only the client knows. */
    uint64_t unseen = sink_cause(&stream->sink)
                          ? command->number - MIN(stream->last_ended + 1, command->number)
                          : 0;
    stream->last_ended = command->number + command->followers;
    bool skipped = !failed && !command->drains && !command->always && sink_cause(&stream->sink);
    if (failed)
        take_error(stream, command);
    update_marks(stream, command);
    stream->sink.skipped += unseen + skipped + command->followers;
    COUNT(stream, failed, failed);
    COUNT(stream, skipped, unseen + skipped + command->followers);
    COUNT(stream, finished, !failed && !skipped);
    if (failed || skipped) {
        stream->progress->failed = command->number + command->followers;
        wake_client(stream->progress, UINT64_MAX);
    }

    if (command->event && command->event->recorder == command)
        event_resolve(command->event, sink_cause(&stream->sink), time_ns);
    for (const GSList *link = command->named_events; link; link = link->next)
        event_resolve(link->data, sink_cause(&stream->sink), time_ns);
    if (command->owes_outcome)
        send_outcome(stream, command);
    if (command->sequence == 0 && !sink_cause(&stream->sink)) {
        stream->progress->settled = command->number;
        wake_client(stream->progress, command->number);
    }
    remove_first(stream);
}

int stream_finish_host_step(struct context *context, const Kiln__FinishHostStep *request,
                            struct kiln_failure *failure)
{
    struct stream *stream;
    if (stream_find(context, request->stream, &stream, failure))
        return failure->code;
    struct command *step = stream_first(stream);
    if (!step || step->kind != COMMAND_HOST_STEP || !step->begun)
        return KILN_FAIL(failure, INVALID, "stream %" PRIu32 " is not at a host step", stream->id);
    if (request->error)
        step->error = error_copy(context_owner(context), request->error, KILN__CODE__HOST);
    stream_end_first(stream, uv_hrtime());
    stream_wake(stream);
    return 0;
}

int stream_set_priority(struct context *context, const Kiln__SetPriority *request,
                        struct kiln_failure *failure)
{
    struct stream *stream;
    if (stream_find(context, request->stream, &stream, failure))
        return failure->code;
    stream->priority = request->priority;
    if (stream->feed)
        stream->feed->queue->priority = stream->priority;
    if (stream->direct)
        stream->direct->queue->priority = stream->priority;
    return 0;
}

bool stream_cancel(struct stream *stream, const char *reason)
{
    if (!stream_first(stream))
        return false;
    const struct command *last = g_queue_peek_tail(&stream->commands);
    stream->cancelled_until = MAX(stream->last_number, last->number);
    g_free(KILN_EXCHANGE(stream->cancel_reason, g_strdup(reason)));
    if (stream->feed)
        executor_abort(stream->context->executor, stream->feed);
    stream_wake(stream);
    return true;
}

void stream_destroy(struct stream *stream)
{
    struct context *context = stream->context;
    stream_line_up(stream, NULL);
    /* An error that had not reached its place is logged all the same. */
    for (struct command *command; (command = stream_first(stream)); remove_first(stream))
        if (command->error)
            take_error(stream, command);
    sink_discard(&stream->sink);
    if (stream->direct)
        feed_close(stream->direct);
    context->streams_by_id[stream->id] = NULL;
    queue_leave(&context->streams, &stream->link);
    g_free(stream->cancel_reason);
    g_free(stream);
}
