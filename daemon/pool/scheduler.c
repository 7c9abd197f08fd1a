/* Each plan orders the contexts that have work by their user's share and then their own, and deals
 * out the cores in that order. A core that nobody needs stays with its holder. */
#include "daemon/pool/scheduler.h"

/* A context whose work comes in bursts shorter than this is light. While one waits for its share to
 * catch up, plans are frequent. */
#define LIGHT_BURST_NS UINT64_C(1000000)
#define LIGHT_SLICE_NS UINT64_C(150000)
#define PATIENCE_NS (4 * SCHEDULER_SLICE_NS)

void scheduler_init(struct scheduler *scheduler, unsigned core_count)
{
    *scheduler = (struct scheduler){
        .core_count = core_count,
        .active = g_ptr_array_new(),
        .changed = g_ptr_array_new(),
    };
    for (unsigned core = 0; core < core_count; core++)
        cores_add(&scheduler->cores, core);
}

void scheduler_done(struct scheduler *scheduler)
{
    g_ptr_array_unref(scheduler->active);
    g_ptr_array_unref(scheduler->changed);
}

/* The floor trails the leader by two slices of the whole pool, which is the credit that a sleeper
 * wakes with. It also creeps up on its own, or a run of newcomers could starve the leader. */
static void charge(const struct scheduler *scheduler, struct share *share, struct peers *peers,
                   uint64_t core_ns)
{
    uint64_t credit = 2 * SCHEDULER_SLICE_NS * scheduler->core_count;
    share->used_ns += core_ns;
    share->served_at = scheduler->now;
    peers->floor_ns += core_ns / (2 * peers->active);
    if (share->used_ns > peers->floor_ns + credit)
        peers->floor_ns = share->used_ns - credit;
}

static void lift_to_floor(const struct scheduler *scheduler, struct tenant *tenant)
{
    struct scheduler_user *user = tenant->user;
    tenant->share.used_ns = MAX(tenant->share.used_ns, user->contexts.floor_ns);
    user->share.used_ns = MAX(user->share.used_ns, scheduler->users.floor_ns);
}

static unsigned cores_in_use(const struct tenant *tenant)
{
    if (tenant->demand.gang || tenant->lease_count <= tenant->demand.workers)
        return tenant->lease_count;
    struct core_set busy = cores_common(tenant->demand.held, tenant->lease);
    return MAX(tenant->demand.workers, cores_count(&busy));
}

void scheduler_pass_time(struct scheduler *scheduler, uint64_t now)
{
    uint64_t elapsed = now - scheduler->now;
    if (elapsed == 0)
        return;
    scheduler->now = now;
    for (guint i = 0; i < scheduler->active->len; i++) {
        struct tenant *tenant = scheduler->active->pdata[i];
        if (tenant->starved)
            tenant->starved_ns += elapsed;
        uint64_t core_ns = elapsed * cores_in_use(tenant);
        if (core_ns == 0)
            continue;
        tenant->service_ns += core_ns;
        tenant->burst_ns += elapsed;
        charge(scheduler, &tenant->share, &tenant->user->contexts, core_ns);
        charge(scheduler, &tenant->user->share, &scheduler->users, core_ns);
    }
    for (guint i = 0; i < scheduler->active->len; i++)
        lift_to_floor(scheduler, scheduler->active->pdata[i]);
}

static void wake(struct scheduler *scheduler, struct tenant *tenant)
{
    g_ptr_array_add(scheduler->active, tenant);
    if (tenant->user->contexts.active++ == 0)
        scheduler->users.active++;
    lift_to_floor(scheduler, tenant);
    /* A newcomer queues behind those who already wait at the floor. */
    if (tenant->share.served_at == 0)
        tenant->share.served_at = scheduler->now;
    tenant->last_burst_ns = tenant->burst_ns;
    tenant->burst_ns = 0;
}

static void rest(struct scheduler *scheduler, struct tenant *tenant)
{
    g_ptr_array_remove(scheduler->active, tenant);
    if (--tenant->user->contexts.active == 0)
        scheduler->users.active--;
    tenant->starved = false;
    tenant->starved_ns = tenant->first_until = 0;
}

