/* Kernels that check themselves with assert(). Each gets a megabyte of zeros as `memory`, and
 * counts the units that got to its end. */
#pragma once

#define CASE(name)                                                                                 \
    static __device__ void name##_body(int *memory);                                               \
    extern "C" __global__ void name(int *memory, unsigned *finished)                               \
    {                                                                                              \
        name##_body(memory);                                                                       \
        atomicAdd(finished, 1);                                                                    \
    }                                                                                              \
    static __device__ void name##_body([[maybe_unused]] int *memory)

/* `value`, as something that is known only when the kernel runs. */
#define OPAQUE(value) (memory[(1 << 18) - 1] ? decltype(+(value))() : (value))

static __device__ inline unsigned hash(unsigned x)
{
    x = (x ^ x >> 16) * 0x45d9f3b;
    x = (x ^ x >> 16) * 0x45d9f3b;
    return x ^ x >> 16;
}

static __device__ inline unsigned unit_rank()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

static __device__ inline unsigned block_units()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

/* The sum of the integers from `first` up to but not including `end`. */
static __device__ inline unsigned sum_of_range(unsigned first, unsigned end)
{
    return (first + end - 1) * (end - first) / 2;
}
