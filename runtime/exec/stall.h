/* No wait is silent for ever. When all live blocks of a launch only poll, more of its blocks start,
 * up to the resident limit. If that does not help, the launch speaks, or fails. */
#pragma once

#include "runtime/exec/runner.h"

/* For a launch that polls, once it is planned. */
void stall_begin(struct job *job);
void stall_end(struct job *job);

/* A runner has paused, one of so many in the job. With `has_company`, another stream has work that
 * may end the wait. */
void stall_note_pause(struct runner *runner, uint32_t runners, bool has_company);

/* How many clusters a new runner is to start together, or zero if none is due. */
uint64_t stall_add_clusters(struct job *job);
void stall_end_clusters(struct job *job, uint64_t count);
