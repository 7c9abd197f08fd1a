/* The dialect's operations as the compiler sees them: calls of the declarations in
 * runtime/device/dialect.h, and a few of its own. Stored modules also hold MEMORY_*, SHARED_START,
 * SHARED_BYTES and TRAP, so their names and types are as fixed as the dialect's. */
#pragma once

#include "proto/device_limits.h"
#include "proto/kiln.pb-c.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

/* X(NAME, name, type, effect, kind, level, code)
 *
 *   name    Follows __kiln_.
 *   type    The result and then the operands: void, i32, i64 (long), ptr or sixteen i32 (wide).
 *           With @, the prepared form has one more, its site, an i32.
 *   effect  For the optimiser. PURE; ACTS on memory or the executor's state; WAITS for other
 *           units; ENDS the launch.
 *   kind    One of enum kiln_op_kind.
 *   level   The widest group of units that it waits for, or reaches into.
 *   code    The field of the ABI's unit, block or grid that it reads, or the service it calls. */
#define KILN_OPS(X)                                                                                \
    X(UNIT_ID, "unit_id", "ii", PURE, POSITION, NONE, UNIT(id))                                    \
    X(UNIT_RANK, "unit_rank", "i", PURE, POSITION, NONE, UNIT(rank))                               \
    X(BLOCK_ID, "block_id", "ii", PURE, POSITION, NONE, BLOCK(id))                                 \
    X(BLOCK_SIZE, "block_size", "ii", PURE, POSITION, NONE, BLOCK(size))                           \
    X(FULL_BLOCK_SIZE, "full_block_size", "ii", PURE, POSITION, NONE, GRID(block_size))            \
    X(CLUSTER_SIZE, "cluster_size", "ii", PURE, POSITION, NONE, GRID(cluster_size))                \
    X(GRID_SIZE, "grid_size", "ii", PURE, POSITION, NONE, GRID(blocks))                            \
    X(GLOBAL_ID, "global_id", "li", PURE, QUERY, NONE, COMPUTED)                                   \
    X(GLOBAL_SIZE, "global_size", "li", PURE, QUERY, NONE, GRID(global_size))                      \
    X(GLOBAL_OFFSET, "global_offset", "li", PURE, QUERY, NONE, GRID(global_offset))                \
    X(DIMENSIONS, "dimensions", "i", PURE, QUERY, NONE, GRID(dimensions))                          \
    X(DYNAMIC_SHARED_BYTES, "dynamic_shared_bytes", "i", PURE, QUERY, NONE,                        \
      GRID(dynamic_shared_bytes))                                                                  \
    X(LAUNCH_SLOT, "launch_slot", "i", PURE, QUERY, NONE, GRID(slot))                              \
    /* These six bound the context's memory, the block's, and the code. */                         \
    X(MEMORY_START, "memory_start", "l", PURE, QUERY, NONE, GRID(memory))                          \
    X(MEMORY_BYTES, "memory_bytes", "l", PURE, QUERY, NONE, GRID(memory_bytes))                    \
    X(SHARED_START, "shared_start", "l", PURE, QUERY, NONE, BLOCK(shared))                         \
    X(SHARED_BYTES, "shared_bytes", "l", PURE, QUERY, NONE, GRID(shared_bytes))                    \
    /* The module's variables, and shared memory for a function that is not inlined. */            \
    X(GLOBALS, "globals", "p", PURE, QUERY, NONE, GRID(globals))                                   \
    X(SHARED, "shared", "p", PURE, CALL, NONE, BLOCK(shared))                                      \
    X(PRINT, "print", "ipp", ACTS, CALL, NONE, SERVICE(print))                                     \
    X(ROUTINE, "routine", "vipii", ACTS, CALL, NONE, SERVICE(routine))                             \
    X(CLOCK, "clock", "l", ACTS, CALL, NONE, SERVICE(clock))                                       \
    X(IS_IN_CODE, "is_in_code", "ip", ACTS, CALL, NONE, SERVICE(is_in_code))                       \
    X(SYNC_BLOCK, "sync_block", "v@", WAITS, BARRIER, BLOCK, SYNC(BLOCK))                          \
    X(SYNC_BLOCK_ANY, "sync_block_any", "v@", WAITS, BARRIER, BLOCK, SYNC(BLOCK_ANY))              \
    X(SYNC_CLUSTER, "sync_cluster", "v@", WAITS, BARRIER, CLUSTER, SYNC(CLUSTER))                  \
    X(SYNC_GRID, "sync_grid", "v@", WAITS, BARRIER, GRID, SYNC(GRID))                              \
    /* Its first operand may name a lower level. */                                                \
    X(SYNC_OBJECT, "sync_object", "vili@", WAITS, OBJECT, GRID, SERVICE(sync_object))              \
    X(ONCE_BEGIN, "once_begin", "i@", WAITS, CALL, BLOCK, SERVICE(once_begin))                     \
    X(ONCE_END, "once_end", "v", WAITS, CALL, NONE, SERVICE(once_end))                             \
    X(WARP_SYNC, "warp_sync", "vi@", WAITS, WARP, WARP, SERVICE(warp_sync))                        \
    X(WARP_SHUFFLE, "warp_shuffle", "iiii@", WAITS, WARP, WARP, SERVICE(warp_shuffle))             \
    X(WARP_BALLOT, "warp_ballot", "iii@", WAITS, WARP, WARP, SERVICE(warp_ballot))                 \
    X(WARP_MATCH, "warp_match", "iil@", WAITS, WARP, WARP, SERVICE(warp_match))                    \
    X(WARP_ACTIVE, "warp_active", "i@", WAITS, WARP, WARP, SERVICE(warp_active))                   \
    X(SUB_GROUP, "sub_group", "lilii@", WAITS, WARP, WARP, SERVICE(sub_group))                     \
    /* variant/sub_groups.c makes constants of these two. */                                       \
    X(REQUIRED_SUB_GROUP, "required_sub_group", "i", PURE, QUERY, NONE, COMPUTED)                  \
    X(IS_CHECKED, "is_checked", "i", PURE, QUERY, NONE, COMPUTED)                                  \
    /* variant/vector_ops.c replaces these two. */                                                 \
    X(MULTIPLY_PAIRS, "multiply_pairs", "www", PURE, CALL, NONE, COMPUTED)                         \
    X(VECTOR_BYTES, "vector_bytes", "i", PURE, QUERY, NONE, COMPUTED)                              \
    /* Zero, unless simd/privates.c has answered. */                                               \
    X(INTERLEAVED_BYTES, "interleaved_bytes", "ip", PURE, CALL, NONE, COMPUTED)                    \
    X(INTERLEAVED, "interleaved", "pp", PURE, CALL, NONE, COMPUTED)                                \
    X(MAP_SHARED, "map_shared", "ppi@", ACTS, CALL, CLUSTER, SERVICE(map_shared))                  \
    X(YIELD, "yield", "v@", WAITS, CALL, NONE, SERVICE(yield))                                     \
    /* The first takes a kind and a text, and the second the site where other units are. */        \
    X(TRAP, "stop", "vip@", ENDS, CALL, NONE, SERVICE(trap))                                       \
    X(DIVERGED, "diverged", "vi@", ENDS, CALL, NONE, SERVICE(diverged))

