/* A variant is hostile native code, so the process gives up all that running kernels does not need.
 */
#pragma once

#include "proto/failure.h"

/* Call while there is one thread. After a failure, whatever could be enforced still is. */
int sandbox_enter(struct kiln_failure *failure);
