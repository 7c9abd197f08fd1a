/* A program takes a mapped buffer for ordinary memory, of which fork() gives a child a copy. Linux
 * copies no shared memory on write, so the library does what it can:
 *
 * - The smallest buffers are copied before the fork, as far as a budget goes. The child keeps them
 *   as they were, whatever the parent does next.
 * - The others are mapped privately. That costs no time or memory, but a page that the child has
 *   not written still follows the parent's.
 *
 * Either way, nothing that a child does reaches the parent. */
#include "client/lib/fork.h"

#include "client/lib/buffer.h"

#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Each fork pays for this much in time and each child in memory, even one that reads none of it. */
#define MAX_COPIED_BYTES (64 * KILN_MIB)

enum { RANKS = 65 };

struct walk {
    void (*visit)(struct walk *walk, uint8_t *data, uint64_t size);
    kiln_context *context;
    uint8_t *cursor;
    uint64_t bytes_by_rank[RANKS];
};

static unsigned rank_of(uint64_t size)
{
    return size ? 64 - __builtin_clzll(size) : 0;
}

static void visit_node(const void *node, VISIT order, void *data)
{
    const struct kiln_allocation *allocation = *(struct kiln_allocation *const *)node;
    struct walk *walk = data;
    if (order == postorder || order == leaf)
        walk->visit(walk, (uint8_t *)allocation->address, allocation->size);
}

static void measure(struct walk *walk, uint8_t *data, uint64_t size)
{
    walk->bytes_by_rank[rank_of(size)] += size;
    walk->context->bequest.extent = data + size - walk->context->memory.base;
}

static void save(struct walk *walk, uint8_t *data, uint64_t size)
{
    if (rank_of(size) < walk->context->bequest.copied_ranks)
        walk->cursor = mempcpy(walk->cursor, data, size);
}

static void restore(struct walk *walk, uint8_t *data, uint64_t size)
{
    if (rank_of(size) >= walk->context->bequest.copied_ranks)
        return;
    memcpy(data, walk->cursor, size);
    walk->cursor += size;
}

static void plan(kiln_context *context)
{
    struct kiln_bequest *bequest = &context->bequest;
    struct walk walk = { measure, context };
    twalk_r(context->buffers, visit_node, &walk);
    for (; bequest->copied_ranks < RANKS; bequest->copied_ranks++) {
        uint64_t bytes = walk.bytes_by_rank[bequest->copied_ranks];
        if (bytes > MAX_COPIED_BYTES - bequest->copy_bytes)
            break;
        bequest->copy_bytes += bytes;
    }
}

void kiln_fork_prepare(kiln_context *context)
{
    pthread_mutex_lock(&context->lock);
    struct kiln_bequest *bequest = &context->bequest;
    if (context->closing || !context->buffers || !context->memory.progress)
        return;
    plan(context);
    void *copy = mmap(NULL, bequest->copy_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (copy != MAP_FAILED) {
        bequest->copy = copy;
        twalk_r(context->buffers, visit_node, &(struct walk){ save, context, copy });
    }
    bequest->needs_view = bequest->extent > 0 && (!bequest->copy || bequest->copied_ranks < RANKS);
    context->memory.is_viewed |= bequest->needs_view;
}

void kiln_fork_finish_in_parent(kiln_context *context)
{
    if (context->bequest.copy)
        munmap(context->bequest.copy, context->bequest.copy_bytes);
    context->bequest = (struct kiln_bequest){ 0 };
    pthread_mutex_unlock(&context->lock);
}

static void take_bequest(kiln_context *context)
{
    const struct kiln_bequest *bequest = &context->bequest;
    const struct kiln_memory *memory = &context->memory;
    int flags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE | (bequest->needs_view ? 0 : MAP_ANONYMOUS);
    if (mmap(memory->base, bequest->extent, PROT_READ | PROT_WRITE, flags,
             bequest->needs_view ? memory->fd : -1, 0) == MAP_FAILED)
        return;
    madvise(memory->base, bequest->extent, MADV_DONTDUMP);
    if (bequest->copy)
        twalk_r(context->buffers, visit_node, &(struct walk){ restore, context, bequest->copy });
}

void kiln_fork_finish_in_child(kiln_context *context)
{
    if (context->bequest.extent > 0)
        take_bequest(context);
    if (context->memory.progress)
        close(KILN_STEAL_FD(context->memory.fd));
    kiln_fork_finish_in_parent(context);
}
