/* All that one daemon holds, apart from its socket and its own life. */
#pragma once

#include "daemon/peer/error.h"
#include "daemon/pool/machine.h"
#include "daemon/pool/pool.h"
#include "daemon/serve/options.h"
#include "daemon/work/audit.h"
#include "proto/range.h"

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
    struct kiln_pool_facts facts;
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

/* Whether the user `viewer` may see and cancel the work of `owner`. */
static inline bool server_shows(const struct server *server, const struct account *viewer,
                                const struct account *owner)
{
    return viewer == owner || viewer->uid == 0 || viewer->uid == server->uid;
}
