#include "daemon/serve/status.h"

#include "config.h"
#include "daemon/base/text.h"
#include "daemon/server.h"
#include "daemon/work/executor.h"
#include "daemon/work/spares.h"
#include "daemon/work/stream.h"
#include "proto/cleanup.h"
#include "proto/cpu.h"

#include <jansson.h>

#define INT(value) ((json_int_t)MIN((uint64_t)(value), (uint64_t)INT64_MAX))

enum { SHORT_SENTENCE_BYTES = 256, FULL_ERROR_BYTES = 2 << 20 };

/* The bounds keep the time that one status holds up the loop short. */
struct view {
    struct server *server;
    const struct account *viewer;
    unsigned streams_left, sink_errors_left;
    size_t error_bytes;
};

static bool sees(const struct view *view, const struct identity *owner)
{
    return server_shows(view->server, view->viewer, owner->account);
}

static double seconds(int64_t microseconds)
{
    return (double)microseconds / G_USEC_PER_SEC;
}

static json_t *describe_location(const Kiln__Location *location)
{
    if (!location)
        return json_null();
    return json_pack("{ss sI sI}", "file", location->file, "line", INT(location->line), "column",
                     INT(location->column));
}

static json_t *describe_position(const uint32_t *position, size_t count)
{
    return count ? json_pack("[III]", INT(position[0]), INT(position[1]), INT(position[2]))
                 : json_null();
}

static json_t *describe_error(struct view *view, const struct error *error, bool finding)
{
    static const char *const states[] = { "unread", "delivered", "never-read" };
    const Kiln__Error *message = &error->message;
    const struct identity *owner = &error->owner;
    json_t *notes = json_array();
    bool in_full = (view->error_bytes += error->charge) <= FULL_ERROR_BYTES;
    g_autofree char *shortened =
        in_full ? NULL : text_lines(message->sentence, SHORT_SENTENCE_BYTES);
    for (size_t i = 0; in_full && i < message->n_notes; i++)
        json_array_append_new(notes, json_pack("{so ss}", "location",
                                               describe_location(message->notes[i]->location),
                                               "sentence", message->notes[i]->sentence));
    g_autofree char *code = error_code_name(message->code);
    /* clang-format off */
    return json_pack("{ss ss ss? sI sI so so so so sI ss si sI sf so}",
        "code", code,
        "sentence", shortened ?: message->sentence,
        "kernel", *message->kernel ? message->kernel : NULL,
        "stream", INT(message->stream),
        "command", INT(message->command),
        "location", describe_location(message->location),
        "block", describe_position(message->block, message->n_block),
        "unit", describe_position(message->unit, message->n_unit),
        "notes", notes,
        "context", INT(owner->context),
        "client", owner->name,
        "pid", owner->pid,
        "uid", INT(owner->account->uid),
        "time", seconds(error->time_us),
        finding ? "count" : "state",
        finding ? json_integer(INT(message->count)) : json_string(states[error->state]));
    /* clang-format on */
}

static json_t *describe_history(struct view *view, const struct history *history, bool findings)
{
    json_t *list = json_array();
    FOR_EACH (const struct error, error, &history->errors)
        if (sees(view, &error->owner))
            json_array_append_new(list, describe_error(view, error, findings));
    return list;
}

static json_t *describe_sink(struct view *view, const struct sink *sink)
{
    json_t *errors = json_array();
    FOR_EACH (const struct error, error, &sink->errors) {
        if (view->sink_errors_left == 0)
            break;
        view->sink_errors_left--;
        json_array_append_new(errors, describe_error(view, error, false));
    }
    uint64_t more = sink->more_errors + sink->errors.length - json_array_size(errors);
    return json_pack("{so sI sI}", "errors", errors, "more_errors", INT(more), "skipped",
                     INT(sink->skipped));
}

static json_t *with_tally(json_t *object, const struct tally *tally)
{
    json_object_update_new(object,
                           json_pack("{sI sI sI sI sI}", "queued", INT(tally->queued), "finished",
                                     INT(tally->finished), "failed", INT(tally->failed), "skipped",
                                     INT(tally->skipped), "direct", INT(tally->direct)));
    return object;
}

static const char *stream_state(const struct stream *stream)
{
    const struct command *first = stream_first(stream);
    if (sink_cause(&stream->sink))
        return "failed";
    if (!first)
        return "idle";
    if (first->begun)
        return "waiting-for-client";
    return first->kind == COMMAND_WAIT && !first->sequence ? "waiting-for-event" : "running";
}

static json_t *describe_stream(struct view *view, const struct stream *stream)
{
    const struct command *first = stream_first(stream);
    return with_tally(json_pack("{sI ss si ss? so so}", "id", INT(stream->id), "state",
                                stream_state(stream), "priority", stream->priority, "kernel",
                                first ? command_kernel(first) : NULL, "long_wait",
                                first && first->long_wait
                                    ? describe_error(view, first->long_wait, false)
                                    : json_null(),
                                "sink", describe_sink(view, &stream->sink)),
                      &stream->tally);
}

