/* A client's memory, streams, events and variants, and the executor that works on them. */
#pragma once

#include "daemon/client.h"
#include "daemon/memory.h"
#include "daemon/scheduler.h"
#include "proto/progress.h"

/* Commands, by how far they are. */
struct tally {
    uint64_t queued, queued_bytes;
    uint64_t finished, failed, skipped;
};

struct context {
    GList link;
    struct server *server;
    struct client *client;
    int64_t since_us;
    struct memory *memory;
    int progress_fd;
    struct kiln_progress_page *progress;

    struct stream *streams_by_id[KILN_MAX_STREAMS + 1];
    GQueue streams;
    GQueue ready, awaiting_ring, awaiting_socket; /* A stream is in at most one of these. */
    struct chore pump;
    GHashTable *events, *variants;
    GQueue pending_user_events;
    uint64_t last_epoch, last_variant;

    struct executor *executor; /* NULL from its end to the next command. */
    uint64_t executors_started, executors_lost;
    unsigned collisions;
    struct tenant tenant;

    struct tally tally;
    uint64_t findings;
    bool closing;
    uint64_t close_tag;
};

/* These two answer `tag` themselves, unless they fail. */
int context_open(struct client *client, const Kiln__OpenContext *request, uint64_t tag,
                 struct kiln_failure *failure);
int context_close(struct context *context, uint64_t tag, struct kiln_failure *failure);
/* Drops all its work. */
void context_destroy(struct context *context);

/* Ends what the executor has finished, and moves the streams on. The daemon is not told of every
 * end, so this comes before any answer that depends on one. */
void context_catch_up(struct context *context);
/* Likewise, before the loop next sleeps. */
void context_wake(struct context *context);
/* The client has read all its replies. */
void context_resume_replies(struct context *context);

/* Ends the work of one stream, or with zero of all. Returns how many had any. */
unsigned context_cancel(struct context *context, uint32_t stream, const char *reason);

/* Refuses if so many more commands, of so many bytes, would pass a limit or a quota. */
int context_check_room(const struct context *context, uint64_t commands, uint64_t bytes,
                       struct kiln_failure *failure);

static inline const struct identity *context_owner(const struct context *context)
{
    return &context->client->identity;
}

static inline struct account *context_account(const struct context *context)
{
    return context->client->identity.account;
}
