/* A launch's geometry, which the library and the daemon must work out alike. */
#pragma once

#include "proto/failure.h"

#include <stdbool.h>

/* Unused dimensions are one. If `empty`, nothing runs and no extent is set. */
struct kiln_range {
    bool empty;
    bool partial_blocks; /* A size or an offset is not a whole number of blocks. */
    bool spread;         /* That placement was asked for, or is the device's for this kernel. */
    bool wide;           /* In some dimension, blocks * block_size + offset passes 2^31 - 1. */
    uint32_t max_units_per_block; /* With this placement. Also set if `empty`. */
    uint32_t dimensions;
    uint32_t blocks[3], block_size[3], cluster_size[3];
    uint64_t global_size[3], global_offset[3];
};

/* What a kernel demands of its launches. Each list has three extents, or is NULL. */
struct kiln_range_rules {
    const uint32_t *required_block, *required_cluster;
    const uint32_t *built_block;  /* The only one that its variant takes. */
    uint32_t max_units_per_block; /* The kernel's own bound, or zero. */
    Kiln__Level widest_barrier;
    bool sees_blocks; /* Then a block that Kiln picks divides the global size. */
};

/* From a Signature or a Manifest, which name these fields alike. */
#define KILN_RANGE_RULES(kernel)                                                                   \
    ((struct kiln_range_rules){                                                                    \
        .required_block = (kernel)->n_required_block == 3 ? (kernel)->required_block : NULL,       \
        .required_cluster = (kernel)->n_required_cluster == 3 ? (kernel)->required_cluster : NULL, \
        .max_units_per_block = (kernel)->max_units_per_block,                                      \
        .widest_barrier = (kernel)->widest_barrier,                                                \
        .sees_blocks = true,                                                                       \
    })

/* What of the device decides how a launch runs. */
struct kiln_pool_facts {
    uint32_t workers;
    Kiln__Placement placement; /* For a barrier kernel whose launch asks for none. */
    uint64_t resident_bytes;
};

/* Checks the launch's extents against the limits, and picks a block where it gives none. */
int kiln_range_resolve(const Kiln__Launch *launch, const struct kiln_range_rules *rules,
                       const struct kiln_pool_facts *pool, struct kiln_range *ret,
                       struct kiln_failure *failure);

/* How many blocks of `units` can be live at once within Device.resident_bytes. */
uint64_t kiln_resident_blocks(const Kiln__Manifest *manifest, uint32_t units, uint64_t shared_bytes,
                              uint64_t resident_bytes);
