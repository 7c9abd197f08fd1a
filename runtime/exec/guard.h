/* Runs code that may fault or never end, on a stack of its own that can be abandoned.
 *
 * Inside a guard a worker is either exposed or shielded. While exposed, it may be parked or taken
 * out at any instruction, so it holds no lock and touches nothing that outlives the job. While
 * shielded, such a demand waits, and a fault ends the executor. */
#pragma once

#include "runtime/exec/fcontext.h"
#include "runtime/exec/stop.h"

struct worker;

typedef void guarded_function(struct worker *worker, void *data);

struct guard {
    volatile sig_atomic_t exposed, interrupted;
    guarded_function *function; /* NULL outside the guard. */
    void *data;
    struct fcontext *outside;
    void *signal_stack;
    bool escaped;
    struct fault fault; /* Why it did. */
};

/* Once for the process, and once on each worker's thread. */
void guard_install(void);
void guard_enrol(struct worker *worker);

/* Equips the worker for the job and calls `function`, shielded. A fault stops the job. */
void guard_run(struct worker *worker, guarded_function *function, void *data);

void guard_expose(struct worker *worker);
void guard_shield(struct worker *worker);

/* Leaves the guard with this fault, and does not return. It is not marked so, since
 * AddressSanitizer would then try to clean a stack that it does not know. */
void guard_fail(const struct fault *fault);
