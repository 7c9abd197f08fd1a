/* Holds an executor to the cores that it was lent: by a word in the ring, then by a signal to the
 * worker, and if its CPU time shows that it heeds neither, by SIGSTOP. */
#pragma once

#include "daemon/pool/core_set.h"
#include "daemon/pool/machine.h"
#include "proto/ring.h"

#include <time.h>

struct lease {
    const struct machine *machine;
    struct kiln_control *control;
    pid_t pid;
    pid_t threads[KILN_MAX_WORKERS]; /* Zero until the worker has started. */
    struct core_set cores;

    clockid_t cpu_clock;
    uint64_t changed_at, audited_at, cpu_ns;
    uint64_t lent_ns;      /* Core time since the last audit. */
    uint64_t overdraft_ns; /* CPU time that it took beyond what it was lent. */
    bool stopped;
};

/* Also keeps the new process on the pool's CPUs. */
void lease_init(struct lease *lease, const struct machine *machine, struct kiln_control *control,
                pid_t pid);
/* Pins a new worker. False if there can be no such worker or thread. */
bool lease_enrol(struct lease *lease, uint32_t worker, uint32_t thread);

/* Take back the cores that are not in `cores`, and lend those that are. */
void lease_shrink(struct lease *lease, const struct core_set *cores, uint64_t now);
void lease_extend(struct lease *lease, const struct core_set *cores, uint64_t now);

/* Sees to it that a worker looks at the queues. */
void lease_wake_for_work(struct lease *lease);
void lease_wake_all(struct lease *lease);

/* Stops the process while it has an overdraft to pay off. Returns whether it has just done so. */
bool lease_audit(struct lease *lease, uint64_t now);
