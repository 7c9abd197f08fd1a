/* Runs teams of fibers, and switches between them. */
#pragma once

#include "runtime/exec/fiber.h"

/* The first makes each cluster a team. The second also plans the job, and knows of gangs. */
void team_lay_out(struct job *job);
void team_plan(struct job *job);
void team_block_id(const struct team_layout *layout, uint64_t cluster, uint32_t rank,
                   uint32_t id[3]);

/* Every wait is bracketed by these two. Between them the fiber joins what it waits for, and may
 * make fibers ready, itself included. */
static inline struct team *wait_begin(struct fiber *fiber, enum wait wait, uint32_t site)
{
    struct team *team = block_of(fiber)->team;
    if (team->spread)
        spin_lock(&team->locked);
    fiber->site = site;
    fiber->wait = wait;
    return team;
}

static inline void team_select(struct team *team, struct fiber *fiber)
{
    team->runner->unit = &fiber->unit;
    fiber->wait = WAIT_NONE;
    if (fiber->next)
        __builtin_prefetch(fiber->next->context);
}

void team_wait(struct team *team, struct fiber *fiber);

static inline void wait_end(struct team *team, struct fiber *fiber)
{
    struct fiber *next = team->ready.first;
    /* Under `spread` no fiber has a context. */
    if (!next || next == fiber || !next->context) {
        team_wait(team, fiber);
        return;
    }
    team->ready.first = next->next;
    team_select(team, next);
    fcontext_resume(&fiber->context, next->context);
}

void team_yield(struct kiln_unit *unit, uint32_t site);
