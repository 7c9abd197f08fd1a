#include "client/cuda/core/function.h"

#include "client/cuda/core/device.h"
#include "client/cuda/core/launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

unsigned function_max_threads(CUfunction function)
{
    return MIN(function->signature->max_units_per_block ?: UINT_MAX,
               kiln_context_device(session_context)->max_units_per_block);
}

unsigned function_max_cluster_blocks(CUfunction function)
{
    return function->large_clusters ? kiln_context_device(session_context)->max_blocks_per_cluster
                                    : DEVICE_PORTABLE_CLUSTER_BLOCKS;
}

cudaError_t function_resident_blocks(CUfunction function, dim3 block, size_t shared_bytes,
                                     uint64_t *ret)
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
    if (SESSION_UNLOCKED(kiln_plan_launch(function->kernel, &options, &plan))) {
        (void)fputs(kiln_last_report()->text, stderr);
        return cudaErrorInvalidKernelImage;
    }
    *ret = plan.max_resident_blocks;
    return cudaSuccess;
}

dim3 function_own_cluster(CUfunction function)
{
    const uint32_t *required = function->signature->required_cluster;
    return required ? (dim3){ required[0], required[1], required[2] } : (dim3){ 1, 1, 1 };
}

cudaError_t function_describe(CUfunction function, struct cudaFuncAttributes *ret)
{
    cudaError_t error = REQUIRE_RESULT(ret);
    if (error)
        return error;
    const uint32_t *cluster = function->signature->required_cluster ?: (uint32_t[3]){ 0 };
    *ret = (struct cudaFuncAttributes){
        .sharedSizeBytes = function->signature->shared_bytes,
        .localSizeBytes = function->signature->private_bytes,
        .maxThreadsPerBlock = function_max_threads(function),
        .numRegs = 32, /* Programs divide by it; this many never limit occupancy. */
        .ptxVersion = function->module->architecture,
        .binaryVersion = device_capability(),
        .maxDynamicSharedSizeBytes = function->max_dynamic_shared_bytes,
        .preferredShmemCarveout = function->carveout,
        .requiredClusterWidth = cluster[0],
        .requiredClusterHeight = cluster[1],
        .requiredClusterDepth = cluster[2],
        .nonPortableClusterSizeAllowed = function->large_clusters,
    };
    return cudaSuccess;
}

cudaError_t signature_parameter(const kiln_signature *signature, size_t index, size_t *ret_offset,
                                size_t *ret_size)
{
    /* Programs count the parameters by asking until this fails, so nothing is printed. */
    if (index >= signature->parameter_count)
        return cudaErrorInvalidValue;
    return OFFER(ret_offset, signature->parameters[index]->offset)
               ?: OFFER(ret_size, signature->parameters[index]->size);
}

static cudaError_t set_within(int *field, int value, int64_t lowest, int64_t highest)
{
    return REQUIRE(value >= lowest && value <= highest,
                   "that attribute of the kernel goes from %" PRId64 " to %" PRId64
                   ", and cannot be %d",
                   lowest, highest, value)
               ?: ANSWER(field, value);
}

static cudaError_t set_attribute(CUfunction function, int attribute, int value)
{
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
    default:
        return REQUIRE_NUMBER(attribute, false);
    }
}

cudaError_t function_set_attribute(CUfunction function, int attribute, int value)
{
    cudaError_t error = set_attribute(function, attribute, value);
    if (!error)
        function->own_attributes |= 1U << attribute;
    return error;
}

void function_inherit(CUfunction function, const struct kernel_attributes *attributes)
{
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        if ((attributes->set & ~function->own_attributes) >> i & 1)
            (void)set_attribute(function, i, attributes->values[i]);
}

cudaError_t function_check_cache(enum cudaFuncCache config)
{
    return REQUIRE_NUMBER(config, (unsigned)config <= cudaFuncCachePreferEqual);
}

/* What a GPU would answer, unless that many blocks on each worker could not all be live. */
static cudaError_t count_active_blocks(CUfunction function, dim3 block, size_t shared_bytes,
                                       uint64_t *ret)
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

cudaError_t occupancy_blocks(CUfunction function, int block_size, size_t shared_bytes,
                             unsigned flags, int *ret)
{
    uint64_t count;
    return REQUIRE_NUMBER(block_size, block_size > 0)
               ?: REQUIRE_NUMBER(flags, flags <= cudaOccupancyDisableCachingOverride)
               ?: count_active_blocks(function, (dim3){ block_size, 1, 1 }, shared_bytes, &count)
               ?: ANSWER(ret, count);
}

cudaError_t occupancy_shared_bytes(CUfunction function, int blocks, int block_size, size_t *ret)
{
    cudaError_t error =
        REQUIRE_NUMBER(blocks, blocks > 0) ?: REQUIRE_NUMBER(block_size, block_size > 0);
    if (error)
        return error;
    uint64_t share = DEVICE_PROCESSOR_SHARED_BYTES / blocks;
    share -= MIN(share, function->signature->shared_bytes);
    return ANSWER(ret, MIN(share, (uint64_t)function->max_dynamic_shared_bytes));
}

/* A cluster runs on one worker. */
cudaError_t occupancy_clusters(CUfunction function, const cudaLaunchConfig_t *config, int *ret)
{
    struct launch_traits traits = { 0 };
    uint64_t blocks;
    cudaError_t error =
        traits_add(&traits, config)
            ?: count_active_blocks(function, config->blockDim, config->dynamicSmemBytes, &blocks);
    if (error)
        return error;
    uint64_t size = volume_of(traits_cluster(&traits, function));
    if (size == 0 || size > function_max_cluster_blocks(function))
        return REFUSE(cudaErrorInvalidClusterSize,
                      "a cluster has from 1 to %u blocks, not %" PRIu64,
                      function_max_cluster_blocks(function), size);
    return ANSWER(ret, howmany(blocks, size) * kiln_context_device(session_context)->workers);
}

cudaError_t occupancy_best_block(CUfunction function, size_t (*shared_for)(int block_size),
                                 size_t shared_bytes, int limit, int *ret_grid, int *ret_block)
{
    const kiln_device *device = kiln_context_device(session_context);
    int size = MIN(limit > 0 ? (unsigned)limit : UINT_MAX, function_max_threads(function)),
        blocks = 0;
    for (; size > 0; size = (size - 1) / device->warp_units * device->warp_units) {
        shared_bytes = shared_for ? shared_for(size) : shared_bytes;
        if (shared_bytes <= (size_t)function->max_dynamic_shared_bytes)
            break;
    }
    return (size ? occupancy_blocks(function, size, shared_bytes, 0, &blocks) : cudaSuccess)
               ?: ANSWER(ret_grid, blocks * device->workers)
               ?: ANSWER(ret_block, size);
}
