#include "runtime/exec/check/buffers.h"

#include "runtime/exec/executor.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <utlist.h>

/* A change waits here, since a launch that still runs must see the buffers that it began with. */
struct change {
    struct buffer buffer; /* First, so that the tree can own it. */
    uint64_t order;
    struct change *prev, *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct change *changes_to_come;
static void *tree;

static void queue(struct buffer buffer, uint64_t order)
{
    struct change *change = malloc(sizeof *change);
    if (!change)
        die("no memory for the list of buffers");
    *change = (struct change){ buffer, order };
    DL_APPEND(changes_to_come, change);
}

void buffers_queue_changes(const Kiln__BufferChanges *changes, uint64_t order)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < changes->n_freed; i++)
        queue((struct buffer){ changes->freed[i], .freed = true }, order);
    for (size_t i = 0; i < MIN(changes->n_addresses, changes->n_sizes); i++)
        queue((struct buffer){ changes->addresses[i], changes->sizes[i] }, order);
    pthread_mutex_unlock(&lock);
}

/* Buffers that overlap are equal. An empty one still has its address. */
static int compare(const void *left, const void *right)
{
    const struct buffer *a = left, *b = right;
    return (a->begin >= b->begin + MAX(b->bytes, 1)) - (b->begin >= a->begin + MAX(a->bytes, 1));
}

static struct buffer *find(const struct buffer *range)
{
    struct buffer **found = tfind(range, &tree, compare);
    return found ? *found : NULL;
}

struct buffer *buffer_at(uintptr_t address)
{
    bool is_inside = address - (uintptr_t)executor.memory < executor.memory_bytes;
    return is_inside ? find(&(struct buffer){ address }) : NULL;
}

static void apply(struct buffer *change)
{
    struct buffer *old;
    if (change->freed) {
        if ((old = find(change)))
            old->freed = true;
        free(change);
        return;
    }
    while ((old = find(change))) {
        tdelete(old, &tree, compare);
        free(old);
    }
    if (!tsearch(change, &tree, compare))
        die("no memory for the list of buffers");
}

void buffers_catch_up(uint64_t orders)
{
    pthread_mutex_lock(&lock);
    for (struct change *change; (change = changes_to_come) && change->order <= orders;) {
        DL_DELETE(changes_to_come, change);
        apply(&change->buffer);
    }
    pthread_mutex_unlock(&lock);
}
