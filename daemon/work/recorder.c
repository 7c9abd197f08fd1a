#include "daemon/work/recorder.h"

#include "daemon/base/text.h"
#include "daemon/server.h"
#include "daemon/work/feed.h"
#include "daemon/work/stream.h"

enum { MAX_EVENTS = 100000, MAX_TEXT_BYTES = 200 };

static const char *keep(struct trace *trace, const char *text)
{
    g_autofree char *shortened = text_line(text, MAX_TEXT_BYTES);
    return g_string_chunk_insert_const(trace->strings, shortened);
}

static bool sees(const struct trace *trace, const struct identity *owner)
{
    return server_shows(trace->client->server, trace->account, owner->account);
}

static bool has_room(struct trace *trace)
{
    trace->dropped += trace->events->len == MAX_EVENTS;
    return trace->events->len < MAX_EVENTS;
}

static void note_command(struct trace *trace, const struct command *command, uint64_t started_ns,
                         uint64_t ended_ns)
{
    static const char *const names[] = {
        [KILN_ENTRY_COPY] = "copy", [KILN_ENTRY_FILL] = "fill", [KILN_ENTRY_WRITE] = "write"
    };
    const struct identity *owner = context_owner(command->stream->context);
    if (command->kind != COMMAND_WORK || ended_ns < trace->start_ns || !sees(trace, owner) ||
        !has_room(trace))
        return;
    struct trace_event noted = {
        .process = owner->context,
        .start_ns = CLAMP(started_ns, trace->start_ns, ended_ns),
        .end_ns = ended_ns,
        .track = command->stream->id,
        .number = command->number,
        .name = keep(trace, command_kernel(command) ?: names[command->entry.kind]),
        .client = keep(trace, owner->name),
    };
    g_array_append_val(trace->events, noted);
}

void record_command(const struct command *command, uint64_t started_ns, uint64_t ended_ns)
{
    uint64_t now = uv_hrtime();
    FOR_EACH (struct trace, trace, &command->stream->context->server->traces)
        note_command(trace, command, started_ns, MIN(ended_ns, now));
}

void record_error(struct server *server, const struct error *error)
{
    FOR_EACH (struct trace, trace, &server->traces) {
        if (!sees(trace, &error->owner) || !has_room(trace))
            continue;
        g_autofree char *code = error_code_name(error->message.code);
        struct trace_event noted = {
            .process = error->owner.context,
            .start_ns = uv_hrtime(),
            .track = error->message.stream,
            .number = error->message.command,
            .name = keep(trace, code),
            .client = keep(trace, error->owner.name),
            .sentence = keep(trace, error->message.sentence),
        };
        g_array_append_val(trace->events, noted);
    }
}

/* `holder` is NULL if the core has no work. */
static void note_core(struct trace *trace, unsigned core, const struct context *holder,
                      uint64_t now)
{
    struct trace_event *span = &trace->spans[core];
    const struct identity *owner = holder ? context_owner(holder) : NULL;
    bool shown = owner && sees(trace, owner);
    uint64_t number = shown ? owner->context : 0;
    if (span->name && owner && span->number == number)
        return;
    span->end_ns = now;
    if (span->name && has_room(trace))
        g_array_append_val(trace->events, *span);
    *span = (struct trace_event){
        .process = TRACE_POOL, .start_ns = now, .track = core, .number = number
    };
    if (owner)
        span->name = shown ? keep(trace, owner->name) : "another user";
}

void record_cores(struct server *server, uint64_t now)
{
    FOR_EACH (struct trace, trace, &server->traces) {
        for (unsigned core = 0; core < server->machine.workers; core++) {
            const struct context *holder = context_of(pool_holder(&server->pool, core));
            note_core(trace, core, holder && holder->lessee.tenant.demand.workers ? holder : NULL,
                      now);
        }
    }
}

void record_end(struct trace *trace, uint64_t now)
{
    const struct server *server = trace->client->server;
    FOR_EACH (const struct context, context, &server->contexts)
        FOR_EACH (const struct feed, feed, &context->open_feeds) {
            const struct command *first = feed_first(feed);
            if (first && feed->queue->started == first->sequence)
                note_command(trace, first,
                             feed->queue->times[kiln_slot_of(first->sequence)].started_ns, now);
        }
    for (unsigned core = 0; core < server->machine.workers; core++)
        note_core(trace, core, NULL, now);
}
