#include "client/cuda/core/memory.h"

#include "client/cuda/core/texture_table.h"

#include "client/cuda/core/graph.h"

#include <inttypes.h>
#include <sys/param.h>

enum { PITCH_ALIGNMENT = 512 };

struct allocation {
    kiln_buffer *buffer;
    enum cudaMemoryType type;
    unsigned flags;
    CUcontext owner;    /* NULL in a pool or a graph, which outlive contexts. */
    cudaMemPool_t pool; /* Or NULL. */
    bool is_of_graph;
    bool is_live; /* The program has yet to free it. */
    unsigned nodes;
    unsigned long long made_in; /* The id of its graph, whose address a later one may have. */
    cudaGraphNode_t last_use;   /* During a search for one to use again. */
    unsigned long long id;
    UT_hash_handle hh;
};

static struct allocation *allocations;
static uint64_t allocated_bytes;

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

struct pointer_facts memory_describe(const void *pointer)
{
    struct place place = memory_locate(pointer);
    if (place.type == cudaMemoryTypeUnregistered)
        return (struct pointer_facts){ { place.type, cudaInvalidDeviceId, NULL, (void *)pointer } };
    size_t offset = place.offset, into_range;
    struct pointer_facts facts = {
        { place.type, 0, place.buffer ? (void *)kernel_address(pointer) : NULL,
          place.type == cudaMemoryTypeDevice ? NULL : (void *)pointer },
        &primary_context,
    };
    const struct allocation *allocation = allocation_of(place.buffer);
    const struct host_range *range = host_range_at(pointer, &into_range);
    if (allocation) {
        facts.context = allocation->owner;
        facts.pool = allocation->pool;
        facts.id = allocation->id;
    } else if (range) {
        offset = into_range;
        facts.attributes.hostPointer = range->start + offset;
        facts.context = range->owner ?: &primary_context;
    }
    facts.start = (const char *)pointer - offset;
    facts.size = offset + place.room;
    return facts;
}

static struct usage *usage_of(const struct allocation *allocation)
{
    return allocation->is_of_graph ? &graph_usage
           : allocation->pool      ? &allocation->pool->usage
                                   : NULL;
}

static cudaError_t add(size_t size, struct allocation given, struct allocation **ret)
{
    static unsigned long long last_id;
    cudaError_t error = given.type == cudaMemoryTypeDevice ? cudaSuccess : require_shared_memory();
    if (error)
        return error;
    /* It may wait for memory that was freed in stream order. */
    kiln_code code = SESSION_UNLOCKED(kiln_buffer_create(session_context, size, &given.buffer));
    if (code)
        return SESSION_REFUSE(code, cudaErrorMemoryAllocation, "cannot allocate %zu bytes", size);
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation) {
        *allocation = given;
        HASH_ADD_PTR(allocations, buffer, allocation);
    }
    if (!allocation || !allocation->hh.tbl) {
        kiln_buffer_free(given.buffer);
        free(allocation);
        return refuse_for_lack_of_memory();
    }
    if (given.type != cudaMemoryTypeDevice)
        kiln_buffer_expect_use(given.buffer);
    if (given.pool)
        handle_retain(given.pool);
    if (usage_of(allocation))
        usage_add(usage_of(allocation), size);
    allocation->id = ++last_id;
    allocated_bytes += size;
    *ret = allocation;
    return cudaSuccess;
}

static void *address_of(const struct allocation *allocation)
{
    return (void *)kiln_buffer_address(allocation->buffer);
}

static cudaError_t add_live(size_t size, struct allocation given, void **ret)
{
    struct allocation *allocation;
    given.is_live = true;
    return size ? add(size, given, &allocation) ?: ANSWER(ret, address_of(allocation))
                : cudaSuccess;
}

/* With a stream, in its order. */
static cudaError_t release_if_unused(struct allocation *allocation, cudaStream_t stream)
{
    if (allocation->is_live || allocation->nodes)
        return cudaSuccess;
    kiln_buffer *buffer = allocation->buffer;
    HASH_DEL(allocations, allocation);
    allocated_bytes -= kiln_buffer_size(buffer);
    if (usage_of(allocation))
        usage_of(allocation)->bytes -= kiln_buffer_size(buffer);
    handle_release(allocation->pool);
    free(allocation);
    kiln_code code = stream ? kiln_buffer_free_after(stream->queue, buffer)
                            : (kiln_buffer_free(buffer), KILN_OK);
    textures_revoke_freed();
    return session_check(code);
}

