/* The layout of a block's static shared memory. */
#pragma once

#include "runtime/compiler/llvm.h"

struct kiln_shared_layout {
    uint64_t bytes;          /* Dynamic shared memory starts here. */
    uint64_t reserved_bytes; /* The part that the kernel did not declare. */
};

/* Places the shared ones among `variables`, with `gap` bytes after each. If `offsets` is not NULL,
 * it maps each to its offset afterwards. */
struct kiln_shared_layout kiln_lay_out_shared(LLVMModuleRef module, const GPtrArray *variables,
                                              uint64_t gap, GHashTable *offsets);
