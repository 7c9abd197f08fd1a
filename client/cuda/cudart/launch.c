/* Launches. CUDA refuses a bad configuration at once and carries on, so that is checked here and
 * never reaches a sink, where it would skip what follows. */
#include "client/cuda/cudart/device.h"
#include "client/cuda/cudart/function.h"
#include "client/cuda/cudart/memory.h"
#include "client/cuda/cudart/stream.h"

#include <inttypes.h>
#include <sys/param.h>

#define SIZE_FORMAT "%u x %u x %u"
#define SIZE_OF(size) (size).x, (size).y, (size).z

/* A launch's arguments may themselves call functions that launch. */
enum { MAX_NESTING = 16 };
static _Thread_local struct {
    cudaLaunchConfig_t configs[MAX_NESTING];
    unsigned count;
} pending;

/* Each kernel's refusals are counted apart, so that none hides another's. */
#define NOT_LAUNCHED(function, error, reason, ...)                                                 \
    refuse(&(function)->refusals, error, "kernel '%.500s' was not launched: " reason,              \
           (function)->signature->name, __VA_ARGS__)

static bool fits(dim3 size, dim3 limit)
{
    return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

static cudaError_t check_shape(struct function *function, const cudaLaunchConfig_t *config)
{
    const kiln_device *device = kiln_context_device(session_context);
    unsigned units = device->max_units_per_block;
    dim3 grid = config->gridDim, block = config->blockDim;
    dim3 max_grid = { device->max_blocks_per_dimension, DEVICE_MAX_GRID_YZ, DEVICE_MAX_GRID_YZ };
    if (!fits(grid, max_grid))
        return NOT_LAUNCHED(function, cudaErrorInvalidConfiguration,
                            "a grid has from 1 to " SIZE_FORMAT " blocks, not " SIZE_FORMAT,
                            SIZE_OF(max_grid), SIZE_OF(grid));
    if (!fits(block, (dim3){ units, units, DEVICE_MAX_BLOCK_Z }) || volume_of(block) > units)
        return NOT_LAUNCHED(
            function, cudaErrorInvalidConfiguration,
            "a block has from 1 to %u threads, at most %d along z, not " SIZE_FORMAT, units,
            DEVICE_MAX_BLOCK_Z, SIZE_OF(block));
    if (volume_of(block) > function_max_threads(function))
        return NOT_LAUNCHED(function, cudaErrorInvalidValue,
                            "a block of %" PRIu64 " threads is over its __launch_bounds__ of %u",
                            volume_of(block), function_max_threads(function));
    if (config->dynamicSmemBytes > (size_t)function->max_dynamic_shared_bytes)
        return NOT_LAUNCHED(function, cudaErrorInvalidValue,
                            "%zu bytes of dynamic shared memory are over its limit of %d, which "
                            "cudaFuncSetAttribute() can raise",
                            config->dynamicSmemBytes, function->max_dynamic_shared_bytes);
    return cudaSuccess;
}

static cudaError_t check_cluster(struct function *function, dim3 grid, dim3 cluster)
{
    unsigned limit = function_max_cluster_blocks(function);
    dim3 own = function_cluster(function, &(cudaLaunchConfig_t){ 0 });
    if (!fits(cluster, (dim3){ limit, limit, limit }) || volume_of(cluster) > limit)
        return NOT_LAUNCHED(function, cudaErrorInvalidClusterSize,
                            "a cluster has from 1 to %u blocks, not " SIZE_FORMAT, limit,
                            SIZE_OF(cluster));
    if (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)
        return NOT_LAUNCHED(function, cudaErrorInvalidClusterSize,
                            "clusters of " SIZE_FORMAT " do not divide a grid of " SIZE_FORMAT,
                            SIZE_OF(cluster), SIZE_OF(grid));
    if (function->signature->required_cluster && memcmp(&own, &cluster, sizeof own) != 0)
        return NOT_LAUNCHED(function, cudaErrorInvalidClusterSize,
                            "its __cluster_dims__ are " SIZE_FORMAT ", not " SIZE_FORMAT,
                            SIZE_OF(own), SIZE_OF(cluster));
    return cudaSuccess;
}

static cudaError_t check_residence(struct function *function, const cudaLaunchConfig_t *config)
{
    uint64_t limit;
    cudaError_t error =
        function_resident_blocks(function, config->blockDim, config->dynamicSmemBytes, &limit);
    if (error || volume_of(config->gridDim) <= limit)
        return error;
    return NOT_LAUNCHED(function, cudaErrorCooperativeLaunchTooLarge,
                        "%" PRIu64 " blocks are over the %" PRIu64 " that can be live at once",
                        volume_of(config->gridDim), limit);
}

static bool is_cooperative(const cudaLaunchConfig_t *config)
{
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            return config->attrs[i].val.cooperative;
    return false;
}

/* The struct's layout is not known, but only a small number could be mistaken for the address of
 * a managed variable or of registered memory. */
static cudaError_t translate_pointers(char *fields, size_t size)
{
    cudaError_t error = cudaSuccess;
    uintptr_t word, previous = 0;
    for (size_t at = 0; at + sizeof word <= size && !error; at += sizeof word) {
        memcpy(&word, fields + at, sizeof word);
        bool ends_previous = host_range_spans(previous, word);
        previous = word;
        error = word > UINT32_MAX ? translate_argument(&word, ends_previous) : cudaSuccess;
        memcpy(fields + at, &word, sizeof word);
    }
    return error;
}

/* The argument may refer to `copy`, which has room for the value. */
static cudaError_t make_argument(const kiln_parameter *parameter, const void *value, char *copy,
                                 kiln_argument *ret)
{
    if (parameter->kind == KILN_PARAMETER_POINTER) {
        *ret = (kiln_argument){ KILN_ARGUMENT_ADDRESS };
        memcpy(&ret->address, value, sizeof ret->address);
        return translate_argument(&ret->address, true);
    }
    memcpy(copy, value, parameter->size);
    *ret = (kiln_argument){ .value = copy, .size = parameter->size };
    return parameter->scalar == KILN_SCALAR_OTHER ? translate_pointers(copy, parameter->size)
                                                  : cudaSuccess;
}

static size_t argument_bytes(const kiln_signature *signature)
{
    size_t bytes = 0;
    for (size_t i = 0; i < signature->parameter_count; i++)
        bytes += signature->parameters[i]->size;
    return bytes;
}

/* A GPU starts a small grid's blocks all at once, and hand-made grid barriers count on that. A
 * large one stays as it is: a contended lock costs the square of the threads that are live. */
static bool may_wait_for_later_blocks(const struct function *function,
                                      const cudaLaunchConfig_t *config,
                                      const kiln_launch_options *options)
{
    enum { SMALL_GRID_THREADS = 1 << 13 };
    uint64_t workers = kiln_context_device(session_context)->workers;
    uint64_t most_threads = MAX(workers * DEVICE_PROCESSOR_THREADS, SMALL_GRID_THREADS);
    uint64_t blocks = volume_of(config->gridDim);
    kiln_launch_plan plan = { .size = sizeof plan };
    return blocks > 1 && blocks <= most_threads / volume_of(config->blockDim) &&
           kiln_plan_launch(function->kernel, options, &plan) == KILN_OK && plan.polls &&
           blocks <= plan.max_resident_blocks;
}

static cudaError_t submit(struct function *function, const cudaLaunchConfig_t *config, dim3 cluster,
                          void **values)
{
    size_t count = function->signature->parameter_count;
    kiln_argument arguments[count + 1];
    char copies[argument_bytes(function->signature) + 1], *copy = copies;
    for (size_t i = 0; i < count; i++) {
        if (!values || !values[i])
            return NOT_LAUNCHED(function, cudaErrorInvalidValue,
                                "the pointer to its argument %zu is NULL", i + 1);
        const kiln_parameter *parameter = function->signature->parameters[i];
        cudaError_t error = make_argument(parameter, values[i], copy, &arguments[i]);
        if (error)
            return error;
        copy += parameter->size;
    }
    kiln_launch_options options = {
        .size = sizeof options,
        .dimensions = 3,
        .grid = (uint64_t[]){ SIZE_OF(config->gridDim) },
        .block = (uint64_t[]){ SIZE_OF(config->blockDim) },
        .cluster = volume_of(cluster) > 1 ? (uint64_t[]){ SIZE_OF(cluster) } : NULL,
        .arguments = arguments,
        .argument_count = count,
        .dynamic_shared_bytes = config->dynamicSmemBytes,
    };
    if (is_cooperative(config) || may_wait_for_later_blocks(function, config, &options))
        options.placement = KILN_PLACEMENT_COOPERATIVE;
    cudaStream_t stream;
    return stream_prepare(config->stream, &stream)
               ?: session_check(kiln_launch(stream->queue, function->kernel, &options));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    SESSION_ENTER();
    struct function *function;
    cudaError_t error = REQUIRE(config && (config->attrs || config->numAttrs == 0),
                                "a launch was given NULL for its configuration or its attributes")
                            ?: registry_function(kernel, &function);
    if (error)
        return error;
    dim3 cluster = function_cluster(function, config);
    bool gang = is_cooperative(config) || function->signature->widest_barrier == KILN_LEVEL_GRID;
    return check_shape(function, config)
               ?: check_cluster(function, config->gridDim, cluster)
               ?: (gang ? check_residence(function, config) : cudaSuccess)
               ?: submit(function, config, cluster, arguments);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){ grid, block, shared_bytes, stream }, kernel,
                               arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
{
    cudaLaunchAttribute cooperative = { cudaLaunchAttributeCooperative, { .cooperative = true } };
    return cudaLaunchKernelExC(
        &(cudaLaunchConfig_t){ grid, block, shared_bytes, stream, &cooperative, 1 }, kernel,
        arguments);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    if (pending.count == MAX_NESTING)
        return REFUSE(cudaErrorInvalidConfiguration,
                      "launches are nested in each other's arguments over %d deep", MAX_NESTING);
    pending.configs[pending.count++] = (cudaLaunchConfig_t){ grid, block, shared_bytes, stream };
    return cudaSuccess;
}

/* A kernel that is called without a configuration gets an empty grid, which is refused. */
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream)
{
    cudaLaunchConfig_t config = { 0 };
    if (pending.count > 0)
        config = pending.configs[--pending.count];
    *grid = config.gridDim;
    *block = config.blockDim;
    *shared_bytes = config.dynamicSmemBytes;
    *stream = config.stream;
    return cudaSuccess;
}
