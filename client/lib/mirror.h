/* A buffer that wraps the program's memory. Kernels run in another process, so they work on the
 * buffer's own memory, which mirrors the program's. A twin records what the two held when they
 * last agreed, so that each side gets only what the other has changed. */
#pragma once

#include "client/lib/buffer.h"
#include "client/lib/watch.h"

struct kiln_mirror {
    uint8_t *host;
    _Atomic uint64_t staged; /* How many of its ranges are staged, on all streams. */

    /* What aliases.c knows of it. */
    struct kiln_allocation *owner;
    struct kiln_alias_group *group;
    struct kiln_mirror *prev, *next;
    atomic_bool has_aliases; /* Or has had. */

    pthread_mutex_t lock;          /* For the rest, and for the bytes. */
    uint8_t *twin;                 /* NULL until a kernel is to write. */
    uint64_t twin_start, twin_end; /* The part of it that is in use. */
    uint64_t writers;              /* Pushes for writing that have had no pull yet. */
    bool has_pushed;

    struct kiln_watch watch; /* The pages that it knows to be unwritten need no push. */
    uint64_t looked_bytes;   /* What pushes have gone through since it was last restarted. */
    uint64_t patience_bytes; /* How many of those pay for a restart. */
    bool pulls_much;         /* The last pull wrote too many pages for a watch to pay. */
};

/* Bytes of a wrapping buffer that a kernel reads, and perhaps writes. */
struct kiln_mirrored {
    struct kiln_allocation *allocation;
    uint64_t offset, size;
    bool writes;
};

/* As kiln_buffer_wrap(), for a buffer that counts as no other's alias. */
kiln_code kiln_mirror_create(kiln_context *context, void *host, uint64_t size, kiln_buffer **ret);
/* Accepts NULL. */
void kiln_mirror_free(struct kiln_mirror *mirror);

/* These act now. Each push for writing must be followed by a pull of the same range. */
kiln_code kiln_mirror_push(const struct kiln_mirrored *range);
kiln_code kiln_mirror_pull(const struct kiln_mirrored *range);

static inline uint8_t *kiln_mirrored_start(const struct kiln_mirrored *range)
{
    return range->allocation->mirror->host + range->offset;
}

/* Whether they are different buffers over some of the same memory. */
static inline bool kiln_mirrored_alias(const struct kiln_mirrored *a, const struct kiln_mirrored *b)
{
    return a->allocation != b->allocation &&
           kiln_mirrored_start(a) < kiln_mirrored_start(b) + b->size &&
           kiln_mirrored_start(b) < kiln_mirrored_start(a) + a->size;
}
