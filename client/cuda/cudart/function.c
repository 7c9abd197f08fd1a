#include "client/cuda/cudart/function.h"

#include "client/cuda/cudart/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

unsigned function_max_threads(const struct function *function)
{
    return MIN(function->signature->max_units_per_block ?: UINT_MAX,
               kiln_context_device(session_context)->max_units_per_block);
}

unsigned function_max_cluster_blocks(const struct function *function)
{
    return function->large_clusters ? kiln_context_device(session_context)->max_blocks_per_cluster
                                    : DEVICE_PORTABLE_CLUSTER_BLOCKS;
}

cudaError_t function_resident_blocks(const struct function *function, dim3 block,
                                     size_t shared_bytes, uint64_t *ret)
{
    const uint32_t *cluster = function->signature->required_cluster ?: (uint32_t[]){ 1, 1, 1 };
    kiln_launch_options options = {
        .size = sizeof options,
        .dimensions = 3,
        .grid = (uint64_t[]){ cluster[0], cluster[1], cluster[2] },
        .block = (uint64_t[]){ block.x, block.y, block.z },
        .dynamic_shared_bytes = shared_bytes,
        .placement = KILN_PLACEMENT_COOPERATIVE,
    };
    kiln_launch_plan plan = { .size = sizeof plan };
    if (kiln_plan_launch(function->kernel, &options, &plan)) {
        (void)fputs(kiln_last_report()->text, stderr);
        return refuse_quietly(cudaErrorInvalidKernelImage);
    }
    *ret = plan.max_resident_blocks;
    return cudaSuccess;
}

dim3 function_cluster(const struct function *function, const cudaLaunchConfig_t *config)
{
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            return (dim3){ value->clusterDim.x, value->clusterDim.y, value->clusterDim.z };
    }
    const uint32_t *required = function->signature->required_cluster;
    return required ? (dim3){ required[0], required[1], required[2] } : (dim3){ 1, 1, 1 };
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    SESSION_ENTER();
    struct function *function;
    cudaError_t error = REQUIRE_POINTER(attributes) ?: registry_function(kernel, &function);
    if (error)
        return error;
    const uint32_t *cluster = function->signature->required_cluster ?: (uint32_t[3]){ 0 };
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = function->signature->shared_bytes,
        .localSizeBytes = function->signature->private_bytes,
        .maxThreadsPerBlock = function_max_threads(function),
        .numRegs = 32, /* Programs divide by it; this many never limit occupancy. */
        .ptxVersion = function->architecture,
        .binaryVersion = DEVICE_MAJOR * 10 + DEVICE_MINOR,
        .maxDynamicSharedSizeBytes = function->max_dynamic_shared_bytes,
        .preferredShmemCarveout = function->carveout,
        .requiredClusterWidth = cluster[0],
        .requiredClusterHeight = cluster[1],
        .requiredClusterDepth = cluster[2],
        .nonPortableClusterSizeAllowed = function->large_clusters,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel)
{
    SESSION_ENTER();
    struct function *function;
    return registry_function(kernel, &function) ?: ANSWER(name, function->signature->symbol);
}

static cudaError_t set_within(int *field, int value, int64_t lowest, int64_t highest)
{
    return REQUIRE(value >= lowest && value <= highest,
                   "that attribute of the kernel goes from %" PRId64 " to %" PRId64
                   ", and cannot be %d",
                   lowest, highest, value)
               ?: ANSWER(field, value);
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    SESSION_ENTER();
    struct function *function;
    cudaError_t error = registry_function(kernel, &function);
    if (error)
        return error;
    switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
        return set_within(&function->max_dynamic_shared_bytes, value, 0,
                          DEVICE_OPT_IN_SHARED_BYTES - (int64_t)function->signature->shared_bytes);
    case cudaFuncAttributePreferredSharedMemoryCarveout:
        return set_within(&function->carveout, value, cudaSharedmemCarveoutDefault,
                          cudaSharedmemCarveoutMaxShared);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        function->large_clusters = value;
        return cudaSuccess;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        return cudaSuccess;
    }
    return REQUIRE_NUMBER(attribute, false);
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache config)
{
    SESSION_ENTER();
    struct function *function;
    return registry_function(kernel, &function)
               ?: REQUIRE_NUMBER(config, (unsigned)config <= cudaFuncCachePreferEqual);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig config)
{
    SESSION_ENTER();
    struct function *function;
    return registry_function(kernel, &function) ?: cudaDeviceSetSharedMemConfig(config);
}

