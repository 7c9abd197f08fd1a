/* The lines in which streams wait for their turn. Waking is deferred, so it is safe anywhere. */
#pragma once

#include "daemon/work/stream.h"

/* Has the context catch up before the loop next sleeps. */
void context_wake(struct context *context);

/* Puts it in `line`, or with NULL in none. */
void stream_line_up(struct stream *stream, GQueue *line);

/* Gives it, or all in a line, a turn before the loop next sleeps. */
void stream_wake(struct stream *stream);
void streams_wake(GQueue *line);
