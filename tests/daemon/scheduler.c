#include "tests/daemon/simulation.h"

#include <criterion/criterion.h>

TestSuite(scheduler, .timeout = 120);

static const unsigned pool_sizes[] = { 1, 2, 3, 4, 7, 8, 16, 33, 64, 65, 128, 255, 256 };

static struct simulation run_random(unsigned cores, uint32_t seed, bool hide_gangs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed * 1000 + cores);
    struct simulation simulation = { .random = random, .hide_gangs = hide_gangs };
    for (int count = g_rand_int_range(random, 2, 13); count > 0; count--) {
        int kind = g_rand_int_range(random, 0, 4);
        simulation_add(
            &simulation, g_rand_int_range(random, 0, MODEL_USERS),
            (struct model){
                .workers = g_rand_boolean(random) ? cores : 1 + g_rand_int(random) % cores,
                .is_gang = kind < 2,
                .is_endless = kind == 2,
                .work_ns = 100 * MICROSECOND << g_rand_int_range(random, 0, 12),
                .pause_ns = 20 * MICROSECOND << g_rand_int_range(random, 0, 10),
            });
    }
    simulation_run(&simulation, cores, 1000 * MILLISECOND);
    return simulation;
}

Test(scheduler, never_splits_a_gang_and_starves_nobody)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pool_sizes); i++) {
        for (uint32_t seed = 1; seed <= 4; seed++) {
            struct simulation result = run_random(pool_sizes[i], seed, false);
            uint64_t stall = 0;
            for (unsigned m = 0; m < result.count; m++)
                stall = MAX(stall, result.models[m].longest_stall_ns);
            cr_assert(result.shared_cores + result.split_gangs + result.queued_participants +
                                  result.wasted_cores ==
                              0 &&
                          stall < 100 * SCHEDULER_SLICE_NS,
                      "%u cores, seed %u: %u shared, %u split, %u queued, %u wasted, stall %.0f ms",
                      pool_sizes[i], seed, result.shared_cores, result.split_gangs,
                      result.queued_participants, result.wasted_cores, (double)stall / MILLISECOND);
        }
    }
}

Test(scheduler, the_simulation_catches_gangs_in_the_ordinary_load_balancer)
{
    for (size_t i = 1; i < G_N_ELEMENTS(pool_sizes); i++) {
        unsigned split = 0, queued = 0;
        for (uint32_t seed = 1; seed <= 10 && (split == 0 || queued == 0); seed++) {
            struct simulation result = run_random(pool_sizes[i], seed, true);
            split += result.split_gangs;
            queued += result.queued_participants;
        }
        cr_assert(split > 0 && queued > 0, "%u cores", pool_sizes[i]);
    }
}

static struct model busy(unsigned workers)
{
    return (struct model){ .workers = workers, .work_ns = 10 * MILLISECOND };
}

static void assert_share(const struct model *model, unsigned cores, double expected)
{
    double share = (double)model->done_ns / cores / (4000 * MILLISECOND);
    cr_assert_float_eq(share, expected, expected / 10, "%u cores: %g, not %g", cores, share,
                       expected);
}

Test(scheduler, shares_go_to_users_first_and_then_to_their_contexts)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pool_sizes); i++) {
        unsigned cores = pool_sizes[i];
        struct simulation simulation = { 0 };
        simulation_add(&simulation, 0, busy(cores))->is_gang = true;
        for (int context = 0; context < 8; context++)
            simulation_add(&simulation, 1, busy(cores));
        simulation_run(&simulation, cores, 4000 * MILLISECOND);
        for (unsigned m = 0; m < simulation.count; m++)
            assert_share(&simulation.models[m], cores, m == 0 ? 0.5 : 0.5 / 8);
    }
}

Test(scheduler, a_sleeper_hoards_no_credit)
{
    struct simulation simulation = { 0 };
    const struct model *early = simulation_add(&simulation, 0, busy(4));
    simulation_add(&simulation, 1, busy(4))->wakes_at = 2000 * MILLISECOND;
    simulation_run(&simulation, 4, 4000 * MILLISECOND);
    assert_share(early, 4, 0.75);
    cr_assert_leq(early->longest_stall_ns, 4 * SCHEDULER_SLICE_NS);
}

Test(scheduler, short_kernels_never_wait_a_whole_slice_for_long_ones)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pool_sizes); i++) {
        unsigned cores = pool_sizes[i];
        struct simulation simulation = { 0 };
        const struct model *heavy = simulation_add(
            &simulation, 0, (struct model){ .workers = cores, .work_ns = 100 * MILLISECOND });
        const struct model *light = simulation_add(&simulation, i % 2,
                                                   (struct model){ .workers = cores,
                                                                   .work_ns = 100 * MICROSECOND,
                                                                   .pause_ns = 20 * MICROSECOND,
                                                                   .wakes_at = 50 * MILLISECOND });
        simulation_run(&simulation, cores, 500 * MILLISECOND);
        cr_assert_leq(light->longest_launch_ns, 500 * MICROSECOND, "%u cores", cores);
        cr_assert_geq(heavy->done_ns, 240 * MILLISECOND * cores, "%u cores", cores);
    }
}
