#include "tests/cuda/cuda_fixture.h"

#define WARPS(...) ((struct cuda_case){ "warps.cu", __VA_ARGS__ })
#define COOPERATIVE(...) ((struct cuda_case){ "cooperative_groups.cu", __VA_ARGS__ })
#define GROUPS(...) ((struct cuda_case){ "groups.cu", __VA_ARGS__ })

CUDA_SUITE(warps);

CUDA_TEST(warps, shuffle_across_the_rows_of_a_block)
{
    assert_passes(WARPS("shuffles", .block = { 12, 4, 2 }));
}

CUDA_TEST(warps, vote_match_and_reduce_when_partial)
{
    assert_passes(WARPS("votes_in_partial_warps", .block = { 9, 5 }, .engines = SIMD_IF_FORCED));
}

CUDA_TEST(warps, keep_to_their_masks)
{
    assert_passes(
        WARPS("partial_masks", .grid = { 16 }, .block = { 128 }, .engines = SIMD_IF_FORCED));
}

CUDA_TEST(warps, meet_from_two_branches)
{
    assert_passes(
        WARPS("lanes_meet_from_two_branches", .block = { 32 }, .engines = FIBERS_WILL_DO));
}

CUDA_TEST(warps, count_votes_at_a_barrier)
{
    assert_passes(WARPS("counting_barriers", .grid = { 3 }, .block = { 35, 2 }));
}

CUDA_TEST(warps, run_in_lock_step_over_volatile_memory)
{
    assert_passes(WARPS("volatile_reduction", .block = { 128 }));
    assert_passes(WARPS("volatile_reduction_in_global_memory", .grid = { 3 }, .block = { 64 }));
    assert_passes(WARPS("volatile_scan", .block = { 64 }));
}

CUDA_SUITE(cooperative_groups);

CUDA_TEST(cooperative_groups, have_the_ranks_and_results_of_nvcc)
{
    assert_passes(COOPERATIVE("places_and_wrapping", .block = { 32 }, .engines = FIBERS_WILL_DO));
    assert_passes(COOPERATIVE("partial_tiles", .block = { 37 }, .engines = SIMD_IF_FORCED));
    assert_passes(COOPERATIVE("tiles_with_gaps", .block = { 512 }, .engines = FIBERS_WILL_DO));
    assert_fails(COOPERATIVE("tile_without_a_warp", .block = { 128 }), KILN_ERROR_ASSERTION,
                 "all threads of a tile");
}

CUDA_TEST(cooperative_groups, tiles_within_a_warp_have_all_collectives)
{
    assert_passes(COOPERATIVE("tiles_within_a_warp", .block = { 16, 4 }));
}

CUDA_TEST(cooperative_groups, tiles_of_several_warps_wait_for_their_own_threads)
{
    assert_passes(
        COOPERATIVE("tiles_of_several_warps", .block = { 256 }, .engines = FIBERS_WILL_DO));
}

CUDA_TEST(cooperative_groups, coalesced_groups_rank_their_own_lanes)
{
    assert_passes(COOPERATIVE("coalesced_groups", .block = { 64 }));
}

CUDA_TEST(cooperative_groups, a_generic_group_has_only_the_barrier_of_its_kind)
{
    struct cuda_case within_block = COOPERATIVE("generic_groups", .grid = { 5 }, .block = { 16 });
    kiln_kernel *kernel =
        find_kernel(load_program(fixture.context, within_block.file), within_block.kernel);
    cr_assert_eq(kiln_kernel_signature(kernel)->widest_barrier, KILN_LEVEL_BLOCK);
    assert_passes(within_block);
}

CUDA_SUITE(groups);

CUDA_TEST(groups, each_level_ranks_and_synchronises_its_units)
{
    assert_passes(GROUPS("levels", .grid = { 4 }, .block = { 40 }, .cluster = { 2 }));
}

CUDA_TEST(groups, carved_groups_wait_only_for_their_members)
{
    assert_passes(GROUPS("carved_from_a_block", .block = { 96 }, .engines = FIBERS_WILL_DO));
    assert_passes(
        GROUPS("carved_from_the_grid", .grid = { 6 }, .block = { 20 }, .engines = FIBERS_WILL_DO));
}

CUDA_TEST(groups, a_mapping_that_does_not_fit_is_an_error)
{
    assert_fails(GROUPS("uneven_parts", .block = { 64 }), KILN_ERROR_ASSERTION, "size divides");
    assert_fails(GROUPS("lanes_of_two_warps", .block = { 64 }), KILN_ERROR_ASSERTION, "one warp");
}

CUDA_TEST(groups, a_member_that_stays_away_is_an_error)
{
    assert_fails(GROUPS("member_stays_away", .block = { 64 }), KILN_ERROR_DIVERGENCE, "40");
}
