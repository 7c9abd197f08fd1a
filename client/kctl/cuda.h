/* The environment in which a program finds Kiln's CUDA libraries and tools before any other. */
#pragma once

#include <stdbool.h>

/* Sets it for kctl itself, and so for its children. Complains if it cannot. */
bool put_cuda_first(void);
