/* Measures what executors take, since hostile code in one would not say. One that runs beyond its
 * lease is paused, and one that takes too much memory or too many threads is killed. */
#pragma once

#include "daemon/base/loop.h"

#include <stdbool.h>

/* Audits come only while an executor has work or uses a CPU, so an idle daemon never wakes. */
struct auditor {
    uv_timer_t timer;
    uv_signal_t alarm;
};

/* Of one executor. */
struct meter {
    bool has_alarm, was_paused;
    int status_fd;
    timer_t alarm;
    uint64_t working_bytes; /* At the last audit. */
};

struct executor;

void auditor_init(struct auditor *auditor, struct loop *loop);
void auditor_done(struct auditor *auditor);
void auditor_wake(struct auditor *auditor);

/* Before the executor's first order, after which it closes its part of /proc to the daemon too. */
void meter_attach(struct executor *executor);
void meter_detach(struct executor *executor);
