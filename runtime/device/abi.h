/* The kernel ABI: what the executor and a variant's native code know of each other.
 * Everything is passed by pointer and nothing is thread-local, so any number of blocks can be live
 * on one worker and be suspended at a barrier. */
#pragma once

#include <stdint.h>

#define KILN_ABI_VERSION 1
#define KILN_ENTRY_SYMBOL "kiln_entry"
#define KILN_ABI_ALIGNMENT 128 /* Of the arguments, shared memory and scratch. */
/* So much before and after shared memory and scratch may be read, and written back unchanged. */
#define KILN_ABI_MARGIN_BYTES 512
#define KILN_ABI_SLOTS 256
#define KILN_SEVERAL_BLOCKS UINT32_MAX

struct kiln_unit;

/* A variant's only export.
 * fibers: runs `unit`; `count` is 1.
 * simd: runs all units of `count` blocks of one size that follow each other in x, starting with
 * unit->block, and keeps that block's id[0] current, or KILN_SEVERAL_BLOCKS. `unit` stands for the
 * whole block: its id is set before a call of trap. `count` is 1 if the kernel has a cluster or
 * grid barrier. */
typedef void kiln_entry_function(struct kiln_unit *unit, uint32_t count);

enum kiln_sync {
    KILN_SYNC_BLOCK,     /* All units must arrive at this site. */
    KILN_SYNC_BLOCK_ANY, /* Units may arrive at different sites. */
    KILN_SYNC_CLUSTER,
    KILN_SYNC_GRID,
};

/* Stored modules hold these numbers. */
enum kiln_trap {
    KILN_TRAP_EXPLICIT,
    KILN_TRAP_ASSERTION,   /* `text` is the condition. */
    KILN_TRAP_UNREACHABLE, /* Control got where the language says that it cannot. */
};

/* The executor's side of runtime/device/dialect.h, which says what each means.
 * A `site` is an index into the variant's SourceMap. */
struct kiln_services {
    void (*sync)(struct kiln_unit *unit, uint32_t kind, uint32_t site);
    void (*sync_object)(struct kiln_unit *unit, uint32_t level, uint64_t key, uint32_t count,
                        uint32_t site);
    uint32_t (*once_begin)(struct kiln_unit *unit, uint32_t site);
    void (*once_end)(struct kiln_unit *unit);
    void (*warp_sync)(struct kiln_unit *unit, uint32_t mask, uint32_t site);
    uint32_t (*warp_shuffle)(struct kiln_unit *unit, uint32_t mask, uint32_t value, uint32_t source,
                             uint32_t site);
    uint32_t (*warp_ballot)(struct kiln_unit *unit, uint32_t mask, uint32_t vote, uint32_t site);
    uint32_t (*warp_match)(struct kiln_unit *unit, uint32_t mask, uint64_t value, uint32_t site);
    uint32_t (*warp_active)(struct kiln_unit *unit, uint32_t site);
    void *(*map_shared)(struct kiln_unit *unit, void *shared, uint32_t rank, uint32_t site);
    void (*yield)(struct kiln_unit *unit, uint32_t site);
    int32_t (*print)(struct kiln_unit *unit, const char *format, const void *arguments);
    uint64_t (*clock)(struct kiln_unit *unit);
    /* These two do not return. simd calls the second where fibers finds the fault by itself. */
    void (*trap)(struct kiln_unit *unit, uint32_t kind, const char *text, uint32_t site);
    void (*diverged)(struct kiln_unit *unit, uint32_t site, uint32_t other_site);
    uint64_t (*sub_group)(struct kiln_unit *unit, uint32_t width, uint64_t value, uint32_t source,
                          uint32_t how, uint32_t site);
    void (*routine)(struct kiln_unit *unit, uint32_t family, const void *request,
                    uint32_t request_bytes, uint32_t part);
    uint32_t (*is_in_code)(struct kiln_unit *unit, const void *address);
};

/* One for a launch; constant while it runs. */
struct kiln_grid {
    const struct kiln_services *services;
    const void *arguments;
    void *globals;
    uint64_t global_size[3], global_offset[3];
    uint32_t blocks[3], block_size[3], cluster_size[3];
    uint32_t dimensions;
    uint32_t dynamic_shared_bytes;
    void *memory; /* The context's. */
    uint64_t memory_bytes;
    /* All of a block's. Those of a cluster's blocks follow each other, each aligned. */
    uint64_t shared_bytes;
    uint32_t slot; /* Below KILN_ABI_SLOTS. A context's launches that run at once differ in it. */
};

struct kiln_block {
    const struct kiln_grid *grid;
    void *shared;
    void *scratch; /* Manifest.scratch_bytes of any content. */
    uint32_t id[3];
    uint32_t size[3]; /* Less than the grid's block_size in a partial block. */
    /* Signs of work since a unit last yielded, which simd counts itself: the block barriers that
     * were passed, and the units that got past a poll. */
    uint32_t calm_barriers, freed_units;
};

struct kiln_unit {
    struct kiln_block *block;
    uint32_t id[3];
    uint32_t rank; /* id[0] + size[0] * (id[1] + size[1] * id[2]); its warp is rank / 32. */
};
