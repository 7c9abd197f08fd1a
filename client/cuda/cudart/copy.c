/* Copies and fills. Each is checked first, since a wrong one is no fault in CUDA. */
#include "client/cuda/cudart/memory.h"
#include "client/cuda/cudart/registry.h"
#include "client/cuda/cudart/watch.h"

#include <inttypes.h>
#include <sys/param.h>

/* Slices of rows. A zero pitch leaves no gap. */
struct side {
    const void *start;
    size_t row_pitch, slice_pitch;
};

struct copy {
    struct side to, from;
    kiln_extent extent;
    enum cudaMemcpyKind kind;
    cudaStream_t stream;
    bool async;
};

static bool is_empty(const kiln_extent *extent)
{
    return extent->row_bytes == 0 || extent->rows == 0 || extent->slices == 0;
}

/* False if the distance from the first byte to past the last overflows. */
static bool span_of(const struct side *side, const kiln_extent *extent, uint64_t *ret)
{
    uint64_t rows, slices;
    return !__builtin_mul_overflow(extent->rows - 1, side->row_pitch, &rows) &&
           !__builtin_mul_overflow(extent->slices - 1, side->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, ret) &&
           !__builtin_add_overflow(*ret, extent->row_bytes, ret);
}

/* Registered memory is the program's own, so a copy may go on into what lies beside it. */
static bool overruns_registration(const void *start, uint64_t span)
{
    size_t offset;
    const struct host_range *range = host_range_at(start, &offset);
    return range && range->type == cudaMemoryTypeHost && start == range->start + offset &&
           span > range->size - offset;
}

/* `role` is such as "a copy's source". */
static cudaError_t resolve(const struct side *side, const kiln_extent *extent, bool on_device,
                           const char *role, kiln_region *ret, enum cudaMemoryType *ret_type)
{
    uint64_t span;
    if (!side->start)
        return REFUSE(cudaErrorInvalidValue, "%s is NULL", role);
    if (!span_of(side, extent, &span) || span > UINTPTR_MAX - (uintptr_t)side->start)
        return REFUSE(cudaErrorInvalidValue, "the size of %s overflows", role);
    struct place place = memory_locate(side->start);
    if (overruns_registration(side->start, span))
        place = (struct place){ cudaMemoryTypeUnregistered, .room = span };
    *ret = (kiln_region){ place.buffer, place.buffer ? NULL : (void *)side->start, place.offset,
                          side->row_pitch, side->slice_pitch };
    *ret_type = place.type;
    return REQUIRE(place.type != cudaMemoryTypeUnregistered || !on_device,
                   "%s should be device memory, but %p is in no live allocation", role, side->start)
               ?: REQUIRE(span <= place.room,
                          "%s takes %" PRIu64 " bytes, but its allocation has only %" PRIu64
                          " from %p on",
                          role, span, place.room, side->start);
}

static bool is_on_host(enum cudaMemoryType type)
{
    return type == cudaMemoryTypeUnregistered || type == cudaMemoryTypeHost;
}

static cudaError_t submit(const struct copy *copy)
{
    if ((unsigned)copy->kind > cudaMemcpyDefault)
        return REFUSE(cudaErrorInvalidMemcpyDirection, "%d is no kind of copy", copy->kind);
    const kiln_extent *extent = &copy->extent;
    if (is_empty(extent))
        return stream_check(copy->stream);

    bool between_devices = copy->kind == cudaMemcpyDeviceToDevice;
    kiln_region to, from;
    enum cudaMemoryType to_type, from_type;
    cudaStream_t stream;
    cudaError_t error =
        resolve(&copy->to, extent, between_devices || copy->kind == cudaMemcpyHostToDevice,
                "a copy's destination", &to, &to_type)
            ?: resolve(&copy->from, extent, between_devices || copy->kind == cudaMemcpyDeviceToHost,
                       "a copy's source", &from, &from_type)
            ?: stream_prepare(copy->stream, &stream);
    if (error)
        return error;

    /* Even an asynchronous copy is done with pageable memory when it returns, and one within the
     * host is done altogether. */
    bool within_host =
        copy->kind == cudaMemcpyHostToHost || (is_on_host(to_type) && is_on_host(from_type));
    bool async = copy->async && !within_host;
    bool from_pageable = from_type == cudaMemoryTypeUnregistered;
    kiln_stream *queue = stream->queue;
    if (async && from_pageable && extent->rows * extent->slices == 1)
        return session_check(kiln_write(queue, to.buffer, to.offset, from.host, extent->row_bytes));
    if (async && !from_pageable && to_type != cudaMemoryTypeUnregistered)
        return session_check(kiln_transfer(queue, &to, &from, extent, false));
    return WATCHED_DRAIN(stream, kiln_transfer(queue, &to, &from, extent, true)) ?: watch_look();
}

