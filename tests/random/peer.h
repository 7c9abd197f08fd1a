/* Runs random kernels on the first device of the first OpenCL platform. */
#pragma once

#include "tests/random/trial.h"

/* Ends the program if there is no device. Returns the platform's name. */
const char *peer_open(void);

peer_function peer_run;
