/* The command line of kilnd. */
#pragma once

#include "daemon/peer/account.h"

struct options {
    char *socket;     /* NULL: the one that clients would look for. */
    char *cpus;       /* NULL: all that are allowed. */
    uint64_t workers; /* Zero: one for each of those. */
    Kiln__Placement placement;
    uint64_t idle_exit_ms; /* Zero: never. */
    uint64_t stop_timeout_ms;
    uint64_t log_bytes; /* Zero: no limit. */
    int ready_fd;
    struct usage quota;
    uint64_t working_bytes; /* The quota for what a user's executors take beyond buffers. */
    bool version;
};

int options_parse(struct options *options, int argc, char **argv, struct kiln_failure *failure);
void options_done(struct options *options);
