#include "client/cuda/core/launch.h"

#include "client/cuda/core/device.h"
#include "client/cuda/core/host_range.h"

#include <inttypes.h>
#include <sys/param.h>

#define SIZE_FORMAT "%u x %u x %u"
#define SIZE_OF(size) (size).x, (size).y, (size).z

/* Each kernel's refusals are counted apart, so that none hides another's. */
#define NOT_LAUNCHED(function, error, reason, ...)                                                 \
    (tell_refusal(&(function)->refusals, error, "kernel '%.500s' was not launched: " reason,       \
                  (function)->signature->name, __VA_ARGS__),                                       \
     error)

static bool fits(dim3 size, dim3 limit)
{
    return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

static cudaError_t check_shape(CUfunction function, const cudaLaunchConfig_t *config)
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

static cudaError_t check_cluster(CUfunction function, dim3 grid, dim3 cluster)
{
    unsigned limit = function_max_cluster_blocks(function);
    dim3 own = function_own_cluster(function);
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

static cudaError_t check_residence(CUfunction function, const cudaLaunchConfig_t *config)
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

cudaError_t traits_add(struct launch_traits *traits, const cudaLaunchConfig_t *config)
{
    if (!config || (!config->attrs && config->numAttrs))
        return REFUSE(cudaErrorInvalidValue,
                      "a launch was given NULL for its configuration or its attributes");
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        switch (config->attrs[i].id) {
        case cudaLaunchAttributeClusterDimension:
            traits->cluster =
                (dim3){ value->clusterDim.x, value->clusterDim.y, value->clusterDim.z };
            break;
        case cudaLaunchAttributeCooperative:
            traits->is_cooperative = value->cooperative;
            break;
        case cudaLaunchAttributePriority:
            traits->priority = value->priority;
            break;
        case cudaLaunchAttributeProgrammaticEvent:
        case cudaLaunchAttributeLaunchCompletionEvent:
            return REFUSE(cudaErrorNotSupported, "a launch cannot record an event by itself");
        default:
            break;
        }
    }
    return cudaSuccess;
}

cudaLaunchAttributeValue traits_get(const struct launch_traits *traits,
                                    cudaLaunchAttributeID attribute)
{
    cudaLaunchAttributeValue value = { 0 };
    if (attribute == cudaLaunchAttributeClusterDimension)
        memcpy(&value.clusterDim, &traits->cluster, sizeof value.clusterDim);
    else if (attribute == cudaLaunchAttributeCooperative)
        value.cooperative = traits->is_cooperative;
    else if (attribute == cudaLaunchAttributePriority)
        value.priority = traits->priority;
    return value;
}

dim3 traits_cluster(const struct launch_traits *traits, CUfunction function)
{
    dim3 asked = traits->cluster;
    return asked.x || asked.y || asked.z ? asked : function_own_cluster(function);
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

static cudaError_t translate(const kiln_parameter *parameter, char *value)
{
    if (parameter->kind == KILN_PARAMETER_POINTER)
        return translate_argument((uintptr_t *)value, true);
    return parameter->scalar == KILN_SCALAR_OTHER ? translate_pointers(value, parameter->size)
                                                  : cudaSuccess;
}

/* The list has pairs of a key and a value, and ends in NULL. */
static cudaError_t find_packed(CUfunction function, void **extra, const char **ret)
{
    enum { BUFFER = 1, SIZE = 2 };
    const size_t *size = NULL;
    for (; extra[0] == (void *)BUFFER || extra[0] == (void *)SIZE; extra += 2)
        if (extra[0] == (void *)BUFFER)
            *ret = extra[1];
        else
            size = extra[1];
    if (extra[0] ||
        (function->argument_bytes && (!*ret || !size || *size < function->argument_bytes)))
        return NOT_LAUNCHED(
            function, cudaErrorInvalidValue,
            "'extra' must name a buffer with its %zu bytes of arguments, and that buffer's size",
            function->argument_bytes);
    return cudaSuccess;
}

static cudaError_t take_arguments(const struct launch_request *request, char *arguments)
{
    CUfunction function = request->function;
    const char *packed = NULL;
    cudaError_t error =
        request->extra
            ? REQUIRE(!request->values, "a launch has its arguments both one by one and in 'extra'")
                  ?: find_packed(function, request->extra, &packed)
            : cudaSuccess;
    for (size_t i = 0; i < function->signature->parameter_count && !error; i++) {
        const kiln_parameter *parameter = function->signature->parameters[i];
        const void *value = packed            ? packed + parameter->offset
                            : request->values ? request->values[i]
                                              : NULL;
        if (!value)
            return NOT_LAUNCHED(function, cudaErrorInvalidValue,
                                "the pointer to its argument %zu is NULL", i + 1);
        error = translate(parameter, memcpy(arguments + parameter->offset, value, parameter->size));
    }
    return error;
}

/* The options of a launch, but for its arguments. Other threads need not wait for a compiler, so
 * code that turns out to be missing is built by a second call, without the lock. */
#define OPTIONS_OF(launch)                                                                         \
    {                                                                                              \
        .size = sizeof(kiln_launch_options),                                                       \
        .dimensions = 3,                                                                           \
        .grid = (uint64_t[]){ SIZE_OF((launch)->grid) },                                           \
        .block = (uint64_t[]){ SIZE_OF((launch)->block) },                                         \
        .cluster =                                                                                 \
            volume_of((launch)->cluster) > 1 ? (uint64_t[]){ SIZE_OF((launch)->cluster) } : NULL,  \
        .dynamic_shared_bytes = (launch)->shared_bytes,                                            \
        .flags = KILN_LAUNCH_IF_BUILT,                                                             \
        .placement = (launch)->placement,                                                          \
    }

static void add_arguments(const struct launch *launch, kiln_argument *list,
                          kiln_launch_options *options)
{
    const kiln_signature *signature = launch->function->signature;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const kiln_parameter *parameter = signature->parameters[i];
        const char *value = launch->arguments + parameter->offset;
        if (parameter->kind == KILN_PARAMETER_POINTER)
            list[i] = (kiln_argument){ KILN_ARGUMENT_ADDRESS, .address = *(const uint64_t *)value };
        else
            list[i] = (kiln_argument){ .value = value, .size = parameter->size };
    }
    options->arguments = list;
    options->argument_count = signature->parameter_count;
}

/* A GPU starts a small grid's blocks all at once, and hand-made grid barriers count on that. A
 * large one stays as it is: a contended lock costs the square of the threads that are live. */
static bool may_wait_for_later_blocks(const struct launch *launch)
{
    enum { SMALL_GRID_THREADS = 1 << 13 };
    uint64_t workers = kiln_context_device(session_context)->workers;
    uint64_t most_threads = MAX(workers * DEVICE_PROCESSOR_THREADS, SMALL_GRID_THREADS);
    uint64_t blocks = volume_of(launch->grid);
    if (blocks == 1 || blocks > most_threads / volume_of(launch->block))
        return false;
    /* The code that is built depends on the textures among them. */
    kiln_argument arguments[launch->function->signature->parameter_count + 1];
    kiln_launch_options options = OPTIONS_OF(launch);
    add_arguments(launch, arguments, &options);
    kiln_launch_plan plan = { .size = sizeof plan };
    kiln_kernel *kernel = launch->function->kernel;
    kiln_code code = kiln_plan_launch(kernel, &options, &plan);
    options.flags = 0;
    if (code == KILN_ERROR_NOT_FOUND)
        code = SESSION_UNLOCKED(kiln_plan_launch(kernel, &options, &plan));
    return code == KILN_OK && plan.polls && blocks <= plan.max_resident_blocks;
}

static cudaError_t submit(const struct command *command, cudaStream_t stream)
{
    const struct launch *launch = (const struct launch *)command;
    CUfunction function = launch->function;
    kiln_argument arguments[function->signature->parameter_count + 1];
    kiln_launch_options options = OPTIONS_OF(launch);
    add_arguments(launch, arguments, &options);
    kiln_code code = kiln_launch(stream->queue, function->kernel, &options);
    if (code != KILN_ERROR_NOT_FOUND)
        return session_check(code);

    options.flags = 0;
    handle_retain(function->module);
    code = SESSION_UNLOCKED(kiln_launch(stream->queue, function->kernel, &options));
    handle_release(function->module);
    stream_note_work(stream);
    return session_check(code);
}

static cudaError_t retain(struct command *copy)
{
    handle_retain(((struct launch *)copy)->function->module);
    return cudaSuccess;
}

static void release(struct command *copy)
{
    handle_release(((struct launch *)copy)->function->module);
}

static const struct command_kind launch_kind = { cudaGraphNodeTypeKernel, submit, retain, release };

cudaError_t launch_make(const struct launch_request *request, struct launch_traits traits,
                        struct launch *ret)
{
    CUfunction function = request->function;
    const cudaLaunchConfig_t *config = request->config;
    cudaError_t error = traits_add(&traits, config);
    if (error)
        return error;
    *ret = (struct launch){ { &launch_kind, sizeof *ret + function->argument_bytes },
                            function,
                            request->named_as,
                            config->gridDim,
                            config->blockDim,
                            traits_cluster(&traits, function),
                            config->dynamicSmemBytes,
                            traits };
    bool gang = traits.is_cooperative || function->signature->widest_barrier == KILN_LEVEL_GRID;
    error = check_shape(function, config)
               ?: check_cluster(function, config->gridDim, ret->cluster)
               ?: (gang ? check_residence(function, config) : cudaSuccess)
               ?: take_arguments(request, ret->arguments);
    if (!error && (traits.is_cooperative || may_wait_for_later_blocks(ret)))
        ret->placement = KILN_PLACEMENT_COOPERATIVE;
    return error;
}

cudaError_t launch_issue(const struct launch_request *request)
{
    LAUNCH_ON_STACK(launch, request->function);
    return launch_make(request, (struct launch_traits){ 0 }, launch)
               ?: command_issue(&launch->command, request->config->stream);
}
