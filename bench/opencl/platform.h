/* Runs workloads on the first device of the first OpenCL platform. Any failure ends the program. */
#pragma once

#include "bench/opencl/workload.h"

/* Gives the platform's version. */
const char *platform_open(void);

struct timing {
    double run_ms;   /* The median, from enqueueing to finish. */
    double build_ms; /* The build and the first launch, less `run_ms`. */
    bool right;      /* The first and the last result were. */
};

struct timing platform_measure(const char *name, const struct workload *work, int samples);
