#include "client/kctl/view.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

bool view_open(struct view *view, const char *socket)
{
    g_autofree char *json = NULL;
    if (kiln_daemon_status(socket, &json) != KILN_OK)
        return false;
    *view = (struct view){ .status = json_loads(json, 0, NULL),
                           .out = g_string_new(NULL),
                           .texts = g_ptr_array_new_with_free_func(g_free),
                           .styled = g_log_writer_supports_color(STDOUT_FILENO) &&
                                     !g_getenv("NO_COLOR") };
    return true;
}

void view_clear(struct view *view)
{
    json_decref(view->status);
    g_clear_pointer(&view->out, g_autoptr_cleanup_gstring_free);
    g_clear_pointer(&view->texts, g_ptr_array_unref);
}

static const char *keep(struct view *view, char *text)
{
    g_ptr_array_add(view->texts, text);
    return text;
}

void show(struct view *view, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    bool styled = view->styled && style != STYLE_PLAIN;
    if (styled)
        g_string_append_printf(view->out, "\033[%dm", style);
    g_auto(GStrv) lines = g_strsplit(g_strdelimit(text, "\t", ' '), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *plain = plain_text(*line);
        g_string_append_printf(view->out, "%s%s", plain, line[1] ? "\n" : "");
    }
    if (styled)
        g_string_append(view->out, "\033[m");
}

const char *view_text(struct view *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(view, text);
}

const char *view_bytes(struct view *view, long long bytes)
{
    g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autoptr(GString) spaced = g_string_new(size);
    g_string_replace(spaced, "\u00a0", " ", 0);
    return view_text(view, "%s", spaced->str);
}

const char *view_duration(struct view *view, double seconds)
{
    long long minutes = (long long)seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return view_text(view, "%lld d %lld h", hours / 24, hours % 24);
    if (hours)
        return view_text(view, "%lld h %lld min", hours, minutes % 60);
    if (minutes)
        return view_text(view, "%lld min %lld s", minutes, (long long)seconds % 60);
    return seconds >= 1 ? view_text(view, "%.1f s", seconds)
                        : view_text(view, "%.0f ms", MAX(seconds, 0) * 1e3);
}

const char *view_time(struct view *view, double time, const char *format)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local((gint64)time);
    return local ? keep(view, g_date_time_format(local, format)) : "?";
}

const char *view_user(struct view *view, const json_t *owner)
{
    long long uid = member_count(owner, "uid");
    const struct passwd *account = getpwuid(uid);
    return account ? view_text(view, "%s", account->pw_name) : view_text(view, "uid %lld", uid);
}

const char *view_state(struct view *view, const json_t *object)
{
    const char *state = member_text(object, "state");
    return keep(view, g_strdelimit(g_strdup(state ? state : ""), "-", ' '));
}

const char *view_holder(struct view *view, const json_t *core)
{
    const char *kernel = member_text(core, "kernel");
    size_t i;
    json_t *client;
    json_array_foreach (json_object_get(view->status, "clients"), i, client)
        if (member_count(client, "context") == member_count(core, "context"))
            return view_text(view, "%s (context %lld)%s%s", member_text(client, "name"),
                             member_count(client, "context"), kernel ? ", kernel " : "",
                             kernel ? kernel : "");
    return member_is(core, "state", "free") ? "" : "another user";
}

const char *view_message(struct view *view, const json_t *message, const char *kind, int indent)
{
    const json_t *location = json_object_get(message, "location");
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_is_object(location))
        g_string_printf(text, "%s:%lld:%lld: ", member_text(location, "file"),
                        member_count(location, "line"), member_count(location, "column"));
    g_string_append_printf(text, "%s: %s", kind, member_text(message, "sentence"));
    g_string_truncate(text, strlen(g_strchomp(text->str)));
    g_string_replace(text, "\n", view_text(view, "\n%*s", indent, ""), 0);
    return view_text(view, "%s", text->str);
}

size_t count_in_state(const json_t *list, const char *state)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += member_is(json_array_get(list, i), "state", state);
    return count;
}
