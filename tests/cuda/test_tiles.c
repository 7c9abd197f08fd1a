#include "tests/cuda/cuda_fixture.h"

#define TILES(...) ((struct cuda_case){ "tiles.cu", __VA_ARGS__ })

CUDA_SUITE(tiles);

static void assert_passes_with_any_block(const char *kernel)
{
    assert_passes(TILES(kernel, .block = { 1 }));
    assert_passes(TILES(kernel, .block = { 19, 7 }));
}

CUDA_TEST(tiles, loads_and_stores_keep_to_the_bounds)
{
    assert_passes_with_any_block("loads_and_stores");
}

CUDA_TEST(tiles, reduce_scan_and_sort)
{
    assert_passes_with_any_block("reductions_scans_and_sorts");
}

CUDA_TEST(tiles, multiply_in_any_shape)
{
    assert_passes_with_any_block("products");
}

CUDA_TEST(tiles, take_values_only_from_live_units)
{
    assert_passes(TILES("values_of_units", .grid = { 5 }, .block = { 100 }));
}

CUDA_TEST(tiles, operands_that_differ_between_units_are_an_error)
{
    assert_fails(TILES("private_tile", .block = { 32 }), KILN_ERROR_ASSERTION, "__shared__");
    assert_fails(TILES("offsets_differ", .block = { 32 }), KILN_ERROR_ASSERTION, "offsets");
}
