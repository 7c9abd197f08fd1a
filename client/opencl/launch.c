/* Launches. What OpenCL wants refused at enqueue is checked here; the daemon checks the rest. */
#include "client/opencl/driver.h"

#include <inttypes.h>

#define REFUSE_LAUNCH(kernel, status, format, ...)                                                 \
    REFUSE((kernel)->object.context, status, "kernel '%s' was not enqueued: " format,              \
           (kernel)->signature->name, __VA_ARGS__)

static cl_int check_arguments(cl_kernel kernel, bool *ret_wraps_host)
{
    const kiln_signature *signature = kernel->signature;
    bool wraps_host = false;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const struct kernel_slot *slot = &kernel->slots[i];
        if (!slot->is_set || (slot->mem && !is_valid(slot->mem, KIND_MEM)))
            return REFUSE_LAUNCH(kernel, CL_INVALID_KERNEL_ARGS, "argument %zu ('%s') is %s", i,
                                 signature->parameters[i]->name,
                                 slot->is_set ? "a buffer that was released" : "not set");
        wraps_host |= slot->mem && slot->mem->host;
    }
    *ret_wraps_host = wraps_host;
    return CL_SUCCESS;
}

static cl_int check_local_memory(cl_kernel kernel)
{
    uint64_t bytes = kernel_local_bytes(kernel);
    uint64_t limit = kernel->object.context->device->max_shared_bytes;
    if (bytes <= limit)
        return CL_SUCCESS;
    return REFUSE_LAUNCH(kernel, CL_OUT_OF_RESOURCES,
                         "%" PRIu64 " bytes of local memory are over the limit of %" PRIu64, bytes,
                         limit);
}

static cl_int check_group_extent(cl_kernel kernel, uint32_t dimension, uint64_t global,
                                 uint64_t local)
{
    const uint32_t *required = kernel->signature->required_block;
    if (required && local != required[dimension])
        return REFUSE_LAUNCH(kernel, CL_INVALID_WORK_GROUP_SIZE,
                             "it requires a local size of %" PRIu32 " in dimension %" PRIu32
                             ", not %" PRIu64,
                             required[dimension], dimension, local);
    if (local == 0 || (kernel->signature->uniform_blocks && global % local))
        return REFUSE_LAUNCH(kernel, CL_INVALID_WORK_GROUP_SIZE,
                             "the local size %" PRIu64 " does not divide the global size %" PRIu64
                             " in dimension %" PRIu32,
                             local, global, dimension);
    return CL_SUCCESS;
}

/* One dimension may be as large as the whole group, so it needs no check of its own. */
static cl_int check_group(cl_kernel kernel, const kiln_launch_options *range)
{
    const uint32_t *required = kernel->signature->required_block;
    if (!range->block && !required)
        return CL_SUCCESS;

    uint64_t local[3] = { 1, 1, 1 }, units = 1, limit = kernel_max_group_size(kernel);
    for (uint32_t i = 0; i < range->dimensions; i++) {
        local[i] = range->block ? range->block[i] : required[i];
        if (__builtin_mul_overflow(units, local[i], &units))
            units = UINT64_MAX;
    }
    if (units > limit)
        return REFUSE_LAUNCH(kernel, CL_INVALID_WORK_GROUP_SIZE,
                             "a work-group of %" PRIu64 " items is over the limit of %" PRIu64,
                             units, limit);
    for (uint32_t i = 0; i < 3; i++)
        TRY(check_group_extent(kernel, i, i < range->dimensions ? range->global_size[i] : 1,
                               local[i]));
    return CL_SUCCESS;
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
            return REFUSE_LAUNCH(kernel, CL_INVALID_GLOBAL_OFFSET,
                                 "the offset and the size overflow in dimension %" PRIu32, i);
    return check_group(kernel, range);
}

static cl_int launch(struct command *command, cl_kernel kernel, kiln_launch_options *options)
{
    TRY(command_check(command));
    if (!is_valid(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->object.context != command->queue->object.context)
        return REFUSE_LAUNCH(kernel, CL_INVALID_CONTEXT, "%s", "the queue is another context's");
    TRY(check_arguments(kernel, &command->wraps_host));
    if (options->dimensions < 1 || options->dimensions > 3)
        return REFUSE_LAUNCH(kernel, CL_INVALID_WORK_DIMENSION,
                             "a range cannot have %" PRIu32 " dimensions", options->dimensions);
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
    /* What it waited for may have changed the program's memory, even if that is long over. */
    kiln_code code =
        command->wraps_host && command->wait_count ? kiln_stream_flush(command->stream) : KILN_OK;
    return command_end(command, code ?: kiln_launch(command->stream, kernel->kiln, options));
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
