/* Hands out ranges of a context's memory: best fit, in logarithmic time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct span {
    uint64_t offset, size;
};

struct allocator {
    GTree *by_offset, *by_size; /* The same holes. */
};

void allocator_init(struct allocator *allocator, uint64_t size);
void allocator_done(struct allocator *allocator);

/* Finds `size` bytes that start `phase` bytes after a multiple of `alignment`, a power of two. */
bool allocator_take(struct allocator *allocator, uint64_t size, uint64_t alignment, uint64_t phase,
                    uint64_t *ret_offset);
void allocator_give(struct allocator *allocator, struct span span);
