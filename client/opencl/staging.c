/* CL_MEM_USE_HOST_PTR. Kernels run in another process and cannot see the program's memory, so a
 * launch works on a copy. The specification would let the two differ until a map, but programs
 * written for CPUs often skip the map, and would read or compute on stale data in silence.
 *
 * So the program's memory is the buffer: it is copied in before a launch and back after it. Within
 * a run of launches that the program cannot observe, having asked for no event and enqueued
 * nothing else, that is done only once. */
#include "client/opencl/driver.h"

struct staged {
    cl_mem mem; /* Retained. */
    bool is_written;
    struct staged *next;
};

static kiln_region kernel_copy(cl_mem mem)
{
    return (kiln_region){ .buffer = mem->buffer, .offset = mem->origin };
}

static bool may_write(const kiln_parameter *parameter, cl_mem mem)
{
    /* A `const` can be cast away, so it proves nothing. */
    return !(mem->flags & CL_MEM_READ_ONLY) &&
           !(parameter->qualifiers & KILN_QUALIFIER_CONSTANT_SPACE);
}

/* Copies back all that is staged, and moves it to `*done`. */
static kiln_code copy_back(cl_command_queue queue, kiln_stream *stream, struct staged **done)
{
    kiln_code code = KILN_OK;
    for (const struct staged *staged = queue->staged; staged; staged = staged->next)
        if (code == KILN_OK && staged->is_written)
            code = transfer_bytes(stream, mem_region(staged->mem, 0), kernel_copy(staged->mem),
                                  staged->mem->size, false);
    /* Last, so that a thread which sees nothing staged submits after these copies. */
    struct staged *list = atomic_exchange(&queue->staged, NULL);
    LL_CONCAT(*done, list);
    return code;
}

/* May run destructor callbacks, so the queue must not be locked. */
static void release_all(struct staged *list)
{
    struct staged *staged, *next;
    LL_FOREACH_SAFE (list, staged, next) {
        release(staged->mem);
        free(staged);
    }
}

kiln_code staging_flush(cl_command_queue queue)
{
    struct staged *done = NULL;
    pthread_mutex_lock(&queue->lock);
    kiln_code code = copy_back(queue, queue->lanes[0].stream, &done);
    pthread_mutex_unlock(&queue->lock);
    release_all(done);
    return code;
}

static struct staged *find_staged(cl_command_queue queue, cl_mem mem)
{
    struct staged *staged;
    LL_SEARCH_SCALAR(queue->staged, staged, mem, mem);
    return staged;
}

/* Whether copying `mem` in would miss what a launch wrote to the same bytes by another name. */
static bool is_behind(cl_command_queue queue, cl_mem mem)
{
    for (const struct staged *staged = queue->staged; staged; staged = staged->next) {
        cl_mem other = staged->mem;
        if (other != mem && staged->is_written && other->host < mem->host + mem->size &&
            mem->host < other->host + other->size)
            return true;
    }
    return false;
}

static kiln_code copy_in(cl_command_queue queue, kiln_stream *stream, cl_mem mem, bool writes)
{
    struct staged *staged = find_staged(queue, mem);
    if (staged) {
        staged->is_written |= writes;
        return KILN_OK;
    }
    staged = malloc(sizeof *staged);
    if (!staged)
        return KILN_ERROR_NO_MEMORY;
    *staged = (struct staged){ retain(mem), writes, queue->staged };
    queue->staged = staged;
    return transfer_bytes(stream, kernel_copy(mem), mem_region(mem, 0), mem->size, false);
}

static kiln_code stage_arguments(const struct command *command, cl_kernel kernel,
                                 struct staged **done)
{
    const kiln_signature *signature = kernel->signature;
    kiln_code code = KILN_OK;
    for (size_t i = 0; code == KILN_OK && i < signature->parameter_count; i++) {
        cl_mem mem = kernel->slots[i].mem;
        if (mem && mem->host && is_behind(command->queue, mem))
            code = copy_back(command->queue, command->stream, done);
    }
    for (size_t i = 0; code == KILN_OK && i < signature->parameter_count; i++) {
        cl_mem mem = kernel->slots[i].mem;
        if (mem && mem->host)
            code = copy_in(command->queue, command->stream, mem,
                           may_write(signature->parameters[i], mem));
    }
    return code;
}

kiln_code staging_launch(const struct command *command, cl_kernel kernel,
                         const kiln_launch_options *options)
{
    cl_command_queue queue = command->queue;
    struct staged *done = NULL;
    pthread_mutex_lock(&queue->lock);
    kiln_code code = stage_arguments(command, kernel, &done);
    if (code == KILN_OK)
        code = kiln_launch(command->stream, kernel->kiln, options);
    if (code != KILN_OK || command->event || is_out_of_order(queue)) {
        kiln_code copied = copy_back(queue, command->stream, &done);
        code = code == KILN_OK ? copied : code;
    }
    pthread_mutex_unlock(&queue->lock);
    release_all(done);
    return code;
}
