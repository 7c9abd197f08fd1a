/* kctl top: the status as tables, drawn again and again. */
#include "client/kctl/view.h"

#include <glib-unix.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The second screen, with no cursor and no wrapping of long lines. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_SCREEN "\033[H\033[J"

enum { LATEST_ERRORS = 5, LISTED_CORES = 8, CORES_PER_ROW = 64, HEADING_ROWS = 7 };

struct top {
    char *socket;
    uint64_t frames_left;
    bool on_terminal, failed, done;
    json_t *previous; /* The clients of the last frame. */
    gint64 previous_time;
};

/* How fast a client's counter grows: since the last frame, or else since it connected. */
static double rate(const struct top *top, const json_t *client, const char *key)
{
    double before = 0, since = member_number(client, "since");
    size_t i;
    json_t *earlier;
    json_array_foreach (top->previous, i, earlier) {
        if (member_count(earlier, "context") == member_count(client, "context")) {
            before = member_number(earlier, key);
            since = (double)top->previous_time / 1e6;
        }
    }
    return (member_number(client, key) - before) /
           MAX((double)g_get_real_time() / 1e6 - since, 1e-3);
}

/* Returns how many rows it took. */
static size_t show_cores(struct view *view, const json_t *cores)
{
    size_t i, count = json_array_size(cores);
    json_t *core;
    show(view, STYLE_BOLD, "\n%s\n",
         count > LISTED_CORES ? "CORES (# busy, + leased, . free)" : "CPU  STATE   HOLDER");
    json_array_foreach (cores, i, core) {
        bool busy = member_is(core, "state", "busy");
        enum style style = busy ? STYLE_GREEN : STYLE_PLAIN;
        if (count <= LISTED_CORES)
            show(view, style, "%3lld  %-6s  %s\n", member_count(core, "cpu"),
                 view_state(view, core), view_holder(view, core));
        else
            show(view, style, "%s%s",
                 busy                               ? "#"
                 : member_is(core, "state", "free") ? "."
                                                    : "+",
                 (i + 1) % CORES_PER_ROW && i + 1 < count ? "" : "\n");
    }
    return count <= LISTED_CORES ? count : (count + CORES_PER_ROW - 1) / CORES_PER_ROW;
}

static gint busiest_first(gconstpointer left, gconstpointer right, gpointer top)
{
    double a = rate(top, *(json_t *const *)left, "core_seconds");
    double b = rate(top, *(json_t *const *)right, "core_seconds");
    return (a < b) - (a > b);
}

/* printf would count bytes, and cut through a character. */
static const char *column(struct view *view, const char *text, long width)
{
    g_autofree char *cut = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), width));
    return view_text(view, "%s%*s", cut, (int)(width - g_utf8_strlen(cut, -1)), "");
}

static void show_clients(struct top *top, struct view *view, size_t rows)
{
    g_autoptr(GPtrArray) clients = g_ptr_array_new();
    size_t i;
    json_t *client;
    json_array_foreach (json_object_get(view->status, "clients"), i, client)
        g_ptr_array_add(clients, client);
    g_ptr_array_sort_with_data(clients, busiest_first, top);

    show(view, STYLE_BOLD, "\n%7s %-8s %-12s %5s %9s %6s %6s %6s %s\n", "CONTEXT", "USER", "NAME",
         "%CPU", "MEMORY", "QUEUED", "DONE/S", "FAILED", "KERNEL");
    size_t shown = clients->len <= rows ? clients->len : rows - 1;
    for (i = 0; i < shown; i++) {
        client = clients->pdata[i];
        const char *kernel = member_text(client, "kernel"), *state = view_state(view, client);
        if (!kernel || !member_is(client, "state", "running"))
            kernel = view_text(view, "%s%s(%s)", kernel ? kernel : "", kernel ? " " : "", state);
        show(view, STYLE_PLAIN, "%7lld %s %s %5.0f %9s %6lld %6.0f %6lld %s\n",
             member_count(client, "context"), column(view, view_user(view, client), 8),
             column(view, member_text(client, "name"), 12), 100 * rate(top, client, "core_seconds"),
             view_bytes(view, member_count(client, "memory_bytes")), member_count(client, "queued"),
             rate(top, client, "finished"), member_count(client, "failed"), kernel);
    }
    if (shown < clients->len)
        show(view, STYLE_PLAIN, "%7s and %zu more\n", "", clients->len - shown);
}

static void show_errors(struct view *view, const json_t *errors, size_t count)
{
    if (count)
        show(view, STYLE_BOLD, "\nLATEST ERRORS\n");
    for (size_t i = json_array_size(errors) - count; i < json_array_size(errors); i++) {
        const json_t *error = json_array_get(errors, i);
        const char *message = view_message(view, error, member_text(error, "code"), 0);
        show(view, STYLE_PLAIN, "%s %s: ", view_time(view, member_number(error, "time"), "%T"),
             member_text(error, "client"));
        show(view, STYLE_RED, "%.*s\n", (int)strcspn(message, "\n"), message);
    }
}

