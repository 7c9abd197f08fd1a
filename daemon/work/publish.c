#include "daemon/work/publish.h"

#include "daemon/server.h"
#include "daemon/work/line.h"

/* Only launches that the daemon sees let it share out cores fairly, or trace them. */
static bool may_post(const struct executor *executor)
{
    const struct context *context = executor->context;
    const struct server *server = context->server;
    return context->last_direct_stream > 0 && !executor->dying && executor->reports > 0 &&
           context->lessee.tenant.lease_count > 0 && !server->traces.head && !server->stopping &&
           !pool_is_contended(&server->pool);
}

static void set_direct(struct executor *executor, bool open)
{
    if (executor->takes_posts == open)
        return;
    executor->takes_posts = open;
    executor->context->ring->control.direct = open ? executor->number : 0;
    /* The client may have posted in the meantime. */
    if (!open)
        context_wake(executor->context);
}

static struct core_set copy_set(const struct kiln_worker_set *set)
{
    struct core_set cores;
    for (int i = 0; i < CORE_SET_WORDS; i++)
        cores.words[i] = set->words[i];
    return cores;
}

static struct demand demand_of(const struct executor *executor)
{
    const struct context *context = executor->context;
    const struct kiln_control *control = &context->ring->control;
    struct demand demand = { 0 };
    bool has_posted = false;
    FOR_EACH (struct feed, feed, &context->open_feeds) {
        feed_add_demand(feed, &demand);
        has_posted |= feed_is_direct(feed) && feed->submitted > 0;
    }
    /* Workers that are awake are taken to run direct launches. They tell when they go to sleep. */
    if (executor->takes_posts && has_posted) {
        struct core_set awake = cores_common(copy_set(&control->awake), executor->lease.cores);
        demand.workers = MAX(demand.workers, cores_count(&awake));
    }
    demand.workers = MIN(demand.workers, context->server->machine.workers);
    if (demand.workers > 0)
        demand.held = copy_set(&control->holding);
    return demand;
}

/* Whether all that was published has ended, and more is about to be. */
static bool begins_burst(const struct context *context)
{
    bool has_more = false;
    FOR_EACH (const struct feed, feed, &context->open_feeds) {
        if (feed->collected < feed->published)
            return false;
        has_more |= feed->submitted > feed->published;
    }
    return has_more;
}

static void ask_for_notice(struct context *context, struct feed *feed)
{
    if (feed_first(feed)) {
        if (context->awaiting_ring.head)
            feed_hurry(feed, (feed->collected + feed->submitted + 1) / 2);
        /* Beside another stream's work, no worker goes to sleep to tell of this one's end. */
        if (context->closing || feed->largest_gang.workers)
            feed_hurry(feed, context->closing ? feed->submitted : feed->largest_gang.sequence);
    }
    if (!feed_ask_for_notice(feed))
        context_wake(context);
}

void publish_work(struct executor *executor)
{
    struct context *context = executor->context;
    bool awaits_host = context->pending_user_events.head;
    if (context->ring->control.awaits_host != awaits_host)
        context->ring->control.awaits_host = awaits_host;

    /* The cores come first, so that a gang never starts on a part of them. */
    struct demand demand = demand_of(executor);
    pool_demand(&context->server->pool, &context->lessee, &demand, begins_burst(context));
    set_direct(executor, may_post(executor));

    unsigned published = 0;
    FOR_EACH (struct feed, feed, &context->open_feeds) {
        ask_for_notice(context, feed);
        published += feed_publish(feed);
    }
    if (published > 0)
        lease_wake_for_work(&executor->lease);
}
