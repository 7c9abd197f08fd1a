/* Records the pool for a while, as the Chrome trace events of docs/status.md. */
#pragma once

#include "daemon/work/command.h"

/* Answers `tag` when the time is over. */
int trace_start(struct client *client, uint64_t tag, uint64_t duration_ns,
                struct kiln_failure *failure);
/* Its client has gone. */
void trace_abandon(struct trace *trace);
