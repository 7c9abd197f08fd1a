#include "daemon/serve/options.h"

#include "daemon/pool/machine.h"

#include <fcntl.h>
#include <inttypes.h>

#define MAX_QUOTA_BYTES (UINT64_C(8) << 40)
#define MAX_SECONDS 1e9

/* The values as they were typed. */
struct texts {
    char *workers, *placement, *idle_exit, *stop_timeout, *log_limit, *ready_fd;
    char *memory, *working_memory, *queue_memory, *commands, *contexts;
};

static int parse_count(const char *flag, const char *text, uint64_t min, uint64_t max,
                       uint64_t *ret, struct kiln_failure *failure)
{
    if (text && !g_ascii_string_to_unsigned(text, 10, min, max, ret, NULL))
        return KILN_FAIL(failure, INVALID,
                         "%s needs a number from %" PRIu64 " to %" PRIu64 ", not '%s'", flag, min,
                         max, text);
    return 0;
}

static int parse_size(const char *flag, const char *text, uint64_t *ret,
                      struct kiln_failure *failure)
{
    if (!text)
        return 0;
    static const char prefixes[] = "KMGT";
    char *unit;
    double bytes = g_ascii_strtod(text, &unit);
    const char *prefix = *unit ? strchr(prefixes, g_ascii_toupper(*unit)) : NULL;
    if (prefix) {
        bytes *= (double)(KILN_KIB << 10 * (prefix - prefixes));
        unit += g_str_has_prefix(unit + 1, "iB") ? 3 : 1;
    }
    if (*unit || !(bytes >= 1 && bytes <= MAX_QUOTA_BYTES))
        return KILN_FAIL(failure, INVALID,
                         "%s needs a size such as 65536, 512M or 1.5G, up to 8T, not '%s'", flag,
                         text);
    *ret = bytes;
    return 0;
}

static int parse_seconds(const char *flag, const char *text, uint64_t *ret_ms,
                         struct kiln_failure *failure)
{
    if (!text)
        return 0;
    char *end;
    double seconds = g_ascii_strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= MAX_SECONDS))
        return KILN_FAIL(failure, INVALID, "%s needs a number of seconds, not '%s'", flag, text);
    *ret_ms = seconds > 0 ? MAX(seconds * 1000, 1) : 0;
    return 0;
}

static int convert(const struct texts *texts, struct options *options, struct kiln_failure *failure)
{
    if (g_strcmp0(texts->placement, "spread") == 0)
        options->placement = KILN__PLACEMENT__PLACEMENT_SPREAD;
    else if (texts->placement && strcmp(texts->placement, "default") != 0)
        return KILN_FAIL(failure, INVALID, "--placement needs 'default' or 'spread', not '%s'",
                         texts->placement);

    struct usage *quota = &options->quota;
    uint64_t ready_fd = 0;
    if (parse_count("--workers", texts->workers, 1, KILN_MAX_WORKERS, &options->workers, failure) ||
        parse_count("--ready-fd", texts->ready_fd, 0, INT_MAX, &ready_fd, failure) ||
        parse_seconds("--idle-exit", texts->idle_exit, &options->idle_exit_ms, failure) ||
        parse_seconds("--stop-timeout", texts->stop_timeout, &options->stop_timeout_ms, failure) ||
        parse_size("--log-limit", texts->log_limit, &options->log_bytes, failure) ||
        parse_size("--memory", texts->memory, &quota->memory_bytes, failure) ||
        parse_size("--working-memory", texts->working_memory, &options->working_bytes, failure) ||
        parse_size("--queue-memory", texts->queue_memory, &quota->queue_bytes, failure) ||
        parse_count("--commands", texts->commands, 1, UINT32_MAX, &quota->commands, failure) ||
        parse_count("--contexts", texts->contexts, 1, UINT16_MAX, &quota->contexts, failure))
        return failure->code;
    options->ready_fd = texts->ready_fd ? (int)ready_fd : -1;
    if (texts->ready_fd && fcntl(options->ready_fd, F_SETFD, FD_CLOEXEC) < 0)
        return KILN_FAIL(failure, INVALID, "--ready-fd %s is not an open descriptor",
                         texts->ready_fd);
    return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct kiln_failure *failure)
{
    uint64_t memory = machine_memory_bytes();
    *options = (struct options){
        .stop_timeout_ms = 5000,
        .working_bytes = memory / 2,
        .quota = {
            .memory_bytes = MIN(memory / 2, MAX_QUOTA_BYTES),
            .queue_bytes = CLAMP(memory / 8, 768 * KILN_MIB, 2048 * KILN_MIB),
            .commands = 4 * KILN_MAX_QUEUED_COMMANDS,
            .contexts = KILN_MAX_CONTEXTS,
        },
    };
    struct texts texts = { 0 };
    gboolean version = false;
    /* A file name is taken as it is, whatever the locale. */
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        { "socket", 0, 0, text, &options->socket, "Listen here", "PATH" },
        { "workers", 0, 0, text, &texts.workers, "Size of the pool (one for each CPU)", "N" },
        { "cpus", 0, 0, text, &options->cpus, "Use only these CPUs, such as 2-7,10", "LIST" },
        { "placement", 0, 0, text, &texts.placement, "Of barrier kernels", "default|spread" },
        { "memory", 0, 0, text, &texts.memory, "A user's buffers (half the memory)", "SIZE" },
        { "working-memory", 0, 0, text, &texts.working_memory,
          "A user's stacks, shared memory and checker (half the memory)", "SIZE" },
        { "queue-memory", 0, 0, text, &texts.queue_memory,
          "A user's queued commands, events and variants", "SIZE" },
        { "commands", 0, 0, text, &texts.commands, "A user's queued commands (4194304)", "N" },
        { "contexts", 0, 0, text, &texts.contexts, "A user's contexts (512)", "N" },
        { "idle-exit", 0, 0, text, &texts.idle_exit, "Leave after so long with no client",
          "SECONDS" },
        { "stop-timeout", 0, 0, text, &texts.stop_timeout, "Time that work gets after SIGTERM (5)",
          "SECONDS" },
        { "log-limit", 0, 0, text, &texts.log_limit, "Empty a log file that has grown to this",
          "SIZE" },
        { "ready-fd", 0, 0, text, &texts.ready_fd, "Write a newline to it once listening", "FD" },
        { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the release and exit", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_summary(parser, "Runs OpenCL and CUDA kernels on this machine's cores.");
    g_option_context_add_main_entries(parser, entries, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        return KILN_FAIL(failure, INVALID, "%s", error->message);
    options->version = version;
    int code = argc > 1 ? KILN_FAIL(failure, INVALID, "'%s' is not an option", argv[1])
                        : convert(&texts, options, failure);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if ((uintptr_t)entry->arg_data - (uintptr_t)&texts < sizeof texts)
            g_free(*(char **)entry->arg_data);
    return code;
}

void options_done(struct options *options)
{
    g_free(options->socket);
    g_free(options->cpus);
}
