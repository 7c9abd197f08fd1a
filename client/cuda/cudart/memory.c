#include "client/cuda/cudart/memory.h"

#include "client/cuda/cudart/exit.h"
#include "client/cuda/cudart/stream.h"

#include <sys/param.h>

enum { PITCH_ALIGNMENT = 512 };

struct allocation {
    kiln_buffer *buffer;
    enum cudaMemoryType type;
    unsigned flags;
    UT_hash_handle hh;
};

static struct allocation *allocations;
static uint64_t allocated_bytes;

/* The only pool: the context's memory. */
static struct CUmemPoolHandle_st {
    char unused;
} pool;

static cudaError_t require_pool(cudaMemPool_t handle)
{
    return REQUIRE(handle == &pool, "%p is no memory pool; there is only the default one",
                   (void *)handle);
}

static struct allocation *allocation_of(kiln_buffer *buffer)
{
    struct allocation *allocation;
    HASH_FIND_PTR(allocations, &buffer, allocation);
    return allocation;
}

struct place memory_locate(const void *pointer)
{
    uint64_t address = (uintptr_t)kernel_address(pointer);
    kiln_buffer *buffer = kiln_buffer_at(session_context, address);
    struct place place = { cudaMemoryTypeUnregistered, .room = UINTPTR_MAX - address };
    if (buffer) {
        uint64_t offset = address - kiln_buffer_address(buffer);
        place = (struct place){ cudaMemoryTypeDevice, buffer, offset,
                                kiln_buffer_size(buffer) - offset };
    }
    size_t into_range;
    const struct host_range *range = host_range_at(pointer, &into_range);
    const struct allocation *allocation = allocation_of(buffer);
    if (range || allocation) {
        place.type = range ? range->type : allocation->type;
        place.flags = range ? range->flags : allocation->flags;
    }
    if (range)
        place.room = range->size - into_range;
    return place;
}

static cudaError_t allocate(void **ret, size_t size, enum cudaMemoryType type, unsigned flags)
{
    if (!ret)
        return REFUSE(cudaErrorInvalidValue, "an allocation was given NULL for its result");
    *ret = NULL;
    if (size == 0)
        return cudaSuccess;
    cudaError_t error = type == cudaMemoryTypeDevice ? cudaSuccess : require_shared_memory();
    if (error)
        return error;

    /* It may wait for memory that was freed in stream order. */
    kiln_buffer *buffer;
    kiln_code code = SESSION_UNLOCKED(kiln_buffer_create(session_context, size, &buffer));
    if (code)
        return SESSION_REFUSE(code, cudaErrorMemoryAllocation, "cannot allocate %zu bytes", size);
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation) {
        *allocation = (struct allocation){ buffer, type, flags };
        HASH_ADD_PTR(allocations, buffer, allocation);
    }
    if (allocation && allocation->hh.tbl) {
        if (type != cudaMemoryTypeDevice)
            kiln_buffer_expect_use(buffer);
        allocated_bytes += size;
        *ret = (void *)kiln_buffer_address(buffer);
        return cudaSuccess;
    }
    kiln_buffer_free(buffer);
    free(allocation);
    return refuse_for_lack_of_memory();
}

/* With a stream, in its order. */
static cudaError_t release(struct allocation *allocation, cudaStream_t stream)
{
    kiln_buffer *buffer = allocation->buffer;
    HASH_DEL(allocations, allocation);
    allocated_bytes -= kiln_buffer_size(buffer);
    free(allocation);
    if (stream)
        return session_check(kiln_buffer_free_after(stream->queue, buffer));
    kiln_buffer_free(buffer);
    return cudaSuccess;
}

void memory_free_all(void)
{
    host_ranges_unregister();
    while (allocations)
        release(allocations, NULL);
}

