/* Decides how a launch runs, and runs those that need no fibers. */
#pragma once

#include "runtime/exec/job.h"

/* Sets the job's variant, and checks an entry that the client has posted. */
int launch_find(struct job *job, struct kiln_failure *failure);

/* What the launch must have to itself from its start to its end, or NULL. */
claim *launch_claim(const struct job *job);

void launch_plan(struct job *job);

/* `busy_ns` is the time of all workers together, or zero if it was not measured. */
void launch_end(struct job *job, uint64_t busy_ns, uint64_t elapsed_ns);