enum kiln_op {
    KILN_OP_NONE,
#define X(NAME, ...) KILN_OP_##NAME,
    KILN_OPS(X)
#undef X
};

enum { KILN_MAX_OP_OPERANDS = 5 }; /* With the site. */

enum kiln_op_kind {
    KILN_KIND_CALL,     /* None of the others. Under simd, units take turns at it. */
    KILN_KIND_QUERY,    /* Unless simd/ids.c replaces it, the whole block gets one answer. */
    KILN_KIND_POSITION, /* A query whose answer depends on how the grid is cut into blocks. */
    KILN_KIND_BARRIER,  /* All units of its level meet there, so it ends a phase. */
    KILN_KIND_WARP,     /* simd/emit/warp.c has its vector form. */
    KILN_KIND_OBJECT,   /* Any units may wait there for any others, which needs fibers. */
};

/* KILN_OP_NONE for any value that is not a call of an operation. */
enum kiln_op kiln_op_of(LLVMValueRef value);

/* KILN_KIND_CALL for any value that is not a call of an operation. */
enum kiln_op_kind kiln_kind_of(LLVMValueRef value);

/* The widest group of units that `instruction` waits for, or reaches into. */
Kiln__Level kiln_level_of(LLVMValueRef instruction);

static inline bool kiln_is_block_barrier(LLVMValueRef value)
{
    return kiln_kind_of(value) == KILN_KIND_BARRIER &&
           kiln_level_of(value) == KILN__LEVEL__LEVEL_BLOCK;
}

/* KILN_OP_NONE for a function that is no operation. */
enum kiln_op kiln_op_declared_by(LLVMValueRef function);

/* Whether a function is used, has no body, and is neither an operation nor one of LLVM's. */
bool kiln_lacks_code(LLVMValueRef function);

/* Calls `op` in its prepared form at the builder's position. */
LLVMValueRef kiln_build_op(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands);

/* Whether the prepared form of `op` ends with a site. */
bool kiln_op_has_site(enum kiln_op op);

/* Calls `op` as runtime/device/dialect.h declares it, for passes that come before the sites. */
LLVMValueRef kiln_build_dialect_op(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands);

/* Likewise, an exchange between `width` lanes that only brings them together. */
void kiln_build_meeting(LLVMBuilderRef builder, unsigned width);

/* The shared variables that stand for __kiln_collective_memory() and __kiln_warp_memory() in an
 * executable module. */
#define KILN_COLLECTIVE_MEMORY "kiln.collective_memory"
#define KILN_WARP_MEMORY "kiln.warp_memory"
enum {
    KILN_COLLECTIVE_MEMORY_BYTES = 8 * KILN_MAX_UNITS_PER_BLOCK + 128,
    KILN_WARP_MEMORY_BYTES = 5120 * (KILN_MAX_UNITS_PER_BLOCK / KILN_WARP_UNITS),
};
bool kiln_is_reserved_memory(LLVMValueRef variable);
