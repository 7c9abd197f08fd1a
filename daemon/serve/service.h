/* The daemon's own life: readiness, the watchdog, leaving when idle, and stopping on a signal. */
#pragma once

#include "daemon/serve/options.h"

/* Serves until told to stop. Fails only if it cannot begin. */
int service_run(const struct options *options, struct kiln_failure *failure);
