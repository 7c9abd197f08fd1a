/* How a kernel may be launched. */
#pragma once

#include "client/cuda/core/module.h"

static inline uint64_t volume_of(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

enum { ATTRIBUTE_COUNT = cudaFuncAttributeClusterSchedulingPolicyPreference + 1 };

/* Valid values, by the numbers of their attributes. */
struct kernel_attributes {
    unsigned set; /* A bit for each. */
    int values[ATTRIBUTE_COUNT];
};

unsigned function_max_threads(CUfunction function);
unsigned function_max_cluster_blocks(CUfunction function);

/* The size that the kernel asks for, or else one block. */
dim3 function_own_cluster(CUfunction function);

/* How many such blocks can be live at once. It builds the kernel's code for that shape. */
cudaError_t function_resident_blocks(CUfunction function, dim3 block, size_t shared_bytes,
                                     uint64_t *ret);

cudaError_t function_describe(CUfunction function, struct cudaFuncAttributes *ret);
cudaError_t function_set_attribute(CUfunction function, int attribute, int value);
/* Those that were set on the function itself stay. */
void function_inherit(CUfunction function, const struct kernel_attributes *attributes);
cudaError_t function_check_cache(enum cudaFuncCache config);

/* Both results may be NULL. */
cudaError_t signature_parameter(const kiln_signature *signature, size_t index, size_t *ret_offset,
                                size_t *ret_size);

cudaError_t occupancy_blocks(CUfunction function, int block_size, size_t shared_bytes,
                             unsigned flags, int *ret);
cudaError_t occupancy_shared_bytes(CUfunction function, int blocks, int block_size, size_t *ret);
cudaError_t occupancy_clusters(CUfunction function, const cudaLaunchConfig_t *config, int *ret);

/* The largest block of whole warps whose shared memory fits. `shared_for` may be NULL. */
cudaError_t occupancy_best_block(CUfunction function, size_t (*shared_for)(int block_size),
                                 size_t shared_bytes, int limit, int *ret_grid, int *ret_block);
