/* The compute capability that the device reports, as 89 for 8.9. Callers hold the session lock. */
#pragma once

#include "client/cuda/core/refusal.h"

/* A program that holds code for this one could run on no lesser GPU. It counts only until the
 * capability has been settled. */
void capability_require(int architecture);

/* Reads KILN_COMPUTE_CAPABILITY, and prints what is wrong with it. */
cudaError_t capability_settle(void);

int device_capability(void);
