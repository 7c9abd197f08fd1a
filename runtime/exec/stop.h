/* Ends the running job early: at a fault, at its timeout or on the daemon's order. */
#pragma once

#include "runtime/exec/account.h"
#include "runtime/exec/job.h"

enum { MAX_NOTE_BYTES = 256 };

struct fault {
    struct kiln_failure failure;
    struct whereabouts where;
    uint32_t note_site;
    char note[MAX_NOTE_BYTES]; /* May be empty. */
};

extern _Atomic uint64_t stopped_sequence;

static inline bool job_is_stopped(void)
{
    return stopped_sequence == job.sequence;
}

/* For workers. The first fault of a job is the one that is reported. One without a code only says
 * where the job was when a timeout or an order stopped it. */
void stop_job(const struct fault *fault);

/* For the driver: the first as the job begins; the second as it ends, true if it was stopped. */
void stop_watch_job(void);
bool stop_report(void);

/* Reports a fault after which the executor cannot be trusted, and exits. */
void stop_executor(const struct fault *fault);

/* For the main thread. The timer is readable when stop_if_overdue() is due. */
int stop_open_timer(void);
void stop_if_overdue(void);
void stop_stream(const Kiln__Abort *order);
