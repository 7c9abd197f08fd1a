#include "proto/range.h"

#include <criterion/criterion.h>
#include <glib.h>

TestSuite(range, .timeout = 60);

static struct kiln_range range;
static struct kiln_failure failure;
static struct kiln_range_rules rules = { .max_units_per_block = 1024 };
static const struct kiln_pool_facts pool = { .workers = 2 };

#define LIST(name, ...)                                                                            \
    .name = (uint64_t[]){ __VA_ARGS__ }, .n_##name = G_N_ELEMENTS(((uint64_t[]){ __VA_ARGS__ }))
#define RESOLVE(...)                                                                               \
    kiln_range_resolve(&(Kiln__Launch){ __VA_ARGS__ }, &rules, &pool, &range, &failure)
#define REFUSES(part, ...)                                                                         \
    cr_assert(RESOLVE(__VA_ARGS__) && strstr(failure.sentence, part), "%s", failure.sentence)

Test(range, a_zero_extent_makes_the_block_irrelevant)
{
    cr_assert(!RESOLVE(LIST(global_size, 0), LIST(block, 0)) && range.empty);
    cr_assert(!RESOLVE(LIST(grid, UINT64_MAX, 0), LIST(block, 5000, 1)) && range.empty);
    REFUSES("an extent of zero", LIST(grid, 1), LIST(block, 0));
}

Test(range, each_limit_holds_exactly)
{
    cr_assert_not(RESOLVE(LIST(grid, INT32_MAX), LIST(block, 1024)));
    REFUSES("2147483648 blocks in x", LIST(grid, INT32_MAX + UINT64_C(1)));
    REFUSES("1025 units", LIST(grid, 1), LIST(block, 1025));
    REFUSES("over the limit", LIST(grid, 1, 1), LIST(block, UINT64_C(1) << 32, UINT64_C(1) << 32));
    cr_assert_not(RESOLVE(LIST(grid, INT32_MAX, INT32_MAX, 2)));
    REFUSES("in all", LIST(grid, INT32_MAX, INT32_MAX, 3));
    REFUSES("overflows", LIST(global_size, 2), LIST(global_offset, UINT64_MAX - 1));
    REFUSES("does not divide", LIST(grid, 6), LIST(cluster, 4));
    REFUSES("either a grid or a global size", LIST(grid, 1), LIST(global_size, 1));
}

Test(range, it_is_wide_if_an_id_of_a_whole_last_block_would_be)
{
    cr_assert(!RESOLVE(LIST(global_size, INT32_MAX), LIST(block, 1)) && !range.wide);
    cr_assert(!RESOLVE(LIST(global_size, INT32_MAX), LIST(block, 2)) && range.wide);
    cr_assert(!RESOLVE(LIST(global_size, 1, 1), LIST(block, 1, 64),
                       LIST(global_offset, 0, INT32_MAX - 63)) &&
              range.wide);
    cr_assert(
        !RESOLVE(LIST(global_size, 1), LIST(block, 64), LIST(global_offset, UINT64_MAX - 2)) &&
        range.wide);
}

Test(range, a_picked_block_fits_and_covers)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        uint64_t size[3], units = 1;
        for (int d = 0; d < 3; d++)
            size[d] = g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, 14));
        rules.sees_blocks = round % 2;
        rules.max_units_per_block = g_rand_int_range(random, 1, 1025);
        bool right = !RESOLVE(.global_size = size, .n_global_size = 3);
        for (int d = 0; right && d < 3; d++) {
            units *= range.block_size[d];
            right = (uint64_t)range.blocks[d] * range.block_size[d] - size[d] < range.block_size[d];
        }
        if (!right || units > rules.max_units_per_block ||
            (rules.sees_blocks && range.partial_blocks))
            cr_assert_fail("round %d", round);
    }
}
