/* Runs the scheduler on the real clock, and carries out its plans. */
#pragma once

#include "daemon/base/loop.h"
#include "daemon/pool/lease.h"
#include "daemon/pool/scheduler.h"

/* What the pool knows of a context. */
struct lessee {
    struct tenant tenant;
    struct lease *lease;
};

struct pool {
    struct scheduler scheduler;
    int timer_fd; /* libuv's timers count whole milliseconds, and a slice can be shorter. */
    uv_poll_t timer;
    uint64_t timer_set_for;
    uint64_t contended_at; /* The last plan that left a demand unmet. */
    /* Follows each plan. `scheduler.changed` says whose leases it has changed. */
    void (*planned)(struct pool *pool, uint64_t now);
};

int pool_init(struct pool *pool, struct loop *loop, unsigned cores, struct kiln_failure *failure);
void pool_done(struct pool *pool);

/* A context has a part in the pool only while it has an executor. `anew` says that all its earlier
 * work had ended, which a busy executor does not stop to announce. */
void pool_demand(struct pool *pool, struct lessee *lessee, const struct demand *demand, bool anew);
void pool_withdraw(struct pool *pool, struct lessee *lessee);

/* Whether contexts have lately had to take turns. */
bool pool_is_contended(const struct pool *pool);

static inline struct lessee *lessee_of(struct tenant *tenant)
{
    return tenant ? CONTAINER_OF(tenant, struct lessee, tenant) : NULL;
}

/* NULL if the core is free. */
struct lessee *pool_holder(const struct pool *pool, unsigned core);
