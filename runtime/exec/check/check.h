/* The checker's run time. A checked launch runs as fibers on one worker, so its findings are the
 * same on every run. Checked launches take turns, since they share the list of buffers.
 *
 *   objects.c   what a pointer points into, and whether an access stays inside it
 *   access.c    reads, writes and copies, with their undefined bits
 *   races.c     which earlier accesses an access conflicts with
 *   order.c     whether those happened before it: barriers, fences and flags
 *   meetings.c  tells order.c of the barriers that units pass
 *   findings.c  collects the findings, and wording.c puts them into words */
#pragma once

#include "runtime/exec/job.h"

/* Turns a job that is planned into a checked one. */
void check_plan(struct job *job);

/* Comes before a runner of the job starts or goes on. */
void check_resume(struct job *job);
void check_pause(struct job *job);

/* Reports the findings. */
void check_end(struct job *job);
