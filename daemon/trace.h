/* Records the pool for a while, as the Chrome trace events of docs/status.md. */
#pragma once

#include "daemon/command.h"

/* Answers `tag` when the time is over. */
int trace_start(struct client *client, uint64_t tag, uint64_t duration_ns,
                struct kiln_failure *failure);
/* Its client has gone. */
void trace_abandon(struct trace *trace);

/* These do nothing unless a trace is being taken. */
void trace_command(const struct command *command, uint64_t started_ns, uint64_t ended_ns);
void trace_error(struct server *server, const struct error *error);
void trace_cores(struct server *server, uint64_t now);
