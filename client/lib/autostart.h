/* Starts the user's own daemon. */
#pragma once

#include "proto/failure.h"

#include <stdbool.h>

/* Returns once it listens. The daemon keeps none of this program's surroundings, or the result is
 * UNSUPPORTED. A `constrained` one may keep what it cannot shed, and gets KILN_CPU. DISCONNECTED
 * means that it ran but gave up. */
int kiln_start_daemon(const char *socket, bool constrained, struct kiln_failure *failure);
