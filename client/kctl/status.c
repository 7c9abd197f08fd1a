/* kctl status: the daemon, its pool, its clients and their errors, once. */
#include "client/kctl/view.h"

#include <stdlib.h>

enum { LABEL_WIDTH = 11, INDENT = LABEL_WIDTH + 2 };

static void label(struct view *view, const char *name)
{
    show(view, STYLE_PLAIN, "%*s%s ", LABEL_WIDTH, name, *name ? ":" : " ");
}

#define FIELD(view, name, format, ...)                                                             \
    (label((view), (name)), show((view), STYLE_PLAIN, format "\n", __VA_ARGS__))

static void show_state(struct view *view, const json_t *object, enum style style)
{
    double since = member_number(object, "since");
    label(view, "State");
    show(view, style, "%s", view_state(view, object));
    if (member_text(object, "kernel"))
        show(view, STYLE_PLAIN, ", kernel %s", member_text(object, "kernel"));
    show(view, STYLE_PLAIN, "; started %s, %s ago\n", view_time(view, since, "%a %F %T %Z"),
         view_duration(view, (double)g_get_real_time() / 1e6 - since));
    FIELD(view, "Process", "%lld (%s)", member_count(object, "pid"), view_user(view, object));
}

static void show_daemon(struct view *view)
{
    const json_t *daemon = json_object_get(view->status, "daemon");
    const json_t *quotas = json_object_get(view->status, "quotas");
    show(view, STYLE_BOLD, "kilnd %s", member_text(daemon, "release"));
    show(view, STYLE_PLAIN, " - %s\n", member_text(daemon, "socket"));
    show_state(view, daemon, member_is(daemon, "state", "running") ? STYLE_GREEN : STYLE_RED);
    FIELD(view, "CPU", "%s (%s)", member_text(daemon, "cpu_model"), member_text(daemon, "cpu"));
    FIELD(view, "Sandbox", "%s",
          json_is_true(json_object_get(daemon, "sandbox"))
              ? "on"
              : "not enforced by this kernel, so only the daemon's own user is served");
    FIELD(view, "Quotas", "%s of memory, %lld contexts and %lld queued commands for each user",
          view_bytes(view, member_count(quotas, "memory_bytes")), member_count(quotas, "contexts"),
          member_count(quotas, "commands"));
    FIELD(view, "Placement", "%s", member_text(daemon, "placement"));
    FIELD(view, "Clients", "%lld", member_count(daemon, "contexts"));
}

static void show_pool(struct view *view)
{
    const json_t *cores = json_object_get(json_object_get(view->status, "pool"), "cores");
    size_t i, count = json_array_size(cores);
    FIELD(view, "Pool", "%zu worker%s, %zu busy", count, plural(count),
          count_in_state(cores, "busy"));
    json_t *core;
    json_array_foreach (cores, i, core) {
        const char *holder = view_holder(view, core);
        FIELD(view, "", "cpu %-3lld %-*s%s", member_count(core, "cpu"), *holder ? 8 : 0,
              view_state(view, core), holder);
    }
}

static const char *commands_text(struct view *view, const json_t *owner)
{
    return view_text(view, "%lld queued, %lld finished, %lld failed, %lld skipped",
                     member_count(owner, "queued"), member_count(owner, "finished"),
                     member_count(owner, "failed"), member_count(owner, "skipped"));
}

static const char *triple(struct view *view, const json_t *error, const char *key)
{
    json_int_t x, y, z;
    if (json_unpack(json_object_get(error, key), "[III]", &x, &y, &z) != 0)
        return "";
    return view_text(view, ", %s (%lld, %lld, %lld)", key, x, y, z);
}

/* Where an error arose, as more items of a list. */
static const char *origin(struct view *view, const json_t *error)
{
    const char *kernel = member_text(error, "kernel");
    long long command = member_count(error, "command");
    return view_text(view, "%s%s%s%s", command ? view_text(view, ", command %lld", command) : "",
                     kernel ? view_text(view, ", kernel %s", kernel) : "",
                     triple(view, error, "block"), triple(view, error, "unit"));
}

static void show_message(struct view *view, const json_t *error, int indent)
{
    show(view, STYLE_RED, "%*s%s\n", indent, "",
         view_message(view, error, member_text(error, "code"), indent));
    size_t i;
    json_t *note;
    json_array_foreach (json_object_get(error, "notes"), i, note)
        show(view, STYLE_PLAIN, "%*s%s\n", indent, "", view_message(view, note, "note", indent));
}