static cudaError_t free_pointer(void *pointer, bool on_host, cudaStream_t stream)
{
    struct place place = memory_locate(pointer);
    struct allocation *allocation = allocation_of(place.buffer);
    if (!allocation || place.offset != 0)
        return REFUSE(cudaErrorInvalidValue, "%p was not freed: no live allocation starts there",
                      pointer);
    if ((place.type == cudaMemoryTypeHost) != on_host)
        return REFUSE(cudaErrorInvalidValue, "%p was not freed: that memory needs %s()", pointer,
                      on_host ? "cudaFree" : "cudaFreeHost");
    return release(allocation, stream);
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    SESSION_ENTER();
    return allocate(pointer, size, cudaMemoryTypeDevice, 0);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    SESSION_ENTER();
    size_t row = roundup(width, PITCH_ALIGNMENT), size;
    if (row < width || __builtin_mul_overflow(row, height, &size))
        return REFUSE(cudaErrorMemoryAllocation,
                      "cannot allocate %zu rows of %zu bytes: the size overflows", height, width);
    return ANSWER(pitch, row) ?: allocate(pointer, size, cudaMemoryTypeDevice, 0);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    size_t rows;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        return REFUSE(cudaErrorMemoryAllocation,
                      "cannot allocate %zu slices of %zu rows: the size overflows", extent.depth,
                      extent.height);
    struct cudaPitchedPtr pitched = { .xsize = extent.width, .ysize = extent.height };
    return REQUIRE_POINTER(pointer)
               ?: cudaMallocPitch(&pitched.ptr, &pitched.pitch, extent.width, rows)
               ?: ANSWER(pointer, pitched);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    SESSION_ENTER();
    return REQUIRE_NUMBER(flags, flags == cudaMemAttachGlobal || flags == cudaMemAttachHost)
               ?: allocate(pointer, size, cudaMemoryTypeManaged, flags);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    SESSION_ENTER();
    return REQUIRE_NUMBER(flags, flags < 2 * cudaHostAllocWriteCombined)
               ?: allocate(pointer, size, cudaMemoryTypeHost, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    SESSION_ENTER();
    return stream_check(stream) ?: allocate(pointer, size, cudaMemoryTypeDevice, 0);
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t from,
                                    cudaStream_t stream)
{
    return require_pool(from) ?: cudaMallocAsync(pointer, size, stream);
}

cudaError_t cudaFree(void *pointer)
{
    exit_bound_wait();
    SESSION_ENTER();
    return pointer ? streams_synchronize() ?: free_pointer(pointer, false, NULL) : cudaSuccess;
}

cudaError_t cudaFreeHost(void *pointer)
{
    exit_bound_wait();
    SESSION_ENTER();
    return pointer ? streams_synchronize() ?: free_pointer(pointer, true, NULL) : cudaSuccess;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    SESSION_ENTER();
    if (!pointer)
        return stream_check(stream);
    return stream_prepare(stream, &stream) ?: free_pointer(pointer, false, stream);
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    SESSION_ENTER();
    struct place place = memory_locate(pointer);
    /* Programs ask this to learn whether memory is pinned. */
    return place.type == cudaMemoryTypeHost ? ANSWER(flags, place.flags)
                                            : refuse_quietly(cudaErrorInvalidValue);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    SESSION_ENTER();
    struct place place = memory_locate(pointer);
    struct cudaPointerAttributes found = {
        .type = place.type,
        .device = place.type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0,
        .devicePointer = place.buffer ? (void *)kernel_address(pointer) : NULL,
        .hostPointer = place.type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
    };
    size_t offset;
    const struct host_range *range = host_range_at(pointer, &offset);
    if (range)
        found.hostPointer = range->start + offset;
    return ANSWER(attributes, found);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    SESSION_ENTER();
    uint64_t quota = kiln_context_device(session_context)->memory_bytes;
    if (available)
        *available = quota - allocated_bytes;
    if (total)
        *total = quota;
    return cudaSuccess;
}

/* The rest says where memory should live or when it is reused. Here it has one place. */

static cudaError_t require_managed(const void *pointer, size_t size)
{
    struct place place = memory_locate(pointer);
    return REQUIRE(place.type == cudaMemoryTypeManaged && size <= place.room,
                   "the %zu bytes at %p are not all managed memory", size, pointer);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream)
{
    SESSION_ENTER();
    return require_managed(pointer, size)
               ?: require_device(device == cudaCpuDeviceId ? 0 : device)
               ?: stream_check(stream);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          int device)
{
    SESSION_ENTER();
    bool names_device =
        advice >= cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseSetPreferredLocation;
    return require_managed(pointer, size)
               ?: REQUIRE_NUMBER(advice, advice > 0 && advice <= cudaMemAdviseUnsetAccessedBy)
               ?: require_device(names_device && device != cudaCpuDeviceId ? device : 0);
}

static int device_at(struct cudaMemLocation location)
{
    if (location.type == cudaMemLocationTypeDevice)
        return location.id;
    return location.type == cudaMemLocationTypeInvalid ? cudaInvalidDeviceId : cudaCpuDeviceId;
}

cudaError_t cudaMemPrefetchAsync_v2(const void *pointer, size_t size,
                                    struct cudaMemLocation location, unsigned flags,
                                    cudaStream_t stream)
{
    return REQUIRE_NUMBER(flags, flags == 0)
               ?: cudaMemPrefetchAsync(pointer, size, device_at(location), stream);
}

cudaError_t cudaMemAdvise_v2(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                             struct cudaMemLocation location)
{
    return cudaMemAdvise(pointer, size, advice, device_at(location));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    SESSION_ENTER();
    return stream_check(stream)
               ?: require_managed(pointer, size)
               ?: REQUIRE_NUMBER(flags, flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                                flags == cudaMemAttachSingle);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *ret, int device)
{
    return require_device(device) ?: ANSWER(ret, &pool);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *ret, int device)
{
    return cudaDeviceGetDefaultMemPool(ret, device);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t of, enum cudaMemPoolAttr attribute, void *value)
{
    return require_pool(of) ?: REQUIRE_POINTER(value) ?: REQUIRE_NUMBER(attribute, attribute > 0 &&
                         attribute <= cudaMemPoolAttrReleaseThreshold);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t of, size_t keep)
{
    (void)keep;
    return require_pool(of);
}
