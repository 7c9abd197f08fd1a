/* How a kernel may be launched. */
#pragma once

#include "client/cuda/cudart/registry.h"

static inline uint64_t volume_of(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

unsigned function_max_threads(const struct function *function);
unsigned function_max_cluster_blocks(const struct function *function);

/* How many such blocks can be live at once. It builds the kernel's code for that shape. */
cudaError_t function_resident_blocks(const struct function *function, dim3 block,
                                     size_t shared_bytes, uint64_t *ret);

/* The size that the launch or the kernel asks for, or else one block. */
dim3 function_cluster(const struct function *function, const cudaLaunchConfig_t *config);
