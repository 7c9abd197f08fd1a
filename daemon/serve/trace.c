/* The loop only notes events. A thread turns them into JSON, which takes much longer. */
#include "daemon/serve/trace.h"

#include "daemon/server.h"
#include "daemon/work/recorder.h"
#include "proto/cleanup.h"

#include <inttypes.h>
#include <jansson.h>

#define TRACE_BYTES (32 * KILN_MIB) /* What a full trace takes, near enough. */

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
static json_int_t process_id(const struct trace_event *noted)
{
    return noted->process + 1;
}

static void write_name(struct trace *trace, const char *what, json_int_t pid, json_int_t tid,
                       char *name)
{
    write_event(trace, json_pack("{ss ss sI sI s{ss}}", "ph", "M", "name", what, "pid", pid, "tid",
                                 tid, "args", "name", name));
    g_free(name);
}

/* Names a process or a track when it first occurs, and returns the track's id. */
static json_int_t introduce(struct trace *trace, GHashTable *known, const struct trace_event *noted)
{
    enum { FIRST_TRACK = 1 << 30, WHOLE_PROCESS = 0xffff };
    void *process = (void *)(noted->process << 16 | WHOLE_PROCESS);
    void *track = (void *)(noted->process << 16 | noted->track);
    json_int_t tid = (intptr_t)g_hash_table_lookup(known, track);
    if (tid != 0)
        return tid;
    tid = FIRST_TRACK + g_hash_table_size(known);
    g_hash_table_insert(known, track, (void *)tid);
    bool pool = noted->process == TRACE_POOL;
    if (g_hash_table_add(known, process))
        write_name(
            trace, "process_name", process_id(noted), tid,
            pool ? g_strdup("pool")
                 : g_strdup_printf("%s (context %" PRIu64 ")", noted->client, noted->process));
    write_name(trace, "thread_name", process_id(noted), tid,
               pool ? g_strdup_printf("worker %u (cpu %u)", noted->track,
                                      trace->machine->cpus[noted->track])
                    : g_strdup_printf("stream %u", noted->track));
    return tid;
}

static void write_events(struct task *task)
{
    struct trace *trace = CONTAINER_OF(task, struct trace, writer);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_string_append(trace->text, "{\"traceEvents\":[");
    for (unsigned core = 0; core < trace->machine->workers; core++)
        introduce(trace, known, &(struct trace_event){ .process = TRACE_POOL, .track = core });
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *noted = &g_array_index(trace->events, struct trace_event, i);
        json_int_t tid = introduce(trace, known, noted);
        json_t *length =
            noted->sentence ? NULL : json_real((double)(noted->end_ns - noted->start_ns) / 1000);
        write_event(trace,
                    json_pack("{ss ss sI sI sf so* s{sI ss*}}", "ph", noted->sentence ? "i" : "X",
                              "name", noted->name, "pid", process_id(noted), "tid", tid, "ts",
                              (double)(noted->start_ns - trace->start_ns) / 1000, "dur", length,
                              "args", noted->process == TRACE_POOL ? "context" : "command",
                              (json_int_t)noted->number, "sentence", noted->sentence));
    }
    g_string_append_printf(trace->text, "\n],\"otherData\":{\"dropped_events\":%" PRIu64 "}}\n",
                           trace->dropped);
}

static void release(uv_handle_t *timer)
{
    struct trace *trace = CONTAINER_OF(timer, struct trace, timer);
    g_array_unref(trace->events);
    g_string_chunk_free(trace->strings);
    g_string_free(trace->text, true);
    g_free(trace);
}

static void finish(struct task *task)
{
    struct trace *trace = CONTAINER_OF(task, struct trace, writer);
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
    record_end(trace, uv_hrtime());
    queue_leave(&server->traces, &trace->link);
    task_start(&server->loop, &trace->writer);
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
        .writer = { write_events, finish },
        .events = g_array_new(false, false, sizeof(struct trace_event)),
        .strings = g_string_chunk_new(4096),
        .text = g_string_new(NULL),
        .machine = &server->machine,
    };
    queue_join(&server->traces, &trace->link, trace);
    /* Launches go through the daemon meanwhile. */
    FOR_EACH (struct context, context, &server->contexts)
        context_catch_up(context);
    record_cores(server, trace->start_ns);
    uv_timer_init(&server->loop.uv, &trace->timer);
    uv_timer_start(&trace->timer, on_time_over, duration_ns / NS_PER_MS + 1, 0);
    return 0;
}
