/* A thread that runs the program's callbacks in order. Each stream has a lane for its host steps
 * and each context one for its notifications, so a callback that blocks holds up only its own. */
#pragma once

#include "client/lib/thread.h"

struct kiln_job {
    void (*run)(struct kiln_job *job);
    struct kiln_job *prev, *next;
};

/* All zero is a lane whose thread has not started. */
struct kiln_lane {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    struct kiln_job *jobs;
    bool started, busy, stopping;
};

/* Must have succeeded before a job is pushed. */
kiln_code kiln_lane_start(struct kiln_lane *lane);
void kiln_lane_push(struct kiln_lane *lane, struct kiln_job *job);
bool kiln_lane_is_idle(struct kiln_lane *lane);

/* The lane whose job the caller is in, or NULL. */
struct kiln_lane *kiln_current_lane(void);

/* These return when no job is left. One of the lane's own jobs may call them, and runs the rest. */
void kiln_lane_settle(struct kiln_lane *lane);
/* Afterwards the lane may be freed or started again. */
void kiln_lane_stop(struct kiln_lane *lane);
