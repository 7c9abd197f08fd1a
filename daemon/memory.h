/* A context's memory: one sparse memfd, and the buffers that are ranges of it. Whatever can take
 * long, or wait for a lock that the client can hold, is done on a thread. */
#pragma once

#include "daemon/account.h"
#include "daemon/allocator.h"
#include "daemon/loop.h"

struct client;

struct buffer {
    uint64_t id;
    uint64_t offset, size;
    GList unannounced; /* Linked until the checker has heard of the buffer. */
};

/* The commands submitted between two frees, and the buffers freed after them. A kernel can reach a
 * buffer through a stored pointer, so a buffer outlives every command that came before its free. */
struct era {
    uint64_t commands;
    GSList *freed;
};

struct memory {
    struct loop *loop;
    struct client *client; /* NULL once closed. */
    struct account *account;
    int fd;
    uint64_t address, size;
    uint64_t used_bytes; /* The end of the furthest buffer that there has been. */

    struct allocator allocator;
    GHashTable *buffers;
    GQueue eras;
    uint64_t last_id;
    uint64_t buffer_count,
        buffer_bytes; /* With those that are being wiped, or wait for their era. */
    unsigned large_buffers;
    GSList *wide_buffers; /* Those past KILN_MAX_NARROW_BYTES, which are few. */

    struct job wiper;
    GArray *wipes, *wiping; /* Ranges to zero next, and those that the job has. */

    GQueue unannounced;
    GArray *unannounced_frees;
};

/* The address range that leaves room for any buffers within `quota`. */
uint64_t memory_address_bytes(uint64_t quota);

int memory_open(struct client *client, const Kiln__OpenContext *request, struct memory **ret,
                struct kiln_failure *failure);
void memory_close(struct memory *memory);

/* Answers `tag` once the buffer reads as zero. */
int memory_create_buffer(struct memory *memory, const Kiln__CreateBuffer *request, uint64_t tag,
                         struct kiln_failure *failure);
int memory_free_buffer(struct memory *memory, uint64_t id, struct kiln_failure *failure);

/* `role` names the buffer in the refusal, as in "the source". */
int memory_find_buffer(const struct memory *memory, uint64_t id, const char *role,
                       const struct buffer **ret, struct kiln_failure *failure);

/* The buffer of more than KILN_MAX_NARROW_BYTES that holds an address, or NULL. */
const struct buffer *memory_wide_buffer_at(const struct memory *memory, uint64_t address);

/* A command holds the era from its arrival to its end. */
struct era *memory_hold(struct memory *memory);
void memory_release(struct memory *memory, struct era *era);

/* For a new executor, which knows of no buffer. */
void memory_unannounce_all(struct memory *memory);

static inline bool memory_is_wiping(const struct memory *memory)
{
    return memory->wiping->len > 0;
}