static cudaError_t release(struct allocation *allocation, cudaStream_t stream)
{
    allocation->is_live = false;
    return release_if_unused(allocation, stream);
}

static cudaError_t check_flags(enum cudaMemoryType type, unsigned flags)
{
    return REQUIRE_NUMBER(flags, type == cudaMemoryTypeManaged
                                     ? flags == cudaMemAttachGlobal || flags == cudaMemAttachHost
                                     : flags < 2 * cudaHostAllocWriteCombined);
}

cudaError_t memory_allocate(size_t size, enum cudaMemoryType type, unsigned flags, void **ret)
{
    CUcontext context;
    return ANSWER(ret, NULL)
               ?: check_flags(type, flags)
               ?: context_current(&context)
               ?: capture_forbid_call()
               ?: add_live(size, (struct allocation){ .type = type, flags, context }, ret);
}

cudaError_t memory_allocate_rows(size_t width, size_t height, void **ret, size_t *ret_pitch)
{
    size_t row = roundup(width, PITCH_ALIGNMENT), size;
    if (row < width || __builtin_mul_overflow(row, height, &size))
        return REFUSE(cudaErrorMemoryAllocation,
                      "cannot allocate %zu rows of %zu bytes: the size overflows", height, width);
    return ANSWER(ret_pitch, row) ?: memory_allocate(size, cudaMemoryTypeDevice, 0, ret);
}

static struct allocation *starting_at(const void *pointer)
{
    struct place place = memory_locate(pointer);
    return place.offset == 0 ? allocation_of(place.buffer) : NULL;
}

static cudaError_t free_pointer(void *pointer, bool on_host, cudaStream_t stream)
{
    struct allocation *allocation = starting_at(pointer);
    if (!allocation || !allocation->is_live)
        return REFUSE(cudaErrorInvalidValue, "%p was not freed: no live allocation starts there",
                      pointer);
    if ((allocation->type == cudaMemoryTypeHost && !allocation->pool) != on_host)
        return REFUSE(cudaErrorInvalidValue, "%p was not freed: that memory needs %s", pointer,
                      on_host ? "cudaFree() or cuMemFree()" : "cudaFreeHost() or cuMemFreeHost()");
    return release(allocation, stream);
}

cudaError_t memory_free(void *pointer, bool on_host)
{
    if (!pointer)
        return cudaSuccess;
    return capture_forbid_call()
               ?: streams_synchronize(NULL)
               ?: free_pointer(pointer, on_host, NULL);
}

void memory_free_all(CUcontext owner)
{
    host_ranges_unregister(owner);
    struct allocation *allocation, *next;
    HASH_ITER (hh, allocations, allocation, next)
        if (allocation->owner == owner)
            release(allocation, NULL);
}

static struct allocation *allocation_in(const struct command *command)
{
    return ((const struct memory_command *)command)->allocation;
}

bool allocation_is_live(const struct command *allocation)
{
    return allocation_in(allocation)->is_live;
}

static cudaError_t submit_node(const struct command *command, cudaStream_t stream)
{
    (void)stream;
    allocation_in(command)->is_live = command->kind->type == cudaGraphNodeTypeMemAlloc;
    return cudaSuccess;
}

static cudaError_t retain_node(struct command *copy)
{
    allocation_in(copy)->nodes++;
    return cudaSuccess;
}

static void release_node(struct command *copy)
{
    allocation_in(copy)->nodes--;
    release_if_unused(allocation_in(copy), NULL);
}

static bool is_of_memory(cudaGraphNode_t node)
{
    enum cudaGraphNodeType type = node->command->kind->type;
    return type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree;
}

