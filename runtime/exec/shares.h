/* Shares out a job's items so that each runs exactly once. */
#pragma once

#include "runtime/exec/runner.h"

/* Splits the items among `count` leased workers, `driver` included. Others can only steal. */
void shares_deal(struct job *job, const struct worker *driver, uint32_t count);

/* Runs items while the worker is leased, the job is not stopped and no other is due. A worker that
 * is alone calls for help if the job is slower than expected. False if the runner has paused. */
bool shares_begin_shift(struct runner *runner);
/* Returns whether nothing is left for a newcomer. */
bool shares_end_shift(struct runner *runner);

/* These two are for the driver, once every worker has left. */
bool shares_are_done(const struct job *job);
uint64_t
shares_close(struct job *job); /* Returns the workers' time together, if it was measured. */