static const char *context_state(const struct context *context)
{
    if (context->lessee.tenant.demand.workers > 0)
        return context->lessee.tenant.lease_count > 0 ? "running" : "waiting-for-cores";
    return context->tally.queued > 0 ? "blocked" : "idle";
}

static const char *running_kernel(const struct context *context)
{
    const struct command *first = feeds_first(context);
    return first ? command_kernel(first) : NULL;
}

static json_t *describe_context(struct view *view, const struct context *context)
{
    json_t *streams = json_array();
    FOR_EACH (const struct stream, stream, &context->streams) {
        if (view->streams_left == 0)
            break;
        view->streams_left--;
        json_array_append_new(streams, describe_stream(view, stream));
    }
    const struct identity *owner = context_owner(context);
    const struct executor *executor = context->executor;
    /* clang-format off */
    return with_tally(json_pack("{sI ss si sI sf ss ss? so sI sI sf sI sI sI sI sI sI so}",
        "context", INT(owner->context),
        "name", owner->name,
        "pid", owner->pid,
        "uid", INT(owner->account->uid),
        "since", seconds(context->since_us),
        "state", context_state(context),
        "kernel", running_kernel(context),
        "executor_pid", executor ? json_integer(executor->process.pid) : json_null(),
        "executor_restarts", INT(context->executors_lost),
        "cores", INT(context->lessee.tenant.lease_count),
        "core_seconds", seconds(context->lessee.tenant.service_ns / 1000),
        "memory_bytes", INT(context->memory->buffer_bytes - spares_bytes(context)),
        "buffers", INT(context->memory->buffer_count - spares_count(context)),
        "variants", INT(g_hash_table_size(context->variants)),
        "events", INT(g_hash_table_size(context->events)),
        "findings", INT(context->findings),
        "omitted_streams", INT(context->streams.length - json_array_size(streams)),
        "streams", streams), &context->tally);
    /* clang-format on */
}

static json_t *describe_core(const struct view *view, unsigned core)
{
    const struct context *holder = context_of(pool_holder(&view->server->pool, core));
    const char *state = !holder                                    ? "free"
                        : holder->lessee.tenant.demand.workers > 0 ? "busy"
                                                                   : "leased";
    bool shown = holder && sees(view, context_owner(holder));
    return json_pack("{sI sI ss so ss?}", "worker", INT(core), "cpu",
                     INT(view->server->machine.cpus[core]), "state", state, "context",
                     shown ? json_integer(INT(context_owner(holder)->context)) : json_null(),
                     "kernel", shown ? running_kernel(holder) : NULL);
}

static json_t *describe_daemon(const struct server *server)
{
    g_autofree char *socket = text_line(server->socket, PATH_MAX);
    g_autofree char *model = text_line(server->machine.cpu_model, PATH_MAX);
    /* clang-format off */
    return json_pack("{si sI ss ss sf ss sb ss ss ss sI}",
        "pid", getpid(),
        "uid", INT(server->uid),
        "release", KILN_VERSION,
        "socket", socket,
        "since", seconds(server->since_us),
        "state", server->stopping ? "stopping" : "running",
        "sandbox", server->machine.can_sandbox,
        "placement", server->options->placement ? "spread" : "default",
        "cpu", kiln_cpu_name(),
        "cpu_model", model,
        "contexts", INT(server->contexts.length));
    /* clang-format on */
}

static json_t *describe_quotas(const struct options *options)
{
    const struct usage *quota = &options->quota;
    return json_pack("{sI sI sI sI sI}", "memory_bytes", INT(quota->memory_bytes),
                     "working_memory_bytes", INT(options->working_bytes), "queue_memory_bytes",
                     INT(quota->queue_bytes), "commands", INT(quota->commands), "contexts",
                     INT(quota->contexts));
}

void status_send(struct client *client, uint64_t tag)
{
    struct server *server = client->server;
    struct view view = { server, client->identity.account, 4096, 1024 };
    FOR_EACH (struct context, context, &server->contexts)
        if (sees(&view, context_owner(context)))
            context_catch_up(context);
    scheduler_pass_time(&server->pool.scheduler, uv_hrtime());

    json_t *cores = json_array(), *clients = json_array();
    for (unsigned core = 0; core < server->machine.workers; core++)
        json_array_append_new(cores, describe_core(&view, core));
    FOR_EACH (const struct context, context, &server->contexts)
        if (sees(&view, context_owner(context)))
            json_array_append_new(clients, describe_context(&view, context));

    /* clang-format off */
    json_auto_t *status = json_pack("{so so s{sI so} so so so}",
        "daemon", describe_daemon(server),
        "quotas", describe_quotas(server->options),
        "pool", "workers", INT(server->machine.workers), "cores", cores,
        "clients", clients,
        "errors", describe_history(&view, &server->errors, false),
        "findings", describe_history(&view, &server->findings, true));
    /* clang-format on */
    KILN_AUTO_FREE char *text = json_dumps(status, JSON_COMPACT | JSON_REAL_PRECISION(16));
    struct kiln_failure failure;
    if (text) {
        client_send_text(client, tag, text);
    } else {
        KILN_FAIL(&failure, NO_MEMORY, "kilnd has no memory for its status");
        client_send_refusal(client, tag, &failure);
    }
}