void scheduler_demand(struct scheduler *scheduler, struct tenant *tenant,
                      const struct demand *demand, uint64_t now)
{
    scheduler_pass_time(scheduler, now);
    if (demand->workers > 0 && tenant->demand.workers == 0)
        wake(scheduler, tenant);
    else if (demand->workers == 0 && tenant->demand.workers > 0)
        rest(scheduler, tenant);
    tenant->demand = *demand;
    tenant->demand.held = cores_common(demand->held, scheduler->cores);
}

void scheduler_remove(struct scheduler *scheduler, struct tenant *tenant, uint64_t now)
{
    scheduler_demand(scheduler, tenant, &(struct demand){ 0 }, now);
    FOR_EACH_CORE (core, &tenant->lease)
        scheduler->holders[core] = NULL;
    tenant->lease = (struct core_set){ 0 };
    tenant->lease_count = 0;
}

static int compare_shares(const struct share *a, const struct share *b)
{
    if (a->used_ns != b->used_ns)
        return a->used_ns < b->used_ns ? -1 : 1;
    return (a->served_at > b->served_at) - (a->served_at < b->served_at);
}

static int compare_claims(const void *left, const void *right)
{
    const struct tenant *a = *(struct tenant *const *)left, *b = *(struct tenant *const *)right;
    if (a->first_until != b->first_until)
        return a->first_until > b->first_until ? -1 : 1;
    int order = compare_shares(&a->user->share, &b->user->share);
    return order != 0 ? order : compare_shares(&a->share, &b->share);
}

/* Shares alone can starve a context that is charged, or whose user is, for cores that do not help
 * it. The one that has borne this longest goes first for a slice. */
static void pay_what_is_owed(struct scheduler *scheduler)
{
    struct tenant *owed = NULL;
    bool paying = false;
    for (guint i = 0; i < scheduler->active->len; i++) {
        struct tenant *tenant = scheduler->active->pdata[i];
        if (tenant->first_until <= scheduler->now)
            tenant->first_until = 0;
        paying |= tenant->first_until != 0;
        if (tenant->starved_ns >= (owed ? owed->starved_ns + 1 : PATIENCE_NS))
            owed = tenant;
    }
    if (owed && !paying)
        owed->first_until = scheduler->now + SCHEDULER_SLICE_NS;
}

struct deal {
    struct core_set left;
    unsigned left_count;
    struct core_set free;   /* Leased to nobody. A context that seems idle may be posting. */
    struct core_set wanted; /* Leased to, or held by, a context that has work. */
};

static void take(struct deal *deal, struct tenant *tenant, struct core_set from, unsigned limit)
{
    from = cores_common(from, deal->left);
    unsigned count = cores_count(&tenant->planned);
    for (unsigned core = cores_next(&from, 0); core < KILN_MAX_WORKERS && count < limit;
         core = cores_next(&from, core + 1), count++, deal->left_count--)
        cores_add(&tenant->planned, core);
    deal->left = cores_without(deal->left, tenant->planned);
}

/* Returns whether the tenant got every core that it cannot do without. */
static bool deal_to(struct deal *deal, struct tenant *tenant)
{
    const struct demand *demand = &tenant->demand;
    tenant->planned = (struct core_set){ 0 };
    if (deal->left_count == 0)
        return false;

    /* A gang may start on any core of its lease at any moment, so that stays whole too. */
    struct core_set needed = demand->gang ? cores_union(demand->held, tenant->lease) : demand->held;
    bool whole = cores_within(&needed, &deal->left) && deal->left_count >= demand->gang;
    if (demand->gang && !whole)
        return false;

    unsigned workers = MAX(demand->workers, demand->gang);
    take(deal, tenant, needed, KILN_MAX_WORKERS);
    take(deal, tenant, tenant->lease, workers);
    take(deal, tenant, deal->free, workers);
    take(deal, tenant, cores_without(deal->left, deal->wanted), workers);
    take(deal, tenant, deal->left, workers);
    return whole;
}