static cudaError_t copy_bytes(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                              cudaStream_t stream, bool async)
{
    return submit(&(struct copy){ { to }, { from }, { size, 1, 1 }, kind, stream, async });
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    SESSION_ENTER();
    return copy_bytes(to, from, size, kind, NULL, false);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    SESSION_ENTER();
    return copy_bytes(to, from, size, kind, stream, true);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return require_device(to_device) ?: require_device(from_device)
               ?: cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    return require_device(to_device) ?: require_device(from_device)
               ?: cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

static cudaError_t copy_rows(const struct copy *copy)
{
    SESSION_ENTER();
    if (copy->extent.row_bytes > copy->to.row_pitch ||
        copy->extent.row_bytes > copy->from.row_pitch)
        return REFUSE(cudaErrorInvalidPitchValue,
                      "a copy's rows of %" PRIu64 " bytes are wider than its pitch of %zu",
                      copy->extent.row_bytes, MIN(copy->to.row_pitch, copy->from.row_pitch));
    return submit(copy);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_rows(
        &(struct copy){ { to, to_pitch }, { from, from_pitch }, { width, height, 1 }, kind });
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return copy_rows(&(struct copy){
        { to, to_pitch }, { from, from_pitch }, { width, height, 1 }, kind, stream, true });
}

static cudaError_t side_at(struct cudaPitchedPtr pitched, struct cudaPos position,
                           struct cudaExtent extent, struct side *ret)
{
    size_t slice_pitch = 0;
    bool valid = !__builtin_mul_overflow(pitched.pitch, pitched.ysize, &slice_pitch) &&
                 (extent.depth <= 1 || extent.height <= pitched.ysize);
    uintptr_t offset = position.z * slice_pitch + position.y * pitched.pitch + position.x;
    *ret = (struct side){ (void *)((uintptr_t)pitched.ptr + offset), pitched.pitch, slice_pitch };
    return REQUIRE(valid, "slices of %zu rows do not fit memory with %zu rows of %zu bytes in each",
                   extent.height, pitched.ysize, pitched.pitch);
}

static cudaError_t copy_slices(const struct cudaMemcpy3DParms *given, cudaStream_t stream,
                               bool async)
{
    if (!given || given->srcArray || given->dstArray)
        return REFUSE(cudaErrorInvalidValue, "a 3-D copy %s",
                      given ? "names an array, and Kiln has none" : "was given NULL");
    struct cudaExtent extent = given->extent;
    struct copy copy = { .extent = { extent.width, extent.height, extent.depth },
                         .kind = given->kind,
                         .stream = stream,
                         .async = async };
    return side_at(given->dstPtr, given->dstPos, extent, &copy.to)
               ?: side_at(given->srcPtr, given->srcPos, extent, &copy.from)
               ?: copy_rows(&copy);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    return copy_slices(copy, NULL, false);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    return copy_slices(copy, stream, true);
}

/* `wrong` is the direction that would have the variable on the host. */
static cudaError_t symbol_part(const void *symbol, size_t size, size_t offset,
                               enum cudaMemcpyKind kind, enum cudaMemcpyKind wrong, char **ret)
{
    size_t whole;
    cudaError_t error = registry_variable(symbol, ret, &whole);
    if (error)
        return error;
    if (kind == wrong || kind == cudaMemcpyHostToHost)
        return REFUSE(cudaErrorInvalidMemcpyDirection,
                      "a copy of kind %d would have its symbol on the host", kind);
    *ret += offset <= whole ? offset : 0;
    return REQUIRE(offset <= whole && size <= whole - offset,
                   "a copy of %zu bytes at offset %zu overruns a variable of %zu", size, offset,
                   whole);
}

static cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                  enum cudaMemcpyKind kind, cudaStream_t stream, bool async)
{
    SESSION_ENTER();
    char *to;
    return symbol_part(symbol, size, offset, kind, cudaMemcpyDeviceToHost, &to)
               ?: copy_bytes(to, from, size, kind, stream, async);
}

static cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream, bool async)
{
    SESSION_ENTER();
    char *from;
    return symbol_part(symbol, size, offset, kind, cudaMemcpyHostToDevice, &from)
               ?: copy_bytes(to, from, size, kind, stream, async);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return copy_to_symbol(symbol, from, size, offset, kind, NULL, false);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_to_symbol(symbol, from, size, offset, kind, stream, true);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return copy_from_symbol(to, symbol, size, offset, kind, NULL, false);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_from_symbol(to, symbol, size, offset, kind, stream, true);
}

static cudaError_t fill(struct side to, int byte, kiln_extent extent, cudaStream_t stream,
                        bool async)
{
    SESSION_ENTER();
    if (is_empty(&extent))
        return stream_check(stream);
    kiln_region region;
    enum cudaMemoryType type;
    cudaError_t error =
        resolve(&to, &extent, true, "a memset's destination", &region, &type)
            ?: REQUIRE(region.buffer, "a memset can reach the registered memory at %p only after cudaHostGetDevicePointer()", to.start)
            ?: REQUIRE(to.row_pitch >= extent.row_bytes, "a memset's rows of %" PRIu64 " bytes are wider than its pitch of %zu", extent.row_bytes, to.row_pitch)
            ?: stream_prepare(stream, &stream)
            ?: session_check(kiln_fill(stream->queue, &region, &extent, &(char){ byte }, 1));
    return error || async || type == cudaMemoryTypeDevice ? error : stream_synchronize(stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t size)
{
    return cudaMemset2D(to, size, byte, size, 1);
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream)
{
    return cudaMemset2DAsync(to, size, byte, size, 1, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
    return fill((struct side){ to, pitch }, byte, (kiln_extent){ width, height, 1 }, NULL, false);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream)
{
    return fill((struct side){ to, pitch }, byte, (kiln_extent){ width, height, 1 }, stream, true);
}

static cudaError_t fill_slices(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                               cudaStream_t stream, bool async)
{
    struct side side;
    return side_at(to, (struct cudaPos){ 0 }, extent, &side)
               ?: fill(side, byte, (kiln_extent){ extent.width, extent.height, extent.depth },
                       stream, async);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent)
{
    return fill_slices(to, byte, extent, NULL, false);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return fill_slices(to, byte, extent, stream, true);
}
