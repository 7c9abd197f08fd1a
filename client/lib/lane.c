#include "client/lib/lane.h"

#include "client/lib/report.h"

#include <utlist.h>

static _Thread_local struct kiln_lane *current;

struct kiln_lane *kiln_current_lane(void)
{
    return current;
}

static struct kiln_job *next_job(struct kiln_lane *lane, bool wait)
{
    KILN_LOCKED(&lane->lock);
    if (wait && !lane->jobs) {
        lane->busy = false;
        pthread_cond_broadcast(&lane->changed);
        while (!lane->jobs && !lane->stopping)
            pthread_cond_wait(&lane->changed, &lane->lock);
    }
    struct kiln_job *job = lane->jobs;
    if (job)
        DL_DELETE(lane->jobs, job);
    return job;
}

static void *serve(void *lane)
{
    current = lane;
    /* A job that stops its own lane clears `current`, and the lane may then be gone. */
    for (struct kiln_job *job; current && (job = next_job(lane, true));)
        job->run(job);
    return NULL;
}

kiln_code kiln_lane_start(struct kiln_lane *lane)
{
    KILN_LOCKED(&lane->lock);
    if (!lane->started && kiln_thread_start(&lane->thread, "kiln-callbacks", serve, lane))
        return kiln_report_errno("cannot start a thread for callbacks");
    lane->started = true;
    return KILN_OK;
}

void kiln_lane_push(struct kiln_lane *lane, struct kiln_job *job)
{
    KILN_LOCKED(&lane->lock);
    DL_APPEND(lane->jobs, job);
    lane->busy = true;
    pthread_cond_broadcast(&lane->changed);
}

bool kiln_lane_is_idle(struct kiln_lane *lane)
{
    KILN_LOCKED(&lane->lock);
    return !lane->busy;
}

void kiln_lane_settle(struct kiln_lane *lane)
{
    if (lane == current) {
        for (struct kiln_job *job; (job = next_job(lane, false));)
            job->run(job);
        return;
    }
    KILN_LOCKED(&lane->lock);
    while (lane->busy)
        pthread_cond_wait(&lane->changed, &lane->lock);
}

static bool ask_to_stop(struct kiln_lane *lane)
{
    KILN_LOCKED(&lane->lock);
    lane->stopping = lane->started;
    pthread_cond_broadcast(&lane->changed);
    return lane->stopping;
}

void kiln_lane_stop(struct kiln_lane *lane)
{
    if (!ask_to_stop(lane))
        return;
    if (lane == current) {
        kiln_lane_settle(lane);
        current = NULL;
        pthread_detach(lane->thread);
    } else {
        pthread_join(lane->thread, NULL);
    }
    lane->started = lane->busy = lane->stopping = false;
}
