/* Ends a job early: at a fault, at its timeout or on the daemon's order. */
#pragma once

#include "runtime/exec/errors.h"

/* For workers. The first fault of a job is the one that is reported. One without a code only says
 * where the job was when a timeout or an order stopped it. */
void stop_job(struct job *job, const struct fault *fault);

/* For the driver: the first as the job begins; the second as it ends, true if it was stopped. */
void stop_watch_job(struct job *job);
bool stop_report(struct job *job);

/* Reports a fault after which the executor cannot be trusted, and exits. */
void stop_executor(const struct job *job, const struct fault *fault);

/* For the main thread. The timer is readable when stop_if_overdue() is due. */
int stop_open_timer(void);
void stop_if_overdue(void);
void stop_queue(const Kiln__Abort *order);
