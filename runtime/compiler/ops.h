/* The dialect's operations as the compiler sees them: calls of the declarations in
 * runtime/device/dialect.h, and a few of its own. Stored modules also hold MEMORY_*, SHARED_START,
 * SHARED_BYTES and TRAP, so their names and types in ops.c are as fixed as the dialect's. */
#pragma once

#include "proto/device_limits.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

enum kiln_op {
    KILN_OP_NONE,

    KILN_OP_UNIT_ID,
    KILN_OP_UNIT_RANK,
    KILN_OP_BLOCK_ID,
    KILN_OP_BLOCK_SIZE,
    KILN_OP_FULL_BLOCK_SIZE,
    KILN_OP_CLUSTER_SIZE,
    KILN_OP_GRID_SIZE,
    KILN_OP_GLOBAL_ID,
    KILN_OP_GLOBAL_SIZE,
    KILN_OP_GLOBAL_OFFSET,
    KILN_OP_DIMENSIONS,
    KILN_OP_DYNAMIC_SHARED_BYTES,
    KILN_OP_MEMORY_START, /* i64 (): these four bound the context's and the block's memory. */
    KILN_OP_MEMORY_BYTES,
    KILN_OP_SHARED_START,
    KILN_OP_SHARED_BYTES,
    KILN_OP_GLOBALS, /* ptr (): the module's global variables. */
    KILN_OP_SHARED,  /* ptr (): the block's shared memory, in a function that is not inlined. */
    KILN_OP_PRINT,
    KILN_OP_CLOCK,
    KILN_OP_ONCE_END,

    /* In a prepared kernel these have one more operand, the last: their site, an i32. */
    KILN_OP_SYNC_BLOCK,
    KILN_OP_SYNC_BLOCK_ANY,
    KILN_OP_SYNC_CLUSTER,
    KILN_OP_SYNC_GRID,
    KILN_OP_SYNC_OBJECT,
    KILN_OP_ONCE_BEGIN,
    KILN_OP_WARP_SYNC,
    KILN_OP_WARP_SHUFFLE,
    KILN_OP_WARP_BALLOT,
    KILN_OP_WARP_MATCH,
    KILN_OP_WARP_ACTIVE,
    KILN_OP_MAP_SHARED,
    KILN_OP_YIELD,
    KILN_OP_TRAP,     /* void (i32 kind, ptr text, i32 site): the service's own form. */
    KILN_OP_DIVERGED, /* void (i32 other_site, i32 site) */

    KILN_OP_COUNT,
};

/* KILN_OP_NONE for any value that is not a call of an operation. */
enum kiln_op kiln_op_of(LLVMValueRef value);

/* The same for a declaration. */
enum kiln_op kiln_op_declared_by(LLVMValueRef function);

/* Whether a function is used, has no body, and is neither an operation nor one of LLVM's. */
bool kiln_lacks_code(LLVMValueRef function);

/* Calls `op` in its prepared form at the builder's position. */
LLVMValueRef kiln_build_op(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands);

/* Whether the prepared form of `op` ends with a site. */
bool kiln_op_has_site(enum kiln_op op);

/* The declaration of the prepared form of `op`. */
LLVMValueRef kiln_declare_op(LLVMModuleRef module, enum kiln_op op);

/* Calls `op` as runtime/device/dialect.h declares it, for passes that come before the sites. */
LLVMValueRef kiln_build_dialect_op(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands);

/* The shared variable that stands for __kiln_collective_memory() in an executable module. */
#define KILN_COLLECTIVE_MEMORY "kiln.collective_memory"
enum { KILN_COLLECTIVE_MEMORY_BYTES = 8 * KILN_MAX_UNITS_PER_BLOCK + 128 };