/* What a GPU would answer, unless that many blocks on each worker could not all be live. */
static cudaError_t count_active_blocks(const struct function *function, dim3 block,
                                       size_t shared_bytes, uint64_t *ret)
{
    uint64_t threads = volume_of(block), resident;
    *ret = 0;
    if (threads == 0)
        return REFUSE(cudaErrorInvalidValue, "a block of no threads has no occupancy");
    if (threads > function_max_threads(function) ||
        shared_bytes > (size_t)function->max_dynamic_shared_bytes)
        return cudaSuccess;
    cudaError_t error = function_resident_blocks(function, block, shared_bytes, &resident);
    if (error)
        return error;
    const kiln_device *device = kiln_context_device(session_context);
    uint64_t by_threads = DEVICE_PROCESSOR_THREADS / roundup(threads, device->warp_units);
    uint64_t by_memory =
        DEVICE_PROCESSOR_SHARED_BYTES / MAX(function->signature->shared_bytes + shared_bytes, 1);
    *ret =
        MIN(MIN(by_threads, by_memory), MIN(resident / device->workers, DEVICE_PROCESSOR_BLOCKS));
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned flags)
{
    SESSION_ENTER();
    struct function *function;
    uint64_t count;
    return REQUIRE_NUMBER(block_size, block_size > 0) ?: REQUIRE_NUMBER(flags, flags <= cudaOccupancyDisableCachingOverride)
               ?: registry_function(kernel, &function)
               ?: count_active_blocks(function, (dim3){ block_size, 1, 1 }, shared_bytes, &count)
               ?: ANSWER(blocks, count);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int block_size, size_t shared_bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size,
                                                                  shared_bytes, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel,
                                                      int blocks, int block_size)
{
    SESSION_ENTER();
    struct function *function;
    cudaError_t error =
        REQUIRE_NUMBER(blocks, blocks > 0) ?: REQUIRE_NUMBER(block_size, block_size > 0) ?: registry_function(kernel, &function);
    if (error)
        return error;
    uint64_t share = DEVICE_PROCESSOR_SHARED_BYTES / blocks;
    share -= MIN(share, function->signature->shared_bytes);
    return ANSWER(shared_bytes, MIN(share, (uint64_t)function->max_dynamic_shared_bytes));
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *kernel,
                                                 const cudaLaunchConfig_t *config)
{
    SESSION_ENTER();
    struct function *function;
    return REQUIRE_POINTER(config)
               ?: registry_function(kernel, &function)
               ?: ANSWER(blocks, function_max_cluster_blocks(function));
}

/* A cluster runs on one worker. */
cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel,
                                           const cudaLaunchConfig_t *config)
{
    SESSION_ENTER();
    struct function *function;
    uint64_t blocks;
    cudaError_t error =
        REQUIRE_POINTER(config)
            ?: registry_function(kernel, &function)
            ?: count_active_blocks(function, config->blockDim, config->dynamicSmemBytes, &blocks);
    if (error)
        return error;
    uint64_t size = volume_of(function_cluster(function, config));
    if (size == 0 || size > function_max_cluster_blocks(function))
        return REFUSE(cudaErrorInvalidClusterSize,
                      "a cluster has from 1 to %u blocks, not %" PRIu64,
                      function_max_cluster_blocks(function), size);
    return ANSWER(clusters, howmany(blocks, size) * kiln_context_device(session_context)->workers);
}
