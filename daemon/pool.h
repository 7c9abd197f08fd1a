/* Runs the scheduler on the real clock, and carries out its plans. */
#pragma once

#include "daemon/loop.h"
#include "daemon/scheduler.h"

struct context;

struct pool {
    struct scheduler scheduler;
    int timer_fd; /* libuv's timers count whole milliseconds, and a slice can be shorter. */
    uv_poll_t timer;
    uint64_t timer_set_for;
};

int pool_init(struct pool *pool, struct loop *loop, unsigned cores, struct kiln_failure *failure);
void pool_done(struct pool *pool);

/* A context has a part in the pool only while it has an executor. `anew` says that all its earlier
 * work had ended, which a busy executor does not stop to announce. */
void pool_demand(struct pool *pool, struct context *context, const struct demand *demand,
                 bool anew);
void pool_withdraw(struct pool *pool, struct context *context);

/* NULL if the core is free. */
struct context *pool_holder(const struct pool *pool, unsigned core);
