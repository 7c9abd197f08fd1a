/* What the machine offers: the pool's CPUs, memory, and the means to confine an executor. */
#pragma once

#include "proto/device_limits.h"
#include "proto/failure.h"

#include <stdbool.h>
#include <sys/types.h>

struct machine {
    unsigned workers;
    unsigned cpus[KILN_MAX_WORKERS]; /* Of each worker, as the system numbers them. */
    bool shares_cpus;                /* There are more workers than CPUs. */
    char cpu_model[128];
    uint64_t cache_bytes;
    uint32_t clock_mhz;
    bool can_sandbox;
};

/* `cpus` may be NULL and `workers` zero, for all that the affinity and the cgroup allow. */
int machine_survey(struct machine *machine, const char *cpus, unsigned workers,
                   struct kiln_failure *failure);

/* The machine's, or the cgroup's limit if that is lower. */
uint64_t machine_memory_bytes(void);

/* Keeps a thread on the CPUs of `count` workers. Sets errno if it fails. */
bool machine_pin(const struct machine *machine, pid_t thread, unsigned first, unsigned count);
