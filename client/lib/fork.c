/* A program takes a mapped buffer for ordinary memory, of which fork() gives a child a copy. Linux
 * copies no shared memory on write, so the library does what it can:
 *
 * - Buffers are copied before the fork as far as a budget goes: those that have been mapped first,
 *   and the smallest first. The child keeps them as they were, whatever the parent does next.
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

enum { SIZE_RANKS = 65, RANKS = 2 * SIZE_RANKS };

struct walk {
    void (*visit)(struct walk *walk, struct kiln_allocation *allocation);
    struct kiln_bequest *bequest;
    uint8_t *cursor;
    uint64_t bytes_by_rank[RANKS];
};

static unsigned rank_of(const struct kiln_allocation *allocation)
{
    return (allocation->was_mapped ? 0 : SIZE_RANKS) +
           (allocation->size ? 64 - __builtin_clzll(allocation->size) : 0);
}

/* What a wrapping buffer holds is in the program's own memory. */
static void visit_node(const void *node, VISIT order, void *data)
{
    struct kiln_allocation *allocation = *(struct kiln_allocation *const *)node;
    struct walk *walk = data;
    if ((order == postorder || order == leaf) && !allocation->mirror)
        walk->visit(walk, allocation);
}

static void measure(struct walk *walk, struct kiln_allocation *allocation)
{
    walk->bytes_by_rank[rank_of(allocation)] += allocation->size;
    walk->bequest->extent =
        allocation->address + allocation->size - (uintptr_t)allocation->context->memory.base;
}

static void choose(struct walk *walk, struct kiln_allocation *allocation)
{
    uint64_t *allowance = &walk->bytes_by_rank[rank_of(allocation)];
    if (!(allocation->is_bequeathed = allocation->size <= *allowance)) {
        walk->bequest->needs_view = true;
        return;
    }
    *allowance -= allocation->size;
    walk->bequest->copy_bytes += allocation->size;
}

static void save(struct walk *walk, struct kiln_allocation *allocation)
{
    if (allocation->is_bequeathed)
        walk->cursor = mempcpy(walk->cursor, (void *)allocation->address, allocation->size);
}

static void restore(struct walk *walk, struct kiln_allocation *allocation)
{
    if (!allocation->is_bequeathed)
        return;
    memcpy((void *)allocation->address, walk->cursor, allocation->size);
    walk->cursor += allocation->size;
}

static void plan(kiln_context *context)
{
    struct walk walk = { measure, &context->bequest };
    twalk_r(context->buffers, visit_node, &walk);
    uint64_t left = MAX_COPIED_BYTES;
    for (unsigned rank = 0; rank < RANKS; rank++) {
        walk.bytes_by_rank[rank] = MIN(walk.bytes_by_rank[rank], left);
        left -= walk.bytes_by_rank[rank];
    }
    walk.visit = choose;
    twalk_r(context->buffers, visit_node, &walk);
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
        twalk_r(context->buffers, visit_node, &(struct walk){ save, .cursor = copy });
    }
    bequest->needs_view |= bequest->extent > 0 && !bequest->copy;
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
        twalk_r(context->buffers, visit_node, &(struct walk){ restore, .cursor = bequest->copy });
}

void kiln_fork_finish_in_child(kiln_context *context)
{
    if (context->bequest.extent > 0)
        take_bequest(context);
    if (context->memory.progress)
        close(KILN_STEAL_FD(context->memory.fd));
    kiln_fork_finish_in_parent(context);
}
