/* The kernels of libcurand's Mersenne twisters. */
#pragma once

#include <kiln/libraries/curand_rows.h>

extern "C" __global__ void curand_seed_MTGP32(random_request r)
{
    seed_mtgp32(&r, blockIdx.x);
}

extern "C" __global__ void curand_seed_MT19937(random_request r)
{
    __shared__ mt19937_scratch scratch;
    seed_mt19937(&r, blockIdx.x, &scratch);
}

#define TWISTER_KERNEL(engine, kind)                                                               \
    extern "C" __global__ void curand_##engine##_##kind(random_request r)                          \
    {                                                                                              \
        give_pieces(engine, kind, &r, blockIdx.x);                                                 \
    }

FOR_EACH_TWISTER(FOR_EACH_KIND, TWISTER_KERNEL)
