/* Under nvcc the host's compiler preprocesses both sides of a .cu file, so device code sees every
 * macro that its flags define, from __AVX2__ to __OPTIMIZE__. */
#pragma once

#include "client/cuda/kcc/source.h"

/* Fills in `as_host`. */
bool adopt_host_macros(struct source *source);
