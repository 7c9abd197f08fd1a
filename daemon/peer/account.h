/* What one user holds, and may hold, over all their connections. */
#pragma once

#include "daemon/pool/scheduler.h"
#include "proto/failure.h"

#include <sys/types.h>

struct usage {
    uint64_t memory_bytes; /* Buffers. */
    uint64_t queue_bytes;  /* The daemon's own memory: commands, events, errors and variants. */
    uint64_t commands;
    uint64_t contexts;
};

struct account {
    uint64_t uid;
    const struct usage *quota;
    struct usage used;
    uint64_t connections, variants, marks;
    uint64_t working_bytes;  /* What its executors take beyond buffers. */
    uint64_t status_paid_at; /* When the time that its questions took is paid off. */
    struct scheduler_user share;
};

/* Who is at the other end of a connection. Errors keep it beyond the connection's end. */
struct identity {
    struct account *account;
    char *name; /* A GRefString. */
    pid_t pid;
    uint64_t context; /* Zero while it has none. */
};

/* Finds a user's account in a table by id, or adds it. */
struct account *account_of(GHashTable *accounts, uid_t uid, const struct usage *quota);

/* Refuses if `bytes` more would pass the quota for the daemon's memory. */
int account_check_queue(const struct account *account, uint64_t bytes, const char *what,
                        struct kiln_failure *failure);

/* Past its quota a user may still wait for work and release it, out of a reserve. This refuses
 * once that is used up too. */
int account_check_reserve(const struct account *account, struct kiln_failure *failure);
