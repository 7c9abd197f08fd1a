/* An ordered list of commands, with its error sink. docs/streams.md has the rules. */
#pragma once

#include "daemon/command.h"
#include "daemon/sink.h"

struct stream {
    GList link;
    struct context *context;
    uint32_t id;
    uint64_t epoch;
    struct kiln_stream_progress *progress;

    GQueue commands; /* Those that have not ended: first the ones in the ring, then `unfed`. */
    GList *unfed;
    uint64_t last_number;
    struct sink sink;
    struct tally tally;

    GQueue *line; /* Where it waits for its next turn, or NULL. */
    GList line_link;

    uint64_t cancelled_until; /* A command's number. */
    char *cancel_reason;
    uint64_t aborted_until; /* A place in the ring of the present executor. */
    bool closing;
    uint64_t close_tag;
};

int stream_find(const struct context *context, uint32_t id, struct stream **ret,
                struct kiln_failure *failure);
int stream_open(struct context *context, uint32_t id, struct kiln_failure *failure);
/* Answers `tag` once the stream's commands have ended. */
int stream_close(struct context *context, uint32_t id, uint64_t tag, struct kiln_failure *failure);
/* Drops its commands, none of which may be in a ring that is still read. */
void stream_destroy(struct stream *stream);

int stream_submit(struct context *context, const Kiln__Submit *submit,
                  struct kiln_failure *failure);
int stream_finish_host_step(struct context *context, const Kiln__FinishHostStep *request,
                            struct kiln_failure *failure);
/* Returns whether it had work to end. */
bool stream_cancel(struct stream *stream, const char *reason);

/* Puts it in `line`, or with NULL in none. */
void stream_line_up(struct stream *stream, GQueue *line);
/* Gives it, or all in a line, a turn before the loop next sleeps. */
void stream_wake(struct stream *stream);
void streams_wake(GQueue *line);

/* Its turn: goes on until it must wait, or has used up `*budget` commands. May destroy it. */
void stream_advance(struct stream *stream, unsigned *budget);

/* Ends its first command, which has failed if it has an error. */
void stream_end_first(struct stream *stream, uint64_t time_ns);

static inline struct command *stream_first(const struct stream *stream)
{
    return stream->commands.head ? stream->commands.head->data : NULL;
}

/* The last of its commands that is in the ring, or NULL. */
static inline struct command *stream_last_fed(const struct stream *stream)
{
    const GList *link = stream->unfed ? stream->unfed->prev : stream->commands.tail;
    return link ? link->data : NULL;
}

static inline bool stream_cancels(const struct stream *stream, const struct command *command)
{
    return command->number <= stream->cancelled_until && !command->drains && !command->always &&
           !command->begun;
}