static void show_stream(struct view *view, const json_t *stream)
{
    const json_t *sink = json_object_get(stream, "sink");
    const char *kernel = member_text(stream, "kernel");
    label(view, view_text(view, "Stream %lld", member_count(stream, "id")));
    show(view, member_is(stream, "state", "failed") ? STYLE_RED : STYLE_PLAIN, "%s",
         view_state(view, stream));
    show(view, STYLE_PLAIN, "%s%s; %s\n", kernel ? ", kernel " : "", kernel ? kernel : "",
         commands_text(view, stream));
    if (json_is_object(json_object_get(stream, "long_wait")))
        show_message(view, json_object_get(stream, "long_wait"), INDENT + 2);

    size_t i;
    json_t *error;
    json_array_foreach (json_object_get(sink, "errors"), i, error) {
        FIELD(view, "", "unread error%s", origin(view, error));
        show_message(view, error, INDENT + 2);
    }
    long long more = member_count(sink, "more_errors"), skipped = member_count(sink, "skipped");
    if (more)
        FIELD(view, "", "%lld more unread error%s", more, plural(more));
    if (skipped)
        FIELD(view, "", "%lld later command%s skipped so far", skipped, plural(skipped));
}

static void show_client(struct view *view, const json_t *client)
{
    long long restarts = member_count(client, "executor_restarts");
    long long executor = member_count(client, "executor_pid");
    long long buffers = member_count(client, "buffers");
    show(view, STYLE_BOLD, "\n%s", member_text(client, "name"));
    show(view, STYLE_PLAIN, " - context %lld\n", member_count(client, "context"));
    show_state(view, client, member_is(client, "state", "running") ? STYLE_GREEN : STYLE_PLAIN);
    FIELD(view, "Executor", "%s%s", executor ? view_text(view, "%lld", executor) : "none",
          restarts ? view_text(view, ", after %lld restart%s", restarts, plural(restarts)) : "");
    FIELD(view, "Cores", "%lld now, %s of core time so far", member_count(client, "cores"),
          view_duration(view, member_number(client, "core_seconds")));
    FIELD(view, "Memory", "%s in %lld buffer%s",
          view_bytes(view, member_count(client, "memory_bytes")), buffers, plural(buffers));
    FIELD(view, "Commands", "%s", commands_text(view, client));
    if (member_count(client, "findings"))
        FIELD(view, "Findings", "%lld", member_count(client, "findings"));

    size_t i;
    json_t *stream;
    json_array_foreach (json_object_get(client, "streams"), i, stream)
        show_stream(view, stream);
    if (member_count(client, "omitted_streams"))
        FIELD(view, "", "and %lld more streams", member_count(client, "omitted_streams"));
}

static void show_history(struct view *view, const char *key)
{
    const json_t *records = json_object_get(view->status, key);
    if (json_array_size(records))
        show(view, STYLE_BOLD, "\nLatest %s, oldest first\n", key);
    size_t i;
    json_t *record;
    json_array_foreach (records, i, record) {
        long long count = member_count(record, "count"), stream = member_count(record, "stream");
        show(view, STYLE_PLAIN, "%s %s[%lld]: context %lld%s%s; %s\n",
             view_time(view, member_number(record, "time"), "%b %d %T"),
             member_text(record, "client"), member_count(record, "pid"),
             member_count(record, "context"),
             stream ? view_text(view, ", stream %lld", stream) : "", origin(view, record),
             member_text(record, "state") ? view_state(view, record)
                                          : view_text(view, "%lld time%s", count, plural(count)));
        show_message(view, record, 4);
    }
}

int command_status(char **words)
{
    static const struct usage usage = {
        NULL, "Shows the pool, each client with its streams, and the latest errors and findings.",
        "It reads no error away from a client, and starts no daemon.\n"
    };
    g_autofree char *socket = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Give the same facts as JSON", NULL },
        SOCKET_OPTION(&socket),
        { NULL },
    };
    if (!parse_only_options(words, &usage, entries))
        return EXIT_USAGE;

    g_auto(view_t) view = { 0 };
    if (!view_open(&view, socket))
        return complain_of_kiln();
    if (!view.status)
        return complain(EXIT_FAILURE, "the daemon's status is not valid JSON");
    if (as_json) {
        json_dumpf(view.status, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
        return EXIT_SUCCESS;
    }
    show_daemon(&view);
    show_pool(&view);
    size_t i;
    json_t *client;
    json_array_foreach (json_object_get(view.status, "clients"), i, client)
        show_client(&view, client);
    show_history(&view, "findings");
    show_history(&view, "errors");
    fputs(view.out->str, stdout);
    return EXIT_SUCCESS;
}
