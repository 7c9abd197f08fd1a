/* Events: those that a stream records, and those that the client completes itself. */
#pragma once

#include "daemon/work/command.h"

struct event {
    uint64_t id;
    struct context *context;
    bool pending;
    struct command *recorder; /* While pending; NULL for a user event. */
    GList user_link;
    struct error *cause; /* If it failed. */
    uint64_t time_ns;

    GQueue streams; /* Those that wait for it. */
    GArray *tags;   /* Of the queries that do; may be NULL. */
};

/* These two give a reference: the first to `command`. */
int event_create_for_command(struct context *context, uint64_t id, struct command *command,
                             struct kiln_failure *failure);
/* One that is the end of a direct launch. Where that is NULL it has ended, with `cause` or well. */
int event_create_after(struct context *context, uint64_t id, struct command *launch,
                       struct error *cause, uint64_t time_ns, struct kiln_failure *failure);
int event_acquire(const struct context *context, uint64_t id, struct event **ret,
                  struct kiln_failure *failure);
/* Accepts NULL. */
void event_unref(void *event);

int event_create_for_user(struct context *context, uint64_t id, struct kiln_failure *failure);
int event_complete_for_user(struct context *context, const Kiln__CompleteUserEvent *request,
                            struct kiln_failure *failure);
/* Answers `tag` itself, unless it fails. */
int event_query(struct context *context, const Kiln__QueryEvent *query, uint64_t tag,
                struct kiln_failure *failure);
/* An id that is not known may be that of a refused command, and is ignored. */
void event_release(struct context *context, uint64_t id);

/* `cause` is NULL for success. */
void event_resolve(struct event *event, struct error *cause, uint64_t time_ns);
/* Somebody now waits, so the daemon must hear when the executor passes the event. */
void event_hurry(const struct event *event);
/* For a context that closes: nobody will complete its user events. */
void events_fail_pending(struct context *context);

static inline bool event_has_waiters(const struct event *event)
{
    return event->streams.head || event->tags;
}
