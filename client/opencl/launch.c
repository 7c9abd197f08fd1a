/* Launches. What OpenCL wants refused at enqueue is checked here; the daemon checks the rest. */
#include "client/opencl/driver.h"

#include <inttypes.h>

static cl_int check_arguments(cl_kernel kernel, bool *ret_needs_staging)
{
    cl_context context = kernel->object.context;
    const kiln_signature *signature = kernel->signature;
    bool needs_staging = false;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const struct kernel_slot *slot = &kernel->slots[i];
        if (!slot->is_set)
            return CL_INVALID_KERNEL_ARGS;
        if (slot->mem && !is_valid(slot->mem, KIND_MEM)) {
            context_report(context, "kiln: the buffer for parameter %s of kernel %s was released\n",
                           signature->parameters[i]->name, signature->name);
            return CL_INVALID_KERNEL_ARGS;
        }
        needs_staging |= slot->mem && slot->mem->host;
    }
    *ret_needs_staging = needs_staging;
    return CL_SUCCESS;
}

static cl_int check_local_memory(cl_kernel kernel)
{
    cl_context context = kernel->object.context;
    uint64_t bytes = kernel_local_bytes(kernel), limit = context->device->max_shared_bytes;
    if (bytes <= limit)
        return CL_SUCCESS;
    context_report(context,
                   "kiln: kernel %s needs %" PRIu64 " bytes of local memory; the limit is %" PRIu64
                   "\n",
                   kernel->signature->name, bytes, limit);
    return CL_OUT_OF_RESOURCES;
}

static cl_int check_group(cl_kernel kernel, const kiln_launch_options *range)
{
    const kiln_signature *signature = kernel->signature;
    const uint32_t *required = signature->required_block;
    if (!range->block && !required)
        return CL_SUCCESS;

    uint64_t units = 1, limit = kernel->object.context->device->max_units_per_block;
    for (uint32_t i = 0; i < 3; i++) {
        bool is_used = i < range->dimensions;
        uint64_t local = !is_used ? 1 : range->block ? range->block[i] : required[i];
        if (local > limit)
            return CL_INVALID_WORK_ITEM_SIZE;
        if (local == 0 || (required && local != required[i]) ||
            (is_used && signature->uniform_blocks && range->global_size[i] % local))
            return CL_INVALID_WORK_GROUP_SIZE;
        units *= local;
    }
    return units <= kernel_max_group_size(kernel) ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

static bool is_empty(const kiln_launch_options *range)
{
    for (uint32_t i = 0; i < range->dimensions; i++)
        if (!range->global_size || range->global_size[i] == 0)
            return true;
    return false;
}

static cl_int check_range(cl_kernel kernel, const kiln_launch_options *range)
{
    for (uint32_t i = 0; range->global_offset && i < range->dimensions; i++)
        if (range->global_offset[i] > SIZE_MAX - range->global_size[i])
            return CL_INVALID_GLOBAL_OFFSET;
    return check_group(kernel, range);
}

static cl_int launch(struct command *command, cl_kernel kernel, kiln_launch_options *options)
{
    TRY(command_check(command));
    if (!is_valid(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->object.context != command->queue->object.context)
        return CL_INVALID_CONTEXT;
    bool needs_staging;
    TRY(check_arguments(kernel, &needs_staging));
    if (options->dimensions < 1 || options->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    if (is_empty(options))
        return command_mark(command);
    TRY(check_range(kernel, options));
    TRY(check_local_memory(kernel));

    options->size = sizeof *options;
    options->arguments = kernel->arguments;
    options->argument_count = kernel->signature->parameter_count;
    /* A first launch builds code, which must not count as its time. If the plan fails, so will
     * the launch, into the sink. */
    if (command->event_ret && command->queue->properties & CL_QUEUE_PROFILING_ENABLE)
        kiln_plan_launch(kernel->kiln, options, &(kiln_launch_plan){ sizeof(kiln_launch_plan) });

    TRY(command_begin(command));
    return command_end(command, needs_staging
                                    ? staging_launch(command, kernel, options)
                                    : kiln_launch(command->stream, kernel->kiln, options));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event_ret)
{
    struct command command = COMMAND(queue, CL_COMMAND_NDRANGE_KERNEL, false);
    kiln_launch_options options = {
        .dimensions = dimensions, .global_size = global, .global_offset = offset, .block = local
    };
    return launch(&command, kernel, &options);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event_ret)
{
    struct command command = COMMAND(queue, CL_COMMAND_TASK, false);
    const uint64_t one = 1;
    kiln_launch_options options = { .dimensions = 1, .global_size = &one, .block = &one };
    return launch(&command, kernel, &options);
}
