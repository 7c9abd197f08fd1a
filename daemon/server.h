/* All that one daemon holds, apart from its socket and its own life. */
#pragma once

#include "daemon/audit.h"
#include "daemon/error.h"
#include "daemon/machine.h"
#include "daemon/options.h"
#include "daemon/pool.h"

struct server {
    struct loop loop;
    const struct options *options;
    struct machine machine;
    struct pool pool;
    struct auditor auditor;
    char *executor_path;
    const char *socket;
    uid_t uid;
    int64_t since_us;
    uint64_t resident_bytes;
    uint64_t max_variants; /* Of a user: each takes a descriptor. */
    bool stopping;

    GHashTable *accounts; /* They last, since errors outlive their clients. */
    GQueue clients, contexts, traces;
    uint64_t last_context;
    struct history errors, findings;

    void (*deserted)(struct server *server); /* The last client has gone. May be NULL. */
};

int server_init(struct server *server, const struct options *options, struct kiln_failure *failure);
/* Tells every client that the daemon has stopped, and runs the loop until all is released. */
void server_done(struct server *server);

struct account *server_account(struct server *server, uid_t uid);

/* Whether the user `viewer` may see and cancel the work of `owner`. */
bool server_shows(const struct server *server, const struct account *viewer,
                  const struct account *owner);
