/* The loop only notes marks. A thread turns them into JSON, which takes much longer. */
#include "daemon/trace.h"

#include "daemon/executor.h"
#include "daemon/server.h"
#include "daemon/stream.h"
#include "daemon/text.h"
#include "proto/cleanup.h"

#include <inttypes.h>
#include <jansson.h>

enum { MAX_MARKS = 100000, MAX_TEXT_BYTES = 200, POOL = 0 };

#define TRACE_BYTES (32 * KILN_MIB) /* What a full trace takes, near enough. */

/* Process zero is the pool, whose tracks are cores. Any other is a context, with its streams. */
struct mark {
    uint64_t process, start_ns, end_ns;
    uint32_t track;
    uint64_t number;      /* Of the command, or of the context that holds the core. */
    const char *name;     /* Strings are in the trace's chunk. */
    const char *client;   /* NULL in the pool. */
    const char *sentence; /* Only of an error. */
};

struct trace {
    GList link;
    struct client *client; /* NULL once abandoned. */
    struct account *account;
    uint64_t tag, start_ns, dropped;
    uv_timer_t timer;
    struct job writer;
    GArray *marks;
    GStringChunk *strings;
    GString *text;
    const struct machine *machine;
    struct mark spans[]; /* The open one of each core, if it has a name. */
};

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
    trace->dropped += trace->marks->len == MAX_MARKS;
    return trace->marks->len < MAX_MARKS;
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
    struct mark mark = {
        .process = owner->context,
        .start_ns = CLAMP(started_ns, trace->start_ns, ended_ns),
        .end_ns = ended_ns,
        .track = command->stream->id,
        .number = command->number,
        .name = keep(trace, command_kernel(command) ?: names[command->entry.kind]),
        .client = keep(trace, owner->name),
    };
    g_array_append_val(trace->marks, mark);
}

void trace_command(const struct command *command, uint64_t started_ns, uint64_t ended_ns)
{
    uint64_t now = uv_hrtime();
    FOR_EACH (struct trace, trace, &command->stream->context->server->traces)
        note_command(trace, command, started_ns, MIN(ended_ns, now));
}

static void note_unfinished(struct trace *trace, const struct feed *feed, uint64_t now)
{
    const struct command *first = feed_first(feed);
    if (first && feed->ring->started == first->sequence)
        note_command(trace, first, feed->ring->started_ns[first->sequence % KILN_RING_ENTRIES],
                     now);
}

void trace_error(struct server *server, const struct error *error)
{
    FOR_EACH (struct trace, trace, &server->traces) {
        if (!sees(trace, &error->owner) || !has_room(trace))
            continue;
        g_autofree char *code = error_code_name(error->message.code);
        struct mark mark = {
            .process = error->owner.context,
            .start_ns = uv_hrtime(),
            .track = error->message.stream,
            .number = error->message.command,
            .name = keep(trace, code),
            .client = keep(trace, error->owner.name),
            .sentence = keep(trace, error->message.sentence),
        };
        g_array_append_val(trace->marks, mark);
    }
}

/* `holder` is NULL if the core has no work. */
static void note_core(struct trace *trace, unsigned core, const struct context *holder,
                      uint64_t now)
{
    struct mark *span = &trace->spans[core];
    const struct identity *owner = holder ? context_owner(holder) : NULL;
    bool shown = owner && sees(trace, owner);
    uint64_t number = shown ? owner->context : 0;
    if (span->name && owner && span->number == number)
        return;
    span->end_ns = now;
    if (span->name && has_room(trace))
        g_array_append_val(trace->marks, *span);
    *span = (struct mark){ .process = POOL, .start_ns = now, .track = core, .number = number };
    if (owner)
        span->name = shown ? keep(trace, owner->name) : "another user";
}

void trace_cores(struct server *server, uint64_t now)
{
    FOR_EACH (struct trace, trace, &server->traces) {
        for (unsigned core = 0; core < server->machine.workers; core++) {
            const struct context *holder = pool_holder(&server->pool, core);
            note_core(trace, core, holder && holder->tenant.demand.workers ? holder : NULL, now);
        }
    }
}

static void write_event(struct trace *trace, json_t *event)
{
    KILN_AUTO_FREE char *text = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (text && trace->text->str[trace->text->len - 1] != '[')
        g_string_append_c(trace->text, ',');
    if (text)
        g_string_append_printf(trace->text, "\n%s", text);
    json_decref(event);
}

/* Viewers take ids for those of Linux, where zero is the idle task and no two threads share one. */
static json_int_t process_id(const struct mark *mark)
{
    return mark->process + 1;
}

static void write_name(struct trace *trace, const char *what, json_int_t pid, json_int_t tid,
                       char *name)
{
    write_event(trace, json_pack("{ss ss sI sI s{ss}}", "ph", "M", "name", what, "pid", pid, "tid",
                                 tid, "args", "name", name));
    g_free(name);
}

