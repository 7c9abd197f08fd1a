/* Takes entries from the queues, and sees them through. */
#pragma once

#include "runtime/exec/worker.h"

/* Gives the worker one turn at a job. False if there was nothing to do. */
bool dispatch(struct worker *worker);

bool dispatch_has_work(struct worker *worker);

/* Whether no job has begun that has not ended. */
bool dispatch_is_idle(void);
