/* The process that runs a context's commands. Nothing that it says is trusted. */
#pragma once

#include "daemon/pool/lease.h"
#include "daemon/work/audit.h"
#include "daemon/work/feed.h"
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

    struct lease lease;
    struct meter meter;
    uint64_t orders, reports; /* Sent and received. */
    bool takes_posts;
    char *death_sentence; /* Why the daemon has killed it. */
    bool dying;
};

/* Sets `context->executor`. */
int executor_start(struct context *context, struct kiln_failure *failure);
/* Kills it and parts it from its context, whose commands are then the caller's to drop. */
void executor_abandon(struct executor *executor);
