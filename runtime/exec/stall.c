#include "runtime/exec/stall.h"

#include "proto/cleanup.h"
#include "proto/range.h"
#include "runtime/exec/stop.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Waits for a running block are over long before, and added blocks cost memory. */
    CENSUS_NS = 1000000,
    /* A loop that also works more likely ends by itself, and added blocks slow it down. */
    WORKING_CENSUS_NS = 100000000,
    /* At the resident limit only the host can still help, and it seldom takes longer. */
    CROWDED_SECONDS = 3,
    PATIENCE_SECONDS = 10,
};

static uint64_t resident_limit(const struct job *job)
{
    const struct kiln_launch_entry *launch = &job->entry.launch;
    return kiln_resident_blocks(job->variant->manifest, volume(launch->block_size),
                                launch->shared_bytes, executor.pool.resident_bytes);
}

static void begin_census(struct stall *stall, uint64_t now)
{
    stall->census++;
    stall->census_ns = now;
    stall->answers = 0;
}

void stall_begin(struct job *job)
{
    struct stall *stall = &job->stall;
    uint64_t clusters = resident_limit(job) / job->layout.cluster_blocks;
    bool can_add = job->plan.sharing == SHARE_IN_ORDER && job->plan.items > 1;
    stall->most_added = can_add ? clusters - MIN(clusters, executor.pool.workers) : 0;
    stall->added = stall->claimed = stall->where.site = 0;
    stall->may_add = stall->has_spoken = false;
    stall->moved_ns = stall->worked_ns = job->started_ns;
    begin_census(stall, job->started_ns);
}

void stall_end(struct job *job)
{
    job->stall.has_spoken = false;
}

static void speak(struct job *job, const char *sentence)
{
    job->stall.has_spoken = true;
    send_error(job, KILN__REPORT__KIND_LONG_WAIT,
               &(struct error){ KILN__CODE__TIMEOUT, sentence, job->stall.where });
}

/* The blocks that it waits for may be among those that cannot start. */
static void judge_crowd(struct job *job, uint64_t seconds, bool is_hopeless)
{
    struct fault fault = { .where = job->stall.where };
    KILN_FAIL(&fault.failure, PLACEMENT,
              "all live blocks have only polled for %" PRIu64 " s, and no more can start: the grid "
              "has %" PRIu64 " blocks, and the resident limit is %" PRIu64,
              seconds, volume(job->entry.launch.blocks), resident_limit(job));
    if (seconds >= PATIENCE_SECONDS && is_hopeless)
        stop_job(job, &fault);
    else if (!job->stall.has_spoken)
        speak(job, fault.failure.sentence);
}

static void judge(struct job *job, uint64_t now, bool has_company)
{
    struct stall *stall = &job->stall;
    uint64_t seconds = (now - MIN(now, stall->moved_ns)) / NS_PER_SECOND;
    bool blocks_wait = job->plan.sharing == SHARE_IN_ORDER && stall->claimed < job->plan.items;
    uint64_t idle_ns = now - MIN(now, MAX(stall->moved_ns, stall->worked_ns));
    uint64_t idle_seconds = job->variant->manifest->polls_at_work ? 0 : idle_ns / NS_PER_SECOND;
    if (blocks_wait && stall->added < stall->most_added) {
        stall->may_add = true;
    } else if (blocks_wait && idle_seconds >= CROWDED_SECONDS) {
        judge_crowd(job, idle_seconds, !has_company && !executor.control->awaits_host);
    } else if (seconds >= PATIENCE_SECONDS && !stall->has_spoken) {
        char sentence[96];
        (void)snprintf(sentence, sizeof sentence,
                       "the kernel has polled here for %d s, in which no unit has returned",
                       PATIENCE_SECONDS);
        speak(job, sentence);
    }
}

void stall_note_pause(struct runner *runner, uint32_t runners, bool has_company)
{
    struct job *job = runner->job;
    struct stall *stall = &job->stall;
    uint64_t now = runner->paused_ns;
    pthread_mutex_lock(&stall->lock);
    uint64_t claimed = MIN(job->backlog.next_item, job->plan.items);
    if (runner->moved_in_turn || claimed != stall->claimed) {
        runner->moved_in_turn = false;
        stall->claimed = claimed;
        stall->moved_ns = now;
        stall->may_add = false;
        begin_census(stall, now);
    }
    if (KILN_EXCHANGE(runner->has_worked, false))
        stall->worked_ns = now;
    if (runner->polls_at.site)
        stall->where = runner->polls_at;
    stall->answers += runner->census != stall->census;
    runner->census = stall->census;
    uint64_t period_ns = job->variant->manifest->polls_at_work ? WORKING_CENSUS_NS : CENSUS_NS;
    if (stall->answers >= runners && now >= stall->census_ns + period_ns) {
        judge(job, now, has_company);
        begin_census(stall, now);
    }
    pthread_mutex_unlock(&stall->lock);
}

/* Doubling keeps the runners few, and at most half of what is live unneeded. */
uint64_t stall_add_clusters(struct job *job)
{
    struct stall *stall = &job->stall;
    uint64_t count = 0;
    pthread_mutex_lock(&stall->lock);
    if (atomic_exchange(&stall->may_add, false)) {
        count = MIN(stall->added + 1, stall->most_added - stall->added);
        count = MIN(count, job->plan.items - stall->claimed);
        stall->added += count;
    }
    pthread_mutex_unlock(&stall->lock);
    return count;
}

void stall_end_clusters(struct job *job, uint64_t count)
{
    pthread_mutex_lock(&job->stall.lock);
    job->stall.added -= count;
    pthread_mutex_unlock(&job->stall.lock);
}
