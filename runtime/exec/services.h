/* The services of the kernel ABI. */
#pragma once

#include "runtime/device/abi.h"

/* For a unit that has no fiber, and so nobody to wait for: the only one of its block, one of a
 * kernel with no barrier, or a whole block of the simd engine. */
extern const struct kiln_services lone_services;

extern const struct kiln_services team_services;
