/* The checker's run time. A checked launch runs as fibers on one worker, so its findings are the
 * same on every run, and its state is plain globals.
 *
 *   objects.c   what a pointer points into, and whether an access stays inside it
 *   access.c    reads, writes and copies, with their undefined bits
 *   races.c     which earlier accesses an access conflicts with
 *   order.c     whether those happened before it: barriers, fences and flags
 *   meetings.c  tells order.c of the barriers that units pass
 *   findings.c  collects the findings, and wording.c puts them into words */
#pragma once

#include "runtime/device/check.h"
#include "runtime/exec/job.h"

struct checker {
    struct kiln_check *state;
    struct kiln_check_tables tables;
};

extern struct checker checker;

/* Turns a job that is planned into a checked one. */
void check_plan(void);

/* Reports the findings. */
void check_end(void);

static inline const struct kiln_access *access_at(uint32_t number)
{
    return &checker.tables.accesses[number];
}

static inline const struct kiln_variable *variable_at(uint32_t index)
{
    return &checker.tables.variables[index];
}
