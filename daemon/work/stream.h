/* An ordered list of commands, with its error sink. docs/streams.md has the rules. */
#pragma once

#include "daemon/work/command.h"
#include "daemon/work/sink.h"

struct stream {
    GList link;
    struct context *context;
    uint32_t id;
    uint64_t epoch;
    struct kiln_stream_progress *progress;

    GQueue commands; /* Those that have not ended: first the ones in the ring, then `unfed`. */
    GList *unfed;
    uint64_t last_number; /* Of those that came through the socket. */
    uint64_t last_ended;
    struct feed *feed;   /* Where its commands in the ring are, or NULL if there is none. */
    struct feed *direct; /* Where its client may post, or NULL. */
    int32_t priority;
    struct sink sink;
    struct tally tally;

    GQueue *line; /* Where it waits for its next turn, or NULL. */
    GList line_link;

    uint64_t cancelled_until; /* A command's number. */
    char *cancel_reason;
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
int stream_set_priority(struct context *context, const Kiln__SetPriority *request,
                        struct kiln_failure *failure);

/* For direct launches: one that is in the ring, and so many that have already succeeded. */
void stream_adopt(struct stream *stream, struct command *command, uint64_t number);
void stream_count_finished(struct stream *stream, uint64_t count);

/* Returns whether it had work to end. */
bool stream_cancel(struct stream *stream, const char *reason);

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
