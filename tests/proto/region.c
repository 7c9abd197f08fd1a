#include "proto/region.h"

#include <criterion/criterion.h>
#include <glib.h>

enum { SIZE = 200 };

static bool rows_ascend_within_buffer(const Kiln__Region *region, const Kiln__Extent *extent)
{
    unsigned __int128 end = 0;
    for (unsigned __int128 slice = 0; slice < extent->slices; slice++) {
        for (unsigned __int128 row = 0; row < extent->rows; row++) {
            unsigned __int128 start =
                region->offset + slice * region->slice_pitch + row * region->row_pitch;
            if (start < end || (end = start + extent->row_bytes) > SIZE)
                return false;
        }
    }
    return true;
}

/* Small, or just short of a power of two at which a product or a sum wraps. */
static uint64_t draw(GRand *random, int below)
{
    uint64_t small = g_rand_int_range(random, 1, below);
    return g_rand_int(random) % 8 ? small : (UINT64_MAX >> g_rand_int(random) % 2) - small + 2;
}

Test(region, agrees_with_a_walk_over_the_rows, .timeout = 60)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int accepted = 0;
    for (int round = 0; round < 100000; round++) {
        Kiln__Region region = { .offset = draw(random, 100),
                                .row_pitch = draw(random, 20),
                                .slice_pitch = draw(random, 70) };
        Kiln__Extent extent = { .row_bytes = draw(random, 12) ?: 1,
                                .rows = draw(random, 5) ?: 1,
                                .slices = draw(random, 4) ?: 1 };
        struct kiln_failure failure;
        bool fits = kiln_region_check(&region, &extent, SIZE, "it", &failure) == 0;
        if (fits != rows_ascend_within_buffer(&region, &extent))
            cr_assert_fail("round %d", round);
        accepted += fits;
    }
    cr_assert_gt(accepted, 10000);
}