static void show_frame(struct top *top, struct view *view)
{
    const json_t *daemon = json_object_get(view->status, "daemon");
    const json_t *cores = json_object_get(json_object_get(view->status, "pool"), "cores");
    const json_t *errors = json_object_get(view->status, "errors");
    double now = (double)g_get_real_time() / 1e6;
    long long clients = member_count(daemon, "contexts");
    show(view, STYLE_BOLD, "kilnd %s", member_text(daemon, "release"));
    show(view, STYLE_PLAIN, " - %s, up %s, %zu of %zu cores busy, %lld client%s%s\n",
         view_time(view, now, "%T"), view_duration(view, now - member_number(daemon, "since")),
         count_in_state(cores, "busy"), json_array_size(cores), clients, plural(clients),
         top->on_terminal ? "; q quits" : "");

    size_t error_rows = MIN(json_array_size(errors), LATEST_ERRORS);
    size_t taken = HEADING_ROWS + 1 + show_cores(view, cores) + error_rows;
    struct winsize window;
    bool bounded = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row;
    show_clients(top, view, bounded ? MAX(window.ws_row, taken + 2) - taken : SIZE_MAX);
    show_errors(view, errors, error_rows);
}

static gboolean draw(gpointer data)
{
    struct top *top = data;
    g_auto(view_t) view = { 0 };
    top->failed = !view_open(&view, top->socket);
    if (!top->failed) {
        show_frame(top, &view);
        printf("%s%s", top->on_terminal ? CLEAR_SCREEN : top->previous ? "\n" : "", view.out->str);
        json_decref(top->previous);
        top->previous = json_incref(json_object_get(view.status, "clients"));
        top->previous_time = g_get_real_time();
    }
    top->done |= top->failed || fflush(stdout) != 0 || --top->frames_left == 0;
    return G_SOURCE_CONTINUE;
}

static gboolean quit(gpointer data)
{
    ((struct top *)data)->done = true;
    return G_SOURCE_CONTINUE;
}

static gboolean read_key(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    char key;
    return read(fd, &key, 1) != 1 || key == 'q' ? quit(data) : G_SOURCE_CONTINUE;
}

static void watch(struct top *top, double interval)
{
    g_timeout_add((guint)CLAMP(interval * 1e3, 10, G_MAXINT), draw, top);
    g_unix_signal_add(SIGINT, quit, top);
    g_unix_signal_add(SIGTERM, quit, top);
    draw(top);
    while (!top->done)
        g_main_context_iteration(NULL, TRUE);
}

static void watch_on_terminal(struct top *top, double interval, const struct termios *settings)
{
    struct termios by_key = *settings;
    by_key.c_lflag &= ~(ICANON | ECHO);
    by_key.c_cc[VSUSP] = _POSIX_VDISABLE; /* A stop would leave the shell on this screen. */
    tcsetattr(STDIN_FILENO, TCSANOW, &by_key);
    fputs(ENTER_SCREEN, stdout);
    g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, read_key, top);
    g_unix_signal_add(SIGWINCH, draw, top);
    watch(top, interval);
    fputs(LEAVE_SCREEN, stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSANOW, settings);
}

int command_top(char **words)
{
    static const struct usage usage = {
        NULL, "Watches the cores, the clients with their kernels, and the latest errors.",
        "%CPU is 100 for each core that a client keeps busy. Into a file or a pipe, or with\n"
        "--count, one view is printed after another.\n"
    };
    struct top top = { .frames_left = UINT64_MAX };
    g_autofree char *interval_text = NULL, *count_text = NULL;
    const GOptionEntry entries[] = {
        { "interval", 0, 0, G_OPTION_ARG_FILENAME, &interval_text, "Between views (default: 1)",
          "SECONDS" },
        { "count", 0, 0, G_OPTION_ARG_FILENAME, &count_text, "Stop after this many views", "N" },
        SOCKET_OPTION(&top.socket),
        { NULL },
    };
    double interval = 1;
    if (!parse_only_options(words, &usage, entries) ||
        !parse_seconds("--interval", interval_text, &interval) ||
        !parse_count("--count", count_text, &top.frames_left))
        return EXIT_USAGE;

    struct termios settings;
    top.on_terminal =
        !count_text && isatty(STDOUT_FILENO) && tcgetattr(STDIN_FILENO, &settings) == 0;
    if (top.on_terminal)
        watch_on_terminal(&top, interval, &settings);
    else if (top.frames_left)
        watch(&top, interval);
    json_decref(top.previous);
    g_free(top.socket);
    return top.failed ? complain_of_kiln() : EXIT_SUCCESS;
}
