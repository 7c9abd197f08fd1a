/* Units that wait for what others write. */
#include "tests/cuda/cuda_fixture.h"

#define POLLS(...) ((struct cuda_case){ "polls.cu", __VA_ARGS__ })

CUDA_SUITE(polling);

CUDA_TEST(polling, a_spin_lock_lets_every_unit_in)
{
    assert_passes(POLLS("spin_lock", .grid = { 4 }, .block = { 128 }));
}

CUDA_TEST(polling, a_unit_may_wait_for_a_later_one)
{
    assert_passes(POLLS("flag_from_a_later_unit", .block = { 100 }));
}

CUDA_TEST(polling, a_loop_may_wait_for_the_size_of_its_next_step)
{
    assert_passes(POLLS("steps_from_a_later_unit", .block = { 100 }));
    assert_passes(POLLS("steps_that_do_not_wait", .block = { 100 }));
}

CUDA_TEST(polling, a_block_may_wait_for_the_one_before)
{
    assert_passes(POLLS("single_pass_scan", .grid = { 500 }, .block = { 64 }));
}

CUDA_TEST(polling, cooperative_blocks_may_wait_for_each_other)
{
    assert_passes(POLLS("hand_made_grid_barrier", .grid = { 8 }, .block = { 64 },
                        .placement = KILN_PLACEMENT_COOPERATIVE));
}

CUDA_TEST(polling, units_may_see_one_flag_at_different_times)
{
    assert_passes(POLLS("plain_flag_in_shared_memory", .block = { 512 }));
}

CUDA_TEST(polling, units_that_give_up_their_locks_get_through)
{
    assert_passes(POLLS("locks_that_are_given_up", .block = { 2 }));
    assert_passes(POLLS("locks_that_are_given_up", .block = { 16, 4 }));
}

CUDA_TEST(polling, a_warp_operation_awaits_just_the_lanes_that_it_names)
{
    assert_passes(POLLS("warp_operations_await_lanes_that_poll", .grid = { 3 }, .block = { 96 }));
    assert_passes(POLLS("lanes_that_are_not_named_are_not_awaited", .block = { 64 }));
    assert_passes(POLLS("a_lane_may_poll_and_return", .block = { 64 }));
}

CUDA_TEST(polling, a_warp_may_look_back_over_earlier_blocks)
{
    assert_passes(POLLS("decoupled_look_back", .grid = { 300 }, .block = { 64 }));
}

CUDA_TEST(polling, different_barriers_after_a_poll_are_a_divergence)
{
    assert_fails(POLLS("polls_before_different_barriers", .block = { 64 }), KILN_ERROR_DIVERGENCE,
                 "");
}

CUDA_TEST(polling, different_warp_operations_after_a_poll_are_a_divergence)
{
    assert_fails(POLLS("polls_before_different_warp_operations", .block = { 64 }),
                 KILN_ERROR_DIVERGENCE, "");
}
