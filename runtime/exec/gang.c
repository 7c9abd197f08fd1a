/* What the teams of a gang wait for together: the grid barrier, and barrier objects of the grid.
 * A team that has nothing to run is stalled. When all are, either all their fibers are at the grid
 * barrier, or the gang is stuck. */
#include "runtime/exec/gang.h"

#include "runtime/exec/release.h"

void gang_begin(struct gang *gang, uint32_t teams)
{
    memset(gang, 0, sizeof *gang);
    gang->teams = teams;
}

static void announce(struct gang *gang)
{
    gang->stalled = gang->at_barrier = 0;
    gang->news++;
}

static void resolve_if_all_stalled(struct gang *gang)
{
    if (gang->stalled < gang->teams)
        return;
    if (gang->at_barrier == gang->teams) {
        gang->rounds++;
        gang->barrier_waiter = NULL;
    } else {
        gang->stuck = true;
    }
    announce(gang);
}

void gang_arrive_at_object(struct fiber *fiber)
{
    struct gang *gang = &job_of(&fiber->unit)->gang;
    spin_lock(&gang->locked);
    struct queue complete = objects_arrive(&gang->objects, fiber);
    if (complete.first) {
        for (struct fiber *member; (member = queue_pop(&complete));)
            queue_push(&block_of(member)->team->inbox, member);
        announce(gang);
    }
    spin_unlock(&gang->locked);
}

/* Holds the lock. */
static void read_news(struct team *team)
{
    struct gang *gang = &team->runner->job->gang;
    team->seen_news = gang->news;
    queue_append(&team->ready, &team->inbox);
    if (team->seen_rounds != gang->rounds) {
        team->seen_rounds = gang->rounds;
        release_barrier(team, &team->grid);
    }
}

void gang_collect(struct team *team)
{
    struct gang *gang = &team->runner->job->gang;
    if (team->seen_news == gang->news)
        return;
    spin_lock(&gang->locked);
    read_news(team);
    spin_unlock(&gang->locked);
}

bool gang_wait(struct team *team, const struct fiber **ret_other)
{
    struct gang *gang = &team->runner->job->gang;
    bool at_barrier = team->grid.arrived == team->grid.live;
    spin_lock(&gang->locked);
    read_news(team);
    /* Of a stuck gang, the teams that know why report it. */
    bool stuck = gang->stuck && !at_barrier;
    *ret_other = gang->barrier_waiter;
    bool stalls = !team->ready.first && !stuck;
    if (stalls && !gang->stuck) {
        gang->stalled++;
        gang->at_barrier += at_barrier;
        if (at_barrier)
            gang->barrier_waiter = team->grid.waiters.first;
        resolve_if_all_stalled(gang);
    }
    spin_unlock(&gang->locked);

    for (uint32_t trips = 0; stalls && gang->news == team->seen_news; spin(&trips))
        if (job_polls(team->runner->job))
            runner_poll(team->runner, NULL, 0);
    return !stuck;
}

void gang_leave(struct gang *gang)
{
    spin_lock(&gang->locked);
    if (--gang->teams > 0)
        resolve_if_all_stalled(gang);
    spin_unlock(&gang->locked);
}