/* The smallest that is freed by a marked node, and not allocated again. */
static struct allocation *find_freed(cudaGraph_t graph, size_t size)
{
    FOR_EACH_NODE (node, &graph->nodes)
        if (is_of_memory(node))
            allocation_in(node->command)->last_use = node;
    struct allocation *best = NULL;
    FOR_EACH_NODE (node, &graph->nodes) {
        if (!node->mark || node->command->kind->type != cudaGraphNodeTypeMemFree)
            continue;
        struct allocation *freed = allocation_in(node->command);
        uint64_t room = kiln_buffer_size(freed->buffer);
        if (freed->last_use == node && freed->made_in == graph->id && room >= size &&
            (!best || room < kiln_buffer_size(best->buffer)))
            best = freed;
    }
    return best;
}

cudaError_t allocation_make(size_t size, cudaGraph_t graph, const struct nodes *after,
                            struct memory_command *ret)
{
    static const struct command_kind kind = { cudaGraphNodeTypeMemAlloc, submit_node, retain_node,
                                              release_node };
    cudaError_t error =
        graph_check_nodes(graph, after->items, after->count) ?: graph_mark_ancestors(graph, after);
    if (error)
        return error;
    struct allocation *allocation = find_freed(graph, size);
    if (!allocation &&
        (error = add(size,
                     (struct allocation){
                         .type = cudaMemoryTypeDevice, .is_of_graph = true, .made_in = graph->id },
                     &allocation)))
        return error;
    allocation->nodes++;
    *ret =
        (struct memory_command){ { &kind, sizeof *ret }, allocation, address_of(allocation), size };
    return cudaSuccess;
}

cudaError_t free_make(void *pointer, struct memory_command *ret)
{
    static const struct command_kind kind = { cudaGraphNodeTypeMemFree, submit_node, retain_node,
                                              release_node };
    *ret = (struct memory_command){ { &kind, sizeof *ret }, starting_at(pointer), pointer };
    return REQUIRE(ret->allocation && ret->allocation->is_of_graph,
                   "a graph cannot free %p: no graph allocated it", pointer);
}

static cudaError_t capture_allocation(size_t size, cudaStream_t stream, void **ret)
{
    struct memory_command command;
    cudaError_t error = allocation_make(size, stream->capture->graph, &stream->frontier, &command);
    if (error)
        return error;
    if (!(error = command_issue(&command.command, stream)))
        *ret = command.pointer;
    release_node(&command.command);
    return error;
}

cudaError_t memory_allocate_async(size_t size, cudaMemPool_t pool, cudaStream_t handle, void **ret)
{
    cudaStream_t stream;
    cudaError_t error = ANSWER(ret, NULL) ?: pool_check(pool) ?: stream_find(handle, &stream);
    if (error || size == 0)
        return error;
    if (stream->capture)
        return capture_allocation(size, stream, ret);
    size_t limit = pool->properties.maxSize;
    if (limit && size > limit - MIN(limit, pool->usage.bytes))
        return REFUSE(cudaErrorMemoryAllocation,
                      "cannot allocate %zu bytes: their pool has %" PRIu64
                      " in use, and a limit of %zu",
                      size, pool->usage.bytes, limit);
    handle_retain(pool);
    error =
        add_live(size, (struct allocation){ .type = pool_memory_type(pool), .pool = pool }, ret);
    handle_release(pool);
    return error;
}

cudaError_t memory_free_async(void *pointer, cudaStream_t handle)
{
    cudaStream_t stream;
    cudaError_t error = stream_find(handle, &stream);
    if (error || !pointer)
        return error;
    struct memory_command command;
    if (stream->capture)
        return free_make(pointer, &command) ?: capture_add(stream, &command.command);
    if (textures_lie_in(memory_locate(pointer).buffer))
        error = stream_synchronize(handle);
    return error ?: stream_prepare(stream) ?: free_pointer(pointer, false, stream);
}

cudaError_t memory_sizes(size_t *ret_available, size_t *ret_total)
{
    uint64_t quota = kiln_context_device(session_context)->memory_bytes;
    return OFFER(ret_available, quota - allocated_bytes) ?: OFFER(ret_total, quota);
}

/* Programs ask this to learn whether memory is pinned, so nothing is printed. */
cudaError_t memory_host_flags(const void *pointer, unsigned *ret)
{
    struct place place = memory_locate(pointer);
    return place.type == cudaMemoryTypeHost ? ANSWER(ret, place.flags) : cudaErrorInvalidValue;
}
