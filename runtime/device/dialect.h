/* The dialect: the operations, beyond LLVM's own, that both languages are compiled to.
 * The OpenCL built-ins and the CUDA headers are written in terms of these; each engine gives them
 * their code. Stored modules call them by name, so none may change or go.
 * Atomics and fences are LLVM's instructions. Math is LLVM's intrinsics, or the built-in library
 * under its OpenCL names. */
#pragma once

#ifdef __CUDA__
#define KILN_OP extern "C" __attribute__((device, nothrow))
#define KILN_SHARED_SPACE
#define KILN_TEXT_SPACE
#else
#define KILN_OP __attribute__((nothrow))
#define KILN_SHARED_SPACE __local
#define KILN_TEXT_SPACE __constant
#endif
#define KILN_QUERY KILN_OP __attribute__((const))
#define KILN_COLLECTIVE KILN_OP __attribute__((convergent))

/* `dimension` is a literal 0, 1 or 2. */
KILN_QUERY unsigned __kiln_unit_id(unsigned dimension);
KILN_QUERY unsigned __kiln_unit_rank(void); /* In its block, x first. */
KILN_QUERY unsigned __kiln_block_id(unsigned dimension);
KILN_QUERY unsigned __kiln_block_size(unsigned dimension); /* Smaller in a partial block. */
KILN_QUERY unsigned __kiln_full_block_size(unsigned dimension);
KILN_QUERY unsigned __kiln_cluster_size(unsigned dimension);   /* In blocks. */
KILN_QUERY unsigned __kiln_grid_size(unsigned dimension);      /* In blocks. */
KILN_QUERY unsigned long __kiln_global_id(unsigned dimension); /* With the offset. */
KILN_QUERY unsigned long __kiln_global_size(unsigned dimension);
KILN_QUERY unsigned long __kiln_global_offset(unsigned dimension);
KILN_QUERY unsigned __kiln_dimensions(void);
KILN_QUERY unsigned __kiln_dynamic_shared_bytes(void);

/* Shared memory for collectives: eight bytes for each unit of the largest block, and 128 more.
 * It does not count against the kernel's limit. */
KILN_QUERY KILN_SHARED_SPACE void *__kiln_collective_memory(void);

/* Likewise, 5,120 bytes for each warp of the largest block. */
KILN_QUERY KILN_SHARED_SPACE void *__kiln_warp_memory(void);

/* 1 for the context's memory, 3 for the block's shared memory, and 0 for any other. */
KILN_QUERY unsigned __kiln_space_of(const void *pointer);
/* Whether it points into one of the module's __constant__ variables. */
KILN_QUERY unsigned __kiln_is_constant(const void *pointer);
/* Whether it points into any kernel's native code, which also holds literals and read-only
 * variables. It is slow. */
KILN_OP unsigned __kiln_is_in_code(const void *pointer);
KILN_QUERY unsigned long __kiln_shared_start(void);
KILN_QUERY unsigned long __kiln_shared_bytes(void);

/* Below 256, and not that of another launch of the context that runs meanwhile. */
KILN_QUERY unsigned __kiln_launch_slot(void);

/* Barriers. A unit that has returned counts as arrived. */
KILN_COLLECTIVE void __kiln_sync_block(void);     /* Units at different calls are an error. */
KILN_COLLECTIVE void __kiln_sync_block_any(void); /* Units may be at different calls. */
KILN_COLLECTIVE void __kiln_sync_cluster(void);
KILN_COLLECTIVE void __kiln_sync_grid(void);

/* Waits until `count` units of the caller's block, cluster or grid wait with this key. `level` is
 * a literal 2, 3 or 4 for those. A unit that has returned does not count. */
KILN_COLLECTIVE void __kiln_sync_object(unsigned level, unsigned long key, unsigned count);

/* Work that is done once for the block, always in this form:
 *
 *   if (__kiln_once_begin()) { ...; __kiln_once_end(); }
 *
 * It is a block barrier at which one unit, any one, runs the body while the others still wait.
 * The body holds no barrier or warp operation. */
KILN_COLLECTIVE unsigned __kiln_once_begin(void);
KILN_COLLECTIVE void __kiln_once_end(void);

/* Each waits for the lanes in `mask` that exist and have not returned. They may be at different
 * calls of the same operation. */
KILN_COLLECTIVE void __kiln_warp_sync(unsigned mask);
/* The value of lane `source` % 32, or the caller's own if that lane takes no part. */
KILN_COLLECTIVE unsigned __kiln_warp_shuffle(unsigned mask, unsigned value, unsigned source);
KILN_COLLECTIVE unsigned __kiln_warp_ballot(unsigned mask, unsigned vote);
KILN_COLLECTIVE unsigned __kiln_warp_match(unsigned mask, unsigned long value); /* Equal lanes. */
/* The lanes that reach this call together. */
KILN_COLLECTIVE unsigned __kiln_warp_active(void);

/* A sub-group is a warp, or an aligned part of one of the size that the kernel requires. */
KILN_QUERY unsigned __kiln_required_sub_group(void); /* Zero if it requires none. */
/* An exchange within each `width` aligned lanes, between those that reach this call together. It
 * waits for any that are still on their way, even if they poll. `width` is the sub-group's size, or
 * for a reduction any lower power of two. `how` is a literal from runtime/device/sub_group.h. */
KILN_COLLECTIVE unsigned long __kiln_sub_group(unsigned width, unsigned long value, unsigned source,
                                               unsigned how);

KILN_QUERY unsigned __kiln_is_checked(void); /* Whether the checker runs the kernel. */

/* For built-ins that are vector code themselves. Each word of `a` and `b` is a pair of shorts, and
 * each of the result is the sum of their two products. */
typedef int __kiln_words __attribute__((ext_vector_type(16)));
KILN_QUERY __kiln_words __kiln_multiply_pairs(__kiln_words a, __kiln_words b);
KILN_QUERY unsigned __kiln_vector_bytes(void); /* Of the CPU's registers. */

/* If the engine keeps a warp's private words at this place side by side, word i of all its lanes
 * and then word i + 1: their size, 4 or 8, and where the caller's first one really lies. Else zero.
 */
KILN_QUERY unsigned __kiln_interleaved_bytes(const void *words);
KILN_QUERY void *__kiln_interleaved(const void *words);

/* The same place in the shared memory of the cluster's block `rank`. */
KILN_OP void *__kiln_map_shared(void *shared, unsigned rank);

/* Lets other units run. The compiler puts one into each loop that polls. */
KILN_OP void __kiln_yield(void);

/* `arguments` holds the promoted values in order, each aligned to its size; a vector is its
 * elements, unpromoted, aligned as one of them. Returns how many arguments the format took, or -1.
 * The compiler turns OpenCL's printf and CUDA's vprintf into this. */
KILN_OP int __kiln_print(KILN_TEXT_SPACE const char *format, const void *arguments);

/* Does one part of a request to the executor's native libraries, which may reach any buffer. The
 * families and their requests are in the CUDA headers' folder kiln/routines. */
KILN_OP void __kiln_routine(unsigned family, const void *request, unsigned request_bytes,
                            unsigned part);

KILN_OP unsigned long __kiln_clock(void); /* In nanoseconds. */
KILN_OP __attribute__((noreturn)) void __kiln_trap(void);
KILN_OP __attribute__((noreturn)) void __kiln_assert_failed(KILN_TEXT_SPACE const char *condition);
