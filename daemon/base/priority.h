/* Hints to Linux, which need no privilege, so that busy workers do not keep the daemon waiting. */
#pragma once

#include <sys/types.h>

/* For the loop's thread: it runs briefly, and should run as soon as it wakes. */
void priority_favour_this_thread(void);

void priority_mark_worker(pid_t thread);
