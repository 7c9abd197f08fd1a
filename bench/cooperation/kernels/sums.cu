/* Three ways to sum each block's 256 values. */
#include <kiln/tile.h>

constexpr unsigned units = 256;

__global__ void tree_sum(const float *in, const float *, float *sums, int)
{
    __shared__ float partial[units];
    partial[threadIdx.x] = in[blockIdx.x * units + threadIdx.x];
    __syncthreads();
    for (unsigned stride = units / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride)
            partial[threadIdx.x] += partial[threadIdx.x + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}

static __device__ float warp_sum(float value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void shuffle_sum(const float *in, const float *, float *sums, int)
{
    __shared__ float of_warps[units / 32];
    float sum = warp_sum(in[blockIdx.x * units + threadIdx.x]);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < units / 32 ? of_warps[threadIdx.x] : 0);
        if (threadIdx.x == 0)
            sums[blockIdx.x] = sum;
    }
}

__global__ void tile_sum(const float *in, const float *, float *sums, int)
{
    __shared__ kiln::tile<float, units> values;
    values[threadIdx.x] = in[blockIdx.x * units + threadIdx.x];
    float sum = kiln::tile_sum(values);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}
