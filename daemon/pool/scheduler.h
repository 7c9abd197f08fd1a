/* Decides which context holds which core. A pure state machine: demands and the time go in, leases
 * and the time of the next plan come out. docs/placement.md describes the policy. */
#pragma once

#include "daemon/pool/core_set.h"

#include <glib.h>

#define SCHEDULER_SLICE_NS UINT64_C(4000000)

/* How much core time a user has had among users, or a context among its user's. */
struct share {
    uint64_t used_ns;   /* Never below the floor of its peers, so no one hoards credit. */
    uint64_t served_at; /* Breaks ties. */
};

struct peers {
    uint64_t floor_ns;
    unsigned active;
};

struct tenant;

/* All zero is a new user. */
struct scheduler_user {
    struct share share;
    struct peers contexts;
    struct tenant *first; /* In the plan that is being made. */
};

struct demand {
    unsigned workers;     /* How many cores it can use; zero when it has no work. */
    unsigned gang;        /* If not zero, it needs so many at once, and all of `held`, or none. */
    struct core_set held; /* Workers with a live block, which go on only on their own core. */
};

/* A context. Its owner sets `user` and zeroes the rest. */
struct tenant {
    struct scheduler_user *user;
    struct demand demand;
    struct core_set lease;
    unsigned lease_count;
    uint64_t service_ns; /* Core time while it had work. */

    struct share share;
    uint64_t burst_ns, last_burst_ns; /* Time on cores since it woke, and the time before. */
    bool starved;                     /* Its share does not bring it the cores that it needs. */
    uint64_t starved_ns;
    uint64_t first_until; /* Until then it is paid what it is owed, ahead of everyone. */
    struct core_set planned;
    bool listed;
};

struct scheduler {
    unsigned core_count;
    struct core_set cores;
    struct tenant *holders[KILN_MAX_WORKERS];
    struct peers users;
    GPtrArray *active;
    uint64_t now;
    uint64_t light_seen_at; /* When a light tenant last had work. */

    /* What the last plan decided. */
    GPtrArray *changed;    /* Tenants whose lease it changed. */
    uint64_t next_plan_at; /* Zero if every demand is met, until one changes. */
};

void scheduler_init(struct scheduler *scheduler, unsigned core_count);
void scheduler_done(struct scheduler *scheduler);

/* These two take effect with the next plan. Time never goes back. */
void scheduler_demand(struct scheduler *scheduler, struct tenant *tenant,
                      const struct demand *demand, uint64_t now);
void scheduler_remove(struct scheduler *scheduler, struct tenant *tenant, uint64_t now);

/* Only brings the accounts up to date. */
void scheduler_pass_time(struct scheduler *scheduler, uint64_t now);

void scheduler_plan(struct scheduler *scheduler, uint64_t now);

/* Whether its work comes in short bursts, so that a delay matters to it. */
bool tenant_is_light(const struct tenant *tenant);
