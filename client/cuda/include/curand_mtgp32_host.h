/* Sets up MTGP32's states for kernels. */
#ifndef CURAND_MTGP32_HOST_H
#define CURAND_MTGP32_HOST_H

#include <cuda_runtime.h>
#include <curand.h>
#include <curand_mtgp32dc_p_11213.h>
#include <kiln/random/twisters.h>

#include <stdlib.h>

static inline curandStatus_t __kiln_mtgp32_hand_over(void *to, void *made, size_t size)
{
    cudaError_t error = cudaMemcpy(to, made, size, cudaMemcpyHostToDevice);
    free(made);
    return error ? CURAND_STATUS_INITIALIZATION_FAILED : CURAND_STATUS_SUCCESS;
}

static inline curandStatus_t curandMakeMTGP32Constants(const mtgp32_params_fast_t params[],
                                                       mtgp32_kernel_params_t *p)
{
    mtgp32_kernel_params_t *made = (mtgp32_kernel_params_t *)malloc(sizeof *made);
    if (!made)
        return CURAND_STATUS_ALLOCATION_FAILED;
    __kiln_mtgp32_arrange(params, made);
    return __kiln_mtgp32_hand_over(p, made, sizeof *made);
}

static inline curandStatus_t curandMakeMTGP32KernelState(curandStateMtgp32_t *s,
                                                         const mtgp32_params_fast_t params[],
                                                         mtgp32_kernel_params_t *k, int n,
                                                         unsigned long long seed)
{
    if (n < 0 || n > CURAND_NUM_MTGP32_PARAMS)
        return CURAND_STATUS_OUT_OF_RANGE;
    curandStateMtgp32_t *made = (curandStateMtgp32_t *)calloc(n + 1, sizeof *made);
    if (!made)
        return CURAND_STATUS_ALLOCATION_FAILED;
    for (int set = 0; set < n; set++) {
        __kiln_mtgp32_seed(made[set].s, params[set].tbl, set, seed);
        made[set].pIdx = set;
        made[set].k = k;
    }
    return __kiln_mtgp32_hand_over(s, made, n * sizeof *made);
}

#endif