bool tenant_is_light(const struct tenant *tenant)
{
    return MAX(tenant->burst_ns, tenant->last_burst_ns) < LIGHT_BURST_NS;
}

/* Returns the time until the next plan, or zero. */
static uint64_t deal_cores(struct scheduler *scheduler)
{
    struct deal deal = { .left = scheduler->cores, .left_count = scheduler->core_count };
    for (unsigned core = 0; core < scheduler->core_count; core++)
        if (!scheduler->holders[core])
            cores_add(&deal.free, core);
    for (guint i = 0; i < scheduler->active->len; i++) {
        struct tenant *tenant = scheduler->active->pdata[i];
        deal.wanted = cores_union(deal.wanted, cores_union(tenant->lease, tenant->demand.held));
        tenant->user->first = NULL;
    }
    deal.free = cores_without(deal.free, deal.wanted);

    bool anyone_waits = false, light_waits = false, heavy_runs = false;
    for (guint i = 0; i < scheduler->active->len; i++) {
        struct tenant *tenant = scheduler->active->pdata[i];
        bool whole = deal_to(&deal, tenant);
        unsigned count = cores_count(&tenant->planned);
        tenant->starved = count > 0 && !whole;
        if (whole)
            tenant->starved_ns = 0;

        struct tenant *first = tenant->user->first;
        if (!first)
            tenant->user->first = tenant;
        else if (count > 0 && cores_count(&first->planned) == 0)
            first->starved = true;

        anyone_waits |= !whole || count < tenant->demand.workers;
        bool known_light = tenant->last_burst_ns > 0 && tenant_is_light(tenant);
        if (known_light)
            scheduler->light_seen_at = scheduler->now;
        light_waits |= count == 0 && known_light;
        heavy_runs |= count > 0 && !tenant_is_light(tenant);
    }
    if (light_waits && heavy_runs)
        return LIGHT_SLICE_NS;
    return anyone_waits ? SCHEDULER_SLICE_NS : 0;
}

static void hand_over(struct scheduler *scheduler, unsigned core, struct tenant *to)
{
    struct tenant *both[] = { scheduler->holders[core], to };
    for (int i = 0; i < 2; i++) {
        if (!both[i])
            continue;
        both[i]->lease.words[core / 64] ^= UINT64_C(1) << core % 64;
        both[i]->lease_count += i == 0 ? -1 : 1;
        if (!both[i]->listed)
            g_ptr_array_add(scheduler->changed, both[i]);
        both[i]->listed = true;
    }
    scheduler->holders[core] = to;
}

static void move_leases(struct scheduler *scheduler)
{
    g_ptr_array_set_size(scheduler->changed, 0);
    for (guint i = 0; i < scheduler->active->len; i++) {
        struct tenant *tenant = scheduler->active->pdata[i];
        if (tenant->demand.gang && tenant->lease_count > 0) {
            struct core_set lost = cores_without(tenant->lease, tenant->planned);
            FOR_EACH_CORE (core, &lost)
                hand_over(scheduler, core, NULL);
        }
        FOR_EACH_CORE (core, &tenant->planned)
            if (scheduler->holders[core] != tenant)
                hand_over(scheduler, core, tenant);
    }
    for (guint i = 0; i < scheduler->changed->len; i++)
        ((struct tenant *)scheduler->changed->pdata[i])->listed = false;
}

void scheduler_plan(struct scheduler *scheduler, uint64_t now)
{
    scheduler_pass_time(scheduler, now);
    pay_what_is_owed(scheduler);
    g_ptr_array_sort(scheduler->active, compare_claims);
    uint64_t slice = deal_cores(scheduler);
    move_leases(scheduler);

    /* A worker may have started a block just as its core went to another context. */
    bool moved = scheduler->active->len > 1 && scheduler->changed->len > 1;
    if (slice == 0 && moved)
        slice = SCHEDULER_SLICE_NS;
    scheduler->next_plan_at = slice > 0 ? now + slice : 0;
}
