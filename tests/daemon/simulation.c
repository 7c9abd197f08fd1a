#include "tests/daemon/simulation.h"

#define FOR_EACH_MODEL(model, simulation)                                                          \
    for (struct model *model = (simulation)->models;                                               \
         model < (simulation)->models + (simulation)->count; model++)

struct model *simulation_add(struct simulation *simulation, unsigned user, struct model model)
{
    model.tenant.user = &simulation->users[user];
    simulation->models[simulation->count] = model;
    return &simulation->models[simulation->count++];
}

static uint64_t vary(const struct simulation *simulation, uint64_t ns)
{
    return simulation->random ? 1 + ns * g_rand_double_range(simulation->random, 0.1, 2) : ns;
}

static void tell_demand(struct simulation *simulation, struct model *model)
{
    struct demand demand = { 0 };
    if (model->left_ns > 0)
        demand = (struct demand){
            .workers = model->workers,
            .gang = model->is_gang && !simulation->hide_gangs ? model->workers : 0,
            .held = cores_without(model->seats, model->tenant.lease),
        };
    scheduler_demand(&simulation->scheduler, &model->tenant, &demand, simulation->now);
}

/* As in an executor, each leased worker that has no block takes one. Returns how many advance. */
static unsigned seat_blocks(struct simulation *simulation, struct model *model)
{
    const struct core_set *lease = &model->tenant.lease;
    if (model->left_ns == 0)
        return 0;
    if (!model->is_gang && !model->is_endless)
        return MIN(model->workers, cores_count(lease));
    struct core_set vacant = cores_without(*lease, model->seats);
    unsigned seated = cores_count(&model->seats);
    for (unsigned core = cores_next(&vacant, 0); core < KILN_MAX_WORKERS && seated < model->workers;
         core = cores_next(&vacant, core + 1), seated++)
        cores_add(&model->seats, core);

    struct core_set running = cores_common(model->seats, *lease);
    unsigned count = cores_count(&running);
    if (!model->is_gang || count == 0 || count == model->workers)
        return count;
    simulation->queued_participants += seated < model->workers;
    simulation->split_gangs += count < seated;
    return 0;
}

static void check_leases(struct simulation *simulation)
{
    struct core_set leased = { 0 };
    unsigned sum = 0, needed = 0;
    bool hungry = false;
    FOR_EACH_MODEL (model, simulation) {
        unsigned count = cores_count(&model->tenant.lease);
        leased = cores_union(leased, model->tenant.lease);
        sum += count;
        needed += model->left_ns > 0 ? count : 0;
        hungry |= model->left_ns > 0 && !model->is_gang && count < model->workers;
    }
    simulation->shared_cores +=
        sum != cores_count(&leased) || !cores_within(&leased, &simulation->scheduler.cores);
    simulation->wasted_cores += hungry && needed < simulation->scheduler.core_count;
}

static void advance(struct simulation *simulation, struct model *model, uint64_t core_ns)
{
    uint64_t now = simulation->now;
    if (model->left_ns > 0)
        model->longest_stall_ns = MAX(model->longest_stall_ns, now - model->advanced_at);
    if (core_ns > 0) {
        model->advanced_at = now;
        model->done_ns += MIN(core_ns, model->left_ns);
        model->left_ns -= MIN(core_ns, model->left_ns);
        if (model->left_ns == 0) {
            model->longest_launch_ns = MAX(model->longest_launch_ns, now - model->launched_at);
            model->seats = (struct core_set){ 0 };
            model->wakes_at = now + vary(simulation, model->pause_ns);
        }
    } else if (model->left_ns == 0 && model->wakes_at <= now) {
        model->left_ns = vary(simulation, model->work_ns) * model->workers;
        model->launched_at = model->advanced_at = now;
    }
}

static void step(struct simulation *simulation, uint64_t end)
{
    unsigned speeds[MAX_MODELS];
    uint64_t now = simulation->now, next = MIN(simulation->scheduler.next_plan_at ?: end, end);
    for (unsigned i = 0; i < simulation->count; i++) {
        struct model *model = &simulation->models[i];
        if ((speeds[i] = seat_blocks(simulation, model)) > 0)
            next = MIN(next, now + (model->left_ns - 1) / speeds[i] + 1);
        else if (model->left_ns == 0)
            next = MIN(next, MAX(model->wakes_at, now + 1));
    }
    simulation->now = next;
    for (unsigned i = 0; i < simulation->count; i++) {
        advance(simulation, &simulation->models[i], (next - now) * speeds[i]);
        tell_demand(simulation, &simulation->models[i]);
    }
    scheduler_plan(&simulation->scheduler, next);
    check_leases(simulation);
}

void simulation_run(struct simulation *simulation, unsigned cores, uint64_t duration_ns)
{
    scheduler_init(&simulation->scheduler, cores);
    while (simulation->now < duration_ns)
        step(simulation, duration_ns);
    scheduler_done(&simulation->scheduler);
}
