/* The direction vectors of Sobol's sequences. */
#pragma once

#include "driver_types.h"

enum { SOBOL_DIMENSIONS = 20000 };

/* `vectors` has, for each dimension, `bits` words of `bits` bits. */
void sobol_fill(void *vectors, int bits, unsigned first_dimension, unsigned end_dimension);

cudaError_t refuse_scrambling(void);
