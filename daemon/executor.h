/* The process that runs a context's commands. Nothing that it says is trusted. */
#pragma once

#include "daemon/audit.h"
#include "daemon/feed.h"
#include "daemon/lease.h"
#include "proto/executor.pb-c.h"

struct executor {
    struct context *context; /* NULL once abandoned. */
    uint64_t number;         /* Within the context, from one. */
    uv_process_t process;
    struct channel channel;
    uv_poll_t notice;
    uv_timer_t abort_timer;
    unsigned open_handles;
    int notice_fd, stderr_fd;

    struct feed feed;
    struct lease lease;
    struct meter meter;
    uint64_t orders;
    uint64_t aborted_until, slow_to_abort; /* Places in the ring. */
    char *death_sentence;                  /* Why the daemon has killed it. */
    bool dying;
};

/* Sets `context->executor`. */
int executor_start(struct context *context, struct kiln_failure *failure);
/* Kills it and parts it from its context, whose commands are then the caller's to drop. */
void executor_abandon(struct executor *executor);
/* Kills it. Its commands fail once it is dead, since until then it can still write to buffers. */
__attribute__((format(printf, 2, 3))) void executor_kill(struct executor *executor,
                                                         const char *format, ...);

/* orders.c */
void executor_send_start(struct executor *executor);
bool executor_has_room(const struct executor *executor, const struct command *command);
int executor_submit(struct executor *executor, struct command *command,
                    struct kiln_failure *failure);
/* Claims cores for what was submitted, and sets it going. */
void executor_publish(struct executor *executor);
void executor_unload(struct executor *executor, const struct variant *variant);
/* Ends the commands of a cancelled stream that are in the ring. */
void executor_abort(struct executor *executor, struct stream *stream);

/* reports.c */
void executor_hear(struct executor *executor, const Kiln__Report *report);