/* Names a process or a track when it first occurs, and returns the track's id. */
static json_int_t introduce(struct trace *trace, GHashTable *known, const struct mark *mark)
{
    enum { FIRST_TRACK = 1 << 30, WHOLE_PROCESS = 0xffff };
    void *process = (void *)(mark->process << 16 | WHOLE_PROCESS);
    void *track = (void *)(mark->process << 16 | mark->track);
    json_int_t tid = (intptr_t)g_hash_table_lookup(known, track);
    if (tid != 0)
        return tid;
    tid = FIRST_TRACK + g_hash_table_size(known);
    g_hash_table_insert(known, track, (void *)tid);
    bool pool = mark->process == POOL;
    if (g_hash_table_add(known, process))
        write_name(trace, "process_name", process_id(mark), tid,
                   pool ? g_strdup("pool")
                        : g_strdup_printf("%s (context %" PRIu64 ")", mark->client, mark->process));
    write_name(
        trace, "thread_name", process_id(mark), tid,
        pool ? g_strdup_printf("worker %u (cpu %u)", mark->track, trace->machine->cpus[mark->track])
             : g_strdup_printf("stream %u", mark->track));
    return tid;
}

static void write_marks(struct job *job)
{
    struct trace *trace = CONTAINER_OF(job, struct trace, writer);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_string_append(trace->text, "{\"traceEvents\":[");
    for (unsigned core = 0; core < trace->machine->workers; core++)
        introduce(trace, known, &(struct mark){ .process = POOL, .track = core });
    for (guint i = 0; i < trace->marks->len; i++) {
        const struct mark *mark = &g_array_index(trace->marks, struct mark, i);
        json_int_t tid = introduce(trace, known, mark);
        json_t *length =
            mark->sentence ? NULL : json_real((double)(mark->end_ns - mark->start_ns) / 1000);
        write_event(trace,
                    json_pack("{ss ss sI sI sf so* s{sI ss*}}", "ph", mark->sentence ? "i" : "X",
                              "name", mark->name, "pid", process_id(mark), "tid", tid, "ts",
                              (double)(mark->start_ns - trace->start_ns) / 1000, "dur", length,
                              "args", mark->process == POOL ? "context" : "command",
                              (json_int_t)mark->number, "sentence", mark->sentence));
    }
    g_string_append_printf(trace->text, "\n],\"otherData\":{\"dropped_events\":%" PRIu64 "}}\n",
                           trace->dropped);
}

static void release(uv_handle_t *timer)
{
    struct trace *trace = CONTAINER_OF(timer, struct trace, timer);
    g_array_unref(trace->marks);
    g_string_chunk_free(trace->strings);
    g_string_free(trace->text, true);
    g_free(trace);
}

static void finish(struct job *job)
{
    struct trace *trace = CONTAINER_OF(job, struct trace, writer);
    trace->account->used.queue_bytes -= TRACE_BYTES;
    if (trace->client) {
        trace->client->trace = NULL;
        client_send_text(trace->client, trace->tag, trace->text->str);
    }
    uv_close((uv_handle_t *)&trace->timer, release);
}

static void on_time_over(uv_timer_t *timer)
{
    struct trace *trace = CONTAINER_OF(timer, struct trace, timer);
    struct server *server = trace->client->server;
    FOR_EACH (struct context, context, &server->contexts)
        context_catch_up(context);
    uint64_t now = uv_hrtime();
    FOR_EACH (struct context, context, &server->contexts)
        if (context->executor)
            note_unfinished(trace, &context->executor->feed, now);
    for (unsigned core = 0; core < server->machine.workers; core++)
        note_core(trace, core, NULL, now);
    queue_leave(&server->traces, &trace->link);
    job_start(&server->loop, &trace->writer);
}

void trace_abandon(struct trace *trace)
{
    struct server *server = KILN_STEAL(trace->client)->server;
    if (!trace->link.data)
        return;
    queue_leave(&server->traces, &trace->link);
    finish(&trace->writer);
}

int trace_start(struct client *client, uint64_t tag, uint64_t duration_ns,
                struct kiln_failure *failure)
{
    struct server *server = client->server;
    struct account *account = client->identity.account;
    if (client->trace)
        return KILN_FAIL(failure, INVALID, "the connection is already taking a trace");
    if (account_check_queue(account, TRACE_BYTES, "a trace", failure))
        return failure->code;
    account->used.queue_bytes += TRACE_BYTES;

    struct trace *trace = client->trace =
        g_malloc0(sizeof *trace + server->machine.workers * sizeof *trace->spans);
    *trace = (struct trace){
        .client = client,
        .account = account,
        .tag = tag,
        .start_ns = uv_hrtime(),
        .writer = { write_marks, finish },
        .marks = g_array_new(false, false, sizeof(struct mark)),
        .strings = g_string_chunk_new(4096),
        .text = g_string_new(NULL),
        .machine = &server->machine,
    };
    queue_join(&server->traces, &trace->link, trace);
    trace_cores(server, trace->start_ns);
    uv_timer_init(&server->loop.uv, &trace->timer);
    uv_timer_start(&trace->timer, on_time_over, duration_ns / NS_PER_MS + 1, 0);
    return 0;
}
