/* Notes what happens while a trace is being taken. trace.c starts that, and writes the result. */
#pragma once

#include "daemon/work/command.h"

enum { TRACE_POOL = 0 };

/* Process zero is the pool, whose tracks are cores. Any other is a context, with its streams. */
struct trace_event {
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
    struct task writer;
    GArray *events;
    GStringChunk *strings;
    GString *text;
    const struct machine *machine;
    struct trace_event spans[]; /* The open one of each core, if it has a name. */
};

/* These do nothing unless a trace is being taken. */
void record_command(const struct command *command, uint64_t started_ns, uint64_t ended_ns);
void record_error(struct server *server, const struct error *error);
void record_cores(struct server *server, uint64_t now);

/* Notes what has not ended yet. */
void record_end(struct trace *trace, uint64_t now);
