/* The scheduler, with model executors and a model clock. */
#pragma once

#include "daemon/pool/scheduler.h"

enum { MAX_MODELS = 24, MODEL_USERS = 4 };

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)

/* A context that repeats a kind of launch, with a pause after each. */
struct model {
    struct tenant tenant;
    unsigned workers;
    bool is_gang;    /* Its workers meet at barriers, so it advances only while all of them run. */
    bool is_endless; /* Its blocks outlast any slice, so each stays on the core where it began. */
    uint64_t work_ns, pause_ns;

    uint64_t left_ns, wakes_at, launched_at, advanced_at;
    struct core_set seats; /* Where its live blocks are. */
    uint64_t done_ns, longest_launch_ns, longest_stall_ns;
};

struct simulation {
    struct scheduler scheduler;
    struct scheduler_user users[MODEL_USERS];
    struct model models[MAX_MODELS];
    unsigned count;
    GRand *random;   /* If set, launches and pauses vary in length. */
    bool hide_gangs; /* The old bug: barrier kernels go through the ordinary load balancer. */
    uint64_t now;

    /* How often each promise was broken. */
    unsigned shared_cores, split_gangs, queued_participants, wasted_cores;
};

struct model *simulation_add(struct simulation *simulation, unsigned user, struct model model);
void simulation_run(struct simulation *simulation, unsigned cores, uint64_t duration_ns);
