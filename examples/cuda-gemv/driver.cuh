/* The host's side of both programs: runs a kernel and compares its result with a plain loop's. */
#pragma once

#include <cstdio>
#include <cstdlib>

constexpr int THREADS = 64, BLOCKS = 4, ROWS = 50, COLUMNS = 300;

using gemv_kernel = void(const float *a, const float *x, float *y, int rows, int columns);

inline void require(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        std::exit(EXIT_FAILURE);
    }
}

inline int run_and_verify(gemv_kernel *kernel)
{
    float *a, *x, *y;
    require(cudaMallocManaged(&a, ROWS * COLUMNS * sizeof *a));
    require(cudaMallocManaged(&x, COLUMNS * sizeof *x));
    require(cudaMallocManaged(&y, ROWS * sizeof *y));
    /* Small whole numbers, whose sums are exact in any order. */
    for (int i = 0; i < ROWS * COLUMNS; i++)
        a[i] = i % 7;
    for (int i = 0; i < COLUMNS; i++)
        x[i] = i % 5;

    kernel<<<BLOCKS, THREADS>>>(a, x, y, ROWS, COLUMNS);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());

    int right = 0;
    for (int row = 0; row < ROWS; row++) {
        float expected = 0;
        for (int column = 0; column < COLUMNS; column++)
            expected += a[row * COLUMNS + column] * x[column];
        right += y[row] == expected;
    }
    std::printf("%d of %d rows are right\n", right, ROWS);
    require(cudaFree(a));
    require(cudaFree(x));
    require(cudaFree(y));
    return right == ROWS ? EXIT_SUCCESS : EXIT_FAILURE;
}
