/* Functions, kernels and launches. */
#include "client/cuda/core/launch.h"

#include "client/cuda/core/callback.h"
#include "client/cuda/core/device.h"
#include "client/cuda/core/library.h"
#include "client/cuda/driver/layer.h"

/* For a call with the parameter `function`, which may be a kernel. */
#define FUNCTION_ENTRY(name, parameters, work)                                                     \
    ENTRY(name, parameters, function_find(function, NULL, &function) ?: work)

static cudaError_t check_on_device(CUkernel kernel, CUdevice device)
{
    return require_device(device) ?: kernel_check(kernel);
}

static const kiln_signature *signature_of(CUkernel kernel)
{
    return kiln_module_describe(kernel->library->code)->kernels[kernel->index];
}

static cudaError_t get_attribute(CUfunction function, CUfunction_attribute attribute, int *ret)
{
    struct cudaFuncAttributes all;
    cudaError_t error = function_describe(function, &all);
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        all.maxThreadsPerBlock,
        all.sharedSizeBytes,
        all.constSizeBytes,
        all.localSizeBytes,
        all.numRegs,
        all.ptxVersion,
        all.binaryVersion,
        all.cacheModeCA,
        all.maxDynamicSharedSizeBytes,
        all.preferredShmemCarveout,
        all.clusterDimMustBeSet,
        all.requiredClusterWidth,
        all.requiredClusterHeight,
        all.requiredClusterDepth,
        all.nonPortableClusterSizeAllowed,
        all.clusterSchedulingPolicyPreference,
    };
    return error
               ?: REQUIRE_NUMBER(attribute, (unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX)
               ?: ANSWER(ret, values[attribute]);
}

static cudaError_t get_kernel_attribute(CUkernel kernel, CUfunction_attribute attribute, int *ret)
{
    struct CUfunc_st view;
    return kernel_view(kernel, &view) ?: get_attribute(&view, attribute, ret);
}

ENTRY(cuKernelGetFunction, (CUfunction * function, CUkernel kernel),
      kernel_check(kernel) ?: kernel_function(kernel, NULL, function))
ENTRY(cuKernelGetLibrary, (CUlibrary * library, CUkernel kernel),
      kernel_check(kernel) ?: ANSWER(library, kernel->library))
ENTRY(cuKernelGetName, (const char **name, CUkernel kernel),
      kernel_check(kernel) ?: ANSWER(name, signature_of(kernel)->symbol))
ENTRY(cuKernelGetParamInfo, (CUkernel kernel, size_t index, size_t *offset, size_t *size),
      kernel_check(kernel) ?: signature_parameter(signature_of(kernel), index, offset, size))
ENTRY(cuKernelGetAttribute,
      (int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device),
      check_on_device(kernel, device) ?: get_kernel_attribute(kernel, attribute, value))
ENTRY(cuKernelSetAttribute,
      (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device),
      check_on_device(kernel, device) ?: kernel_set_attribute(kernel, attribute, value))
ENTRY(cuKernelSetCacheConfig, (CUkernel kernel, CUfunc_cache config, CUdevice device),
      check_on_device(kernel, device) ?: function_check_cache((int)config))

FUNCTION_ENTRY(cuFuncGetModule, (CUmodule * module, CUfunction function),
               ANSWER(module, function->module))
FUNCTION_ENTRY(cuFuncGetName, (const char **name, CUfunction function),
               ANSWER(name, function->signature->symbol))
FUNCTION_ENTRY(cuFuncGetParamInfo,
               (CUfunction function, size_t index, size_t *offset, size_t *size),
               signature_parameter(function->signature, index, offset, size))
FUNCTION_ENTRY(cuFuncGetAttribute,
               (int *value, CUfunction_attribute attribute, CUfunction function),
               get_attribute(function, attribute, value))
FUNCTION_ENTRY(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value),
               function_set_attribute(function, attribute, value))
FUNCTION_ENTRY(cuFuncSetCacheConfig, (CUfunction function, CUfunc_cache config),
               function_check_cache((int)config))
FUNCTION_ENTRY(cuFuncSetSharedMemConfig, (CUfunction function, CUsharedconfig config),
               device_check_bank_size((int)config))
