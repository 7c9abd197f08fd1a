/* A kernel can reach only buffers. To reach the program's own pages, a buffer's are mapped in their
 * place, so that both addresses show the same memory. */
#include "client/cuda/cudart/memory.h"
#include "client/cuda/cudart/stream.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <utlist.h>

static struct host_range *ranges;

static struct host_range *find_overlap(const void *start, size_t size)
{
    struct host_range *range;
    DL_FOREACH (ranges, range)
        if ((uintptr_t)start - (uintptr_t)range->start < range->size ||
            (uintptr_t)range->start - (uintptr_t)start < size)
            break;
    return range;
}

const struct host_range *host_range_at(const void *pointer)
{
    return find_overlap(pointer, 1);
}

const void *kernel_address(const void *pointer)
{
    const struct host_range *range = host_range_at(pointer);
    return range && range->mirror ? range->mirror + ((char *)pointer - range->start) : pointer;
}

uintptr_t argument_address(uintptr_t pointer)
{
    const struct host_range *range =
        host_range_at((void *)pointer) ?: host_range_at((void *)(pointer - 1));
    return range && range->mirror ? (uintptr_t)range->mirror + (pointer - (uintptr_t)range->start)
                                  : pointer;
}

void host_range_explain_fault(const void *address)
{
    const struct host_range *range = host_range_at(address);
    if (!range)
        return;
    bool managed = range->type == cudaMemoryTypeManaged;
    (void)fprintf(stderr,
                  "kiln: note: that is the host's address of %s; kernels need the one from %s()\n",
                  managed ? "a __managed__ variable" : "registered memory",
                  managed ? "cudaGetSymbolAddress" : "cudaHostGetDevicePointer");
}

static cudaError_t add(struct host_range range)
{
    struct host_range *copy = malloc(sizeof *copy);
    if (!copy)
        return session_fail(cudaErrorMemoryAllocation);
    *copy = range;
    DL_APPEND(ranges, copy);
    return cudaSuccess;
}

/* With an old size of zero, mremap() makes a second mapping of shared pages. */
static cudaError_t map_over(char *start, size_t size, char *mirror)
{
    if (!kiln_context_device(session_context)->shares_memory)
        return session_explain(cudaErrorNotSupported, "this daemon shares no memory with clients");
    if (mremap(mirror, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
        return session_explain(cudaErrorMapBufferObjectFailed,
                               "cannot share %zu bytes at %p with kernels: %m", size, start);
    return cudaSuccess;
}

cudaError_t host_range_manage(char *variable, size_t size, char *mirror)
{
    return map_over(variable, size, mirror)
               ?: add((struct host_range){ variable, size, cudaMemoryTypeManaged, 0, mirror });
}

void host_range_forget(const void *variable)
{
    struct host_range *range = find_overlap(variable, 1);
    if (!range)
        return;
    DL_DELETE(ranges, range);
    free(range);
}

static cudaError_t share(struct host_range *range)
{
    if (((uintptr_t)range->start | range->size) % getpagesize() != 0)
        return session_explain(cudaErrorNotSupported,
                               "kernels can use registered memory only in whole pages, but %zu "
                               "bytes at %p were registered; use cudaHostAlloc()",
                               range->size, range->start);
    kiln_buffer *buffer;
    if (kiln_buffer_create(session_context, range->size + getpagesize(), &buffer))
        return session_fail(cudaErrorMemoryAllocation);
    char *mirror = (char *)roundup(kiln_buffer_address(buffer), getpagesize());
    if (kiln_context_device(session_context)->shares_memory)
        memcpy(mirror, range->start, range->size);
    cudaError_t error = map_over(range->start, range->size, mirror);
    if (error)
        kiln_buffer_free(buffer);
    else
        range->mirror = mirror;
    return error;
}

static cudaError_t unregister(struct host_range *range)
{
    if (range->mirror) {
        if (mmap(range->start, range->size, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            return session_fail(cudaErrorMemoryAllocation);
        memcpy(range->start, range->mirror, range->size);
        kiln_buffer_free(kiln_buffer_at(session_context, (uintptr_t)range->mirror));
    }
    host_range_forget(range->start);
    return cudaSuccess;
}

void host_ranges_unregister(void)
{
    struct host_range *range, *next;
    DL_FOREACH_SAFE (ranges, range, next)
        if (range->type == cudaMemoryTypeHost)
            unregister(range);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    SESSION_ENTER();
    if (!pointer || size == 0 || flags >= 2 * cudaHostRegisterReadOnly ||
        kiln_buffer_at(session_context, (uintptr_t)pointer))
        return require_value(false);
    if (find_overlap(pointer, size))
        return session_fail(cudaErrorHostMemoryAlreadyRegistered);
    return add((struct host_range){ pointer, size, cudaMemoryTypeHost, flags });
}

cudaError_t cudaHostUnregister(void *pointer)
{
    SESSION_ENTER();
    cudaError_t error = streams_synchronize();
    if (error)
        return error;
    struct host_range *range = find_overlap(pointer, 1);
    if (!range || range->start != pointer || range->type != cudaMemoryTypeHost)
        return session_fail(cudaErrorHostMemoryNotRegistered);
    return unregister(range);
}

static struct host_range *find_unshared(const void *pointer)
{
    struct host_range *range = find_overlap(pointer, 1);
    return range && !range->mirror ? range : NULL;
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags)
{
    SESSION_ENTER();
    enum cudaMemoryType type = memory_locate(pointer).type;
    cudaError_t error =
        require_value(flags == 0 && (type == cudaMemoryTypeHost || type == cudaMemoryTypeManaged));
    /* No copy may be using the pages while they are replaced. */
    if (!error && find_unshared(pointer))
        error = streams_synchronize();
    struct host_range *unshared = find_unshared(pointer);
    if (!error && unshared)
        error = share(unshared);
    return error ?: ANSWER(device_pointer, (void *)kernel_address(pointer));
}
