#include "case.h"

#include <cuda_fp16.h>
#include <kiln/tile.h>

/* The units share out a loop, however many they are. */
#define FOR_SHARE(index, count)                                                                    \
    for (int index = unit_rank(); index < (count); index += block_units())

CASE(loads_and_stores)
{
    __shared__ kiln::tile<int, 4, 6> patch;
    __shared__ kiln::tile<float, 6, 4> turned;
    __shared__ kiln::tile<int, 5, 5> square;
    kiln::view<const int> source(memory, 7, 9, 10);
    int *stored = memory + 100;
    FOR_SHARE (i, 70)
        memory[i] = i;

    for (int shift = -5; shift <= 8; shift++) {
        kiln::tile_load(patch, source, { shift, 2 * shift - 1 }, -1);
        kiln::tile_transpose(turned, patch);
        FOR_SHARE (i, 24) {
            int row = shift + i / 6, column = 2 * shift - 1 + i % 6;
            bool inside = row >= 0 && row < 7 && column >= 0 && column < 9;
            assert(patch[i] == (inside ? row * 10 + column : -1) &&
                   turned(i % 6, i / 6) == patch[i]);
        }
    }

    kiln::tile_load(square, source);
    kiln::tile_transpose(square, square);
    kiln::tile_store(kiln::view(stored, 8, 8), square, { 0, 0 });
    kiln::tile_store(kiln::view(stored, 8, 8), square, { 6, 6 });
    kiln::tile_atomic_add(kiln::view(stored, 8, 8), square, { -4, -3 });
    FOR_SHARE (i, 100) {
        int row = i / 8, column = i % 8, expected = row < 5 && column < 5 ? column * 10 + row : 0;
        expected += row >= 6 && row < 8 && column >= 6 ? (column - 6) * 10 + row - 6 : 0;
        assert(stored[i] == expected + (i < 2 ? (i + 3) * 10 + 4 : 0));
    }
}

static __device__ int sample(int index)
{
    return hash(index + 1) % 41 - 20;
}

CASE(reductions_scans_and_sorts)
{
    constexpr int size = 77;
    __shared__ kiln::tile<float, size> values;
    __shared__ kiln::tile<int, size> places, sums;
    FOR_SHARE (i, size) {
        values[i] = sample(i);
        places[i] = i;
    }
    int sum = 0, least = 0, most = 0;
    for (int i = 0; i < size; i++) {
        sum += sample(i);
        least = sample(i) < sample(least) ? i : least;
        most = sample(i) > sample(most) ? i : most;
    }
    assert(kiln::tile_sum(values) == sum && kiln::tile_max(places) == size - 1);
    assert(kiln::tile_argmin(values) == least && kiln::tile_argmax(values) == most);
    assert(kiln::tile_reduce(places, [](int, int later) { return later; }) == size - 1);

    kiln::tile_map(sums, [](int place, float value) { return place + value * 0; }, places, values);
    assert(kiln::tile_scan_exclusive(sums, 5) == 5 + sum_of_range(0, size));
    FOR_SHARE (i, size)
        assert(sums[i] == 5 + sum_of_range(0, i));
    kiln::tile_fill(sums, 2);
    assert(kiln::tile_scan_inclusive(sums) == 2 * size && sums[9] == 20);

    kiln::tile_map(
        values, [](float value, int place) { return place == 0 ? NAN : value; }, values, places);
    assert(kiln::tile_min(values) == sample(least) && least != 0);
    kiln::tile_sort(values, places);
    assert(kiln::tile_sum(places) == sum_of_range(0, size) && places[size - 1] == 0);
    FOR_SHARE (i, size - 1)
        assert(values[i] == sample(places[i]) && !(values[i + 1] < values[i]));
}

template <class Factor, int Rows, int Depth, int Columns> static __device__ void check_product()
{
    __shared__ kiln::tile<Factor, Rows, Depth> a;
    __shared__ kiln::tile<Factor, Depth, Columns> b;
    __shared__ kiln::tile<float, Rows, Columns> c;
    FOR_SHARE (i, Rows * Depth)
        a[i] = sample(i);
    FOR_SHARE (i, Depth * Columns)
        b[i] = sample(1000 + i);
    kiln::tile_fill(c, 1);
    kiln::tile_matmul(c, a, b);
    FOR_SHARE (i, Rows * Columns) {
        int expected = 1;
        for (int k = 0; k < Depth; k++)
            expected += sample(i / Columns * Depth + k) * sample(1000 + k * Columns + i % Columns);
        assert(c[i] == expected);
    }
}

CASE(products)
{
    check_product<float, 10, 7, 35>();
    check_product<half, 3, 5, 4>();
}

CASE(values_of_units)
{
    __shared__ kiln::tile<int, 128> values;
    unsigned own = threadIdx.x;
    if (own >= 90)
        return;
    for (int round = 0; round < 2; round++) {
        kiln::tile_from_units(values, own + round);
        assert(kiln::tile_scan_inclusive(values) == sum_of_range(round, 90 + round));
        assert(kiln::tile_to_units(values) == sum_of_range(round, own + round + 1));
    }
}

CASE(private_tile)
{
    kiln::tile<int, 8> values;
    kiln::tile_load(values, kiln::view(memory, 8)); // Blamed.
}

CASE(offsets_differ)
{
    __shared__ kiln::tile<int, 8> values;
    kiln::tile_load(values, kiln::view(memory, 100), threadIdx.x); // Blamed.
}