FUNCTION_ENTRY(cuFuncIsLoaded, (CUfunctionLoadingState * state, CUfunction function),
               ANSWER(state, CU_FUNCTION_LOADING_STATE_LOADED))
FUNCTION_ENTRY(cuFuncLoad, (CUfunction function), cudaSuccess)

#define CONFIG_OF(given)                                                                           \
    (&(cudaLaunchConfig_t){ { (given)->gridDimX, (given)->gridDimY, (given)->gridDimZ },           \
                            { (given)->blockDimX, (given)->blockDimY, (given)->blockDimZ },        \
                            (given)->sharedMemBytes,                                               \
                            (given)->hStream,                                                      \
                            (cudaLaunchAttribute *)(given)->attrs,                                 \
                            (given)->numAttrs })

/* A kernel runs in the context of its stream. */
static cudaError_t launch(const CUlaunchConfig *config, CUfunction handle, void **values,
                          void **extra)
{
    cudaStream_t stream;
    CUfunction function;
    return REQUIRE_POINTER(config)
               ?: stream_find(config->hStream, &stream)
               ?: function_find(handle, stream->context, &function)
               ?: launch_issue(&(struct launch_request){ function, handle, CONFIG_OF(config),
                               values, extra });
}

#define SHAPE_PARAMETERS                                                                           \
    unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,         \
        unsigned block_z, unsigned shared_bytes, CUstream stream
#define SHAPE grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream

STREAM_ENTRY(cuLaunchKernel, (CUfunction function, SHAPE_PARAMETERS, void **values, void **extra),
             launch(&(CUlaunchConfig){ SHAPE }, function, values, extra))
STREAM_ENTRY(cuLaunchCooperativeKernel, (CUfunction function, SHAPE_PARAMETERS, void **values),
             launch(&(CUlaunchConfig){ SHAPE, (CUlaunchAttribute *)COOPERATIVE_ATTRIBUTE, 1 },
                    function, values, NULL))
STREAM_ENTRY(cuLaunchKernelEx,
             (const CUlaunchConfig *config, CUfunction function, void **values, void **extra),
             launch(config, function, values, extra))
STREAM_ENTRY(cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data),
             callback_issue(stream, function, data))

FUNCTION_ENTRY(cuOccupancyMaxActiveBlocksPerMultiprocessor,
               (int *blocks, CUfunction function, int block_size, size_t shared_bytes),
               occupancy_blocks(function, block_size, shared_bytes, 0, blocks))
FUNCTION_ENTRY(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
               (int *blocks, CUfunction function, int block_size, size_t shared_bytes,
                unsigned flags),
               occupancy_blocks(function, block_size, shared_bytes, flags, blocks))
FUNCTION_ENTRY(cuOccupancyMaxPotentialBlockSize,
               (int *grid, int *block, CUfunction function, CUoccupancyB2DSize shared_for,
                size_t shared_bytes, int limit),
               occupancy_best_block(function, shared_for, shared_bytes, limit, grid, block))
FUNCTION_ENTRY(cuOccupancyMaxPotentialBlockSizeWithFlags,
               (int *grid, int *block, CUfunction function, CUoccupancyB2DSize shared_for,
                size_t shared_bytes, int limit, unsigned flags),
               occupancy_best_block(function, shared_for, shared_bytes, limit, grid, block))
FUNCTION_ENTRY(cuOccupancyAvailableDynamicSMemPerBlock,
               (size_t *shared_bytes, CUfunction function, int blocks, int block_size),
               occupancy_shared_bytes(function, blocks, block_size, shared_bytes))
FUNCTION_ENTRY(cuOccupancyMaxPotentialClusterSize,
               (int *blocks, CUfunction function, const CUlaunchConfig *config),
               REQUIRE_POINTER(config) ?: ANSWER(blocks, function_max_cluster_blocks(function)))
FUNCTION_ENTRY(cuOccupancyMaxActiveClusters,
               (int *clusters, CUfunction function, const CUlaunchConfig *config),
               REQUIRE_POINTER(config) ?: occupancy_clusters(function, CONFIG_OF(config), clusters))
