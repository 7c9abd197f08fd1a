/* Which job a worker serves next, when several streams have work. */
#pragma once

#include "runtime/exec/runner.h"

/* Either a runner to resume or a job to enter; neither if there is nothing to do. */
struct turn {
    struct runner *paused;
    struct job *job;
};

/* Whether the queue's next entry is there, and all that it needs has been loaded. */
bool turns_has_entry(const struct job *job);

struct turn turns_choose(const struct worker *worker);

/* Whether the worker, which is between two items or entries of `job`, should choose anew. */
bool turns_is_over(const struct worker *worker, const struct job *job, uint64_t now);

/* For a worker that settles down to `job`: sees to it that another looks after the other queues. */
void turns_settle(struct worker *worker, const struct job *job, bool is_long);

/* Lets others into a job that its driver has begun, and wakes as many as it can use. */
void turns_call_helpers(struct job *job, const struct worker *driver);

/* Whether any other queue has an entry that has not ended. */
bool turns_has_company(const struct job *job);
