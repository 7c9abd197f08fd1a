/* Shares out the job's items so that each runs exactly once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct worker;

/* Splits the items among `count` leased workers, `driver` included. Others can only steal. */
void shares_deal(const struct worker *driver, uint32_t count);

/* Runs items while the worker is leased and the job is not stopped. Returns whether nothing is
 * left for a newcomer. A worker that is `alone` calls for help if the job is slower than expected.
 */
bool shares_work(struct worker *worker, bool alone);

/* These two are for the driver, once every worker has left. */
bool shares_are_done(void);
uint64_t shares_close(void); /* Returns the workers' time together, if it was measured. */
