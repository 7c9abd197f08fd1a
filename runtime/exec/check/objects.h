/* What kernels point into: buffers, the module's variables, shared and private memory. */
#pragma once

#include "runtime/exec/check/state.h"

/* A buffer, a global variable, or a shared variable of all the blocks that are live. */
struct object {
    uintptr_t begin; /* For shared memory, in the first block. */
    uint64_t bytes;
    uint32_t variable; /* The first that names it, or zero. */
    enum kiln_check_space space;
    bool freed;

    /* What the launch's instructions can do to it. */
    bool written, atomic;
    uint32_t granule;

    uint64_t cell_count;     /* For each block. */
    struct kiln_cell *cells; /* NULL if it is not written, and so cannot have a race. */
    uint64_t *atomics;       /* For each cell: the first atomic write that nothing has ordered. */
    uint8_t *bits;           /* Shared memory: valid where a write's record says so. */
    uint64_t *origins;       /* Likewise, for each cell. */
};

/* Where an access goes. With neither an object nor a private variable, it is not followed. */
struct place {
    uint8_t *address;
    uint32_t variable;
    int64_t offset;    /* From where the variable points. */
    uint64_t position; /* From the start of the object, or of its part for the block. */
    uint64_t size;
    struct object *object;
    uint64_t cell; /* The first. */
    struct kiln_private *private;
};

/* Finds the objects of the variables, and fills in their views. */
void objects_begin(void);

/* Makes the views of shared variables those of this block of the team. */
void objects_view_block(uint32_t block);

/* False after a finding, if the access must not happen. */
bool locate(uint32_t access, void *base, void *address, uint64_t bytes, struct place *ret);
