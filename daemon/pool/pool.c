#include "daemon/pool/pool.h"

#include <sys/timerfd.h>

/* So long after a short launch of one context, or a contest for cores, the next is expected. */
#define MEMORY_NS (20 * NS_PER_MS)

struct lessee *pool_holder(const struct pool *pool, unsigned core)
{
    return lessee_of(pool->scheduler.holders[core]);
}

bool pool_is_contended(const struct pool *pool)
{
    return pool->scheduler.next_plan_at != 0 || uv_hrtime() < pool->contended_at + MEMORY_NS;
}

/* A timer that fires early is set again, which spares most plans the system call. */
static void set_timer(struct pool *pool)
{
    uint64_t at = pool->scheduler.next_plan_at, second = 1000 * NS_PER_MS;
    if (at == 0 || (pool->timer_set_for != 0 && pool->timer_set_for <= at))
        return;
    timerfd_settime(pool->timer_fd, TFD_TIMER_ABSTIME,
                    &(struct itimerspec){ .it_value = { at / second, at % second } }, NULL);
    pool->timer_set_for = at;
}

static void plan(struct pool *pool, uint64_t now)
{
    scheduler_plan(&pool->scheduler, now);
    set_timer(pool);
    const GPtrArray *changed = pool->scheduler.changed;
    for (guint i = 0; i < changed->len; i++) {
        struct lessee *lessee = lessee_of(changed->pdata[i]);
        lease_shrink(lessee->lease, &lessee->tenant.lease, now);
    }
    for (guint i = 0; i < changed->len; i++) {
        struct lessee *lessee = lessee_of(changed->pdata[i]);
        if (!tenant_is_light(&lessee->tenant))
            lessee->lease->control->take_breaks_until = pool->scheduler.light_seen_at + MEMORY_NS;
        lease_extend(lessee->lease, &lessee->tenant.lease, now);
    }
    if (pool->scheduler.next_plan_at != 0)
        pool->contended_at = now;
    pool->planned(pool, now);
}

static void on_timer(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct pool *pool = CONTAINER_OF(poll, struct pool, timer);
    uint64_t expirations, now = uv_hrtime(), due = pool->scheduler.next_plan_at;
    if (read(pool->timer_fd, &expirations, sizeof expirations) < 0)
        return;
    pool->timer_set_for = 0;
    if (due != 0 && due <= now)
        plan(pool, now);
    else
        set_timer(pool);
}

void pool_demand(struct pool *pool, struct lessee *lessee, const struct demand *demand, bool anew)
{
    const struct demand *before = &lessee->tenant.demand;
    struct core_set held = cores_common(demand->held, pool->scheduler.cores);
    bool changed = demand->workers != before->workers || demand->gang != before->gang ||
                   (anew && pool->scheduler.active->len > 1);
    if (!changed && memcmp(&held, &before->held, sizeof held) == 0)
        return;
    uint64_t now = uv_hrtime();
    if (anew)
        scheduler_demand(&pool->scheduler, &lessee->tenant, &(struct demand){ 0 }, now);
    scheduler_demand(&pool->scheduler, &lessee->tenant, demand, now);
    /* Workers park after every plan, so planning again for that would end each slice at once. */
    if (changed || pool->scheduler.next_plan_at == 0)
        plan(pool, now);
}

void pool_withdraw(struct pool *pool, struct lessee *lessee)
{
    uint64_t now = uv_hrtime();
    scheduler_remove(&pool->scheduler, &lessee->tenant, now);
    plan(pool, now);
}

int pool_init(struct pool *pool, struct loop *loop, unsigned cores, struct kiln_failure *failure)
{
    pool->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (pool->timer_fd < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot create a timer: %m");
    scheduler_init(&pool->scheduler, cores);
    loop_watch(loop, &pool->timer, pool->timer_fd);
    uv_poll_start(&pool->timer, UV_READABLE, on_timer);
    return 0;
}

void pool_done(struct pool *pool)
{
    uv_close((uv_handle_t *)&pool->timer, NULL);
    close(pool->timer_fd);
    scheduler_done(&pool->scheduler);
}
