/* What a process hands down to its children, apart from descriptors and variables. Both functions
 * are async-signal-safe. */
#pragma once

#include <stdint.h>

/* Goes back to the surroundings of a fresh login, as far as this process is allowed to. */
void kiln_shed_surroundings(void);

/* A digest of what would hamper a daemon, and takes privileges to shed: low hard limits and a low
 * priority. Zero if there is nothing of the kind. */
uint64_t kiln_constraints(void);
