/* Starts the user's own daemon, which owes nothing to the process that happened to start it. */
#pragma once

#include "proto/failure.h"

/* Returns once the daemon listens. DISCONNECTED means that it ran but gave up. */
int kiln_start_daemon(const char *socket, const char *log_path, struct kiln_failure *failure);
