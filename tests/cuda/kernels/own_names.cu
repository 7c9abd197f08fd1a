/* A program whose names are also those of OpenCL's built-ins, or of the headers' helpers. */
#include "case.h"

__device__ float native_exp(float)
{
    return -1;
}

__device__ float native_sin(float)
{
    return -2;
}

__device__ double pown(double, int)
{
    return -3;
}

__device__ float sincos(float, float *)
{
    return -4;
}

__device__ float norm3d(float, float, float)
{
    return -5;
}

__device__ unsigned min(unsigned, unsigned)
{
    return 6;
}

__global__ void native_cos(float)
{
    __trap();
}

struct pair {
    int x, y;
};

__device__ pair shuffle(unsigned, pair, unsigned)
{
    return { -7, -7 };
}

#define Real double
#define Size 16
#define Value 1
#define max(a, b) 8

#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp8.h>

CASE(own_names)
{
    float zero = OPAQUE(0.0f), sine, cosine;
    assert(native_exp(zero) == -1 && __expf(zero) == 1);
    assert(native_sin(zero) == -2 && __sinf(zero) == 0 && __cosf(zero) > 0.999f);
    assert(pown(zero, 3) == -3 && pow(zero + 2.0, 3) == 8);
    sincosf(zero, &sine, &cosine);
    assert(sincos(zero, &sine) == -4 && sine == 0 && cosine == 1);
    assert(norm3d(zero, zero, zero) == -5 && norm3df(zero, 3, 4) == 5);

    namespace cg = cooperative_groups;
    assert(min(1u, 2u) == 6 && cg::tiled_partition(cg::this_thread_block(), 32).size() == 32);
    pair sum = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), pair{ 1, 2 },
                          [](pair a, pair b) { return pair{ a.x + b.x, a.y + b.y }; });
    assert(sum.x == 32 && sum.y == 64);
}
