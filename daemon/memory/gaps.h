/* The unused addresses after each buffer. A grid that is rounded up to whole blocks, in a kernel
 * with no bounds check, runs into them and not into another buffer. They take no memory. */
#pragma once

#include <stdint.h>

struct gaps {
    uint64_t usual; /* Every buffer gets this much. */
    uint64_t spare; /* What is left for those that want more. */
    uint64_t wide;  /* How much of that may go to the widest gaps. */
};

/* The address range that leaves room for any buffers within `quota`, with their gaps, as far as
 * the limit on the size of a file allows. */
uint64_t gaps_address_bytes(uint64_t quota);

/* A client whose address space is capped has fewer `address_bytes`, and so narrower gaps. */
struct gaps gaps_plan(uint64_t address_bytes, uint64_t quota);

/* The gap for a buffer of `size` bytes, which gaps_give() must get back. */
uint64_t gaps_take(struct gaps *gaps, uint64_t size);
void gaps_give(struct gaps *gaps, uint64_t size, uint64_t gap);
