/* The ring entry that is running, as a number of items for workers to share. */
#pragma once

#include "runtime/exec/executor.h"
#include "runtime/exec/variant.h"

struct worker;

enum sharing {
    SHARE_RANGES,   /* In any order, many at a time. */
    SHARE_IN_ORDER, /* One at a time, so that an item may wait for an earlier one. */
    SHARE_SEATS,    /* Likewise, and each needs a worker of its own. */
};

/* Written by the worker that drives the ring, and constant while others take part. */
struct job {
    uint64_t sequence;
    const struct kiln_entry *entry;
    const uint8_t *payload;
    struct variant *variant; /* NULL unless it is a launch. */
    uint64_t started_ns;

    uint64_t items;
    enum sharing sharing;
    uint32_t workers;   /* The most that it can use. */
    double expected_ns; /* For all items on one worker; zero if unknown. */

    /* Gets a worker's memory ready; may be NULL. False without memory. */
    bool (*equip)(struct worker *worker);
    /* Runs under the guard. */
    void (*run)(struct worker *worker, uint64_t first, uint64_t count);
    kiln_entry_function *enter; /* The variant's entry, or the checker's way to it. */

    alignas(64) struct kiln_grid grid;
};

extern struct job job;

/* These fill in `job` from its entry. */
int launch_plan(struct kiln_failure *failure);
void transfer_plan(void);

/* `busy_ns` is the time of all workers together, or zero if it was not measured. */
void launch_end(uint64_t busy_ns);
