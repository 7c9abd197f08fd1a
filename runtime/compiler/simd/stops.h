/* The places at which polls.c takes units out of the kernel's own control flow. */
#pragma once

#include "runtime/compiler/simd/plan.h"

struct stop {
    LLVMValueRef cause;      /* A barrier, a yield or a warp operation. */
    LLVMBasicBlockRef block; /* It only jumps to where the unit goes on. */
    LLVMValueRef absent;     /* For a warp operation, a variable: the lanes that it must await. */
    LLVMValueRef approach;   /* And an instruction that units pass as they first come to it. */
    bool is_grouped;
};

/* Adds none, unless a unit may poll for another of its block. `stops` frees with g_free(). */
int simd_add_stops(LLVMValueRef kernel, GPtrArray *stops, struct kiln_failure *failure);

static inline LLVMBasicBlockRef next_block(LLVMBasicBlockRef block)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0);
}

static inline LLVMValueRef site_of(LLVMValueRef operation)
{
    return LLVMGetOperand(operation, LLVMGetNumArgOperands(operation) - 1);
}

static inline LLVMValueRef active_lanes(LLVMBuilderRef builder, LLVMValueRef near)
{
    return kiln_build_op(builder, KILN_OP_WARP_ACTIVE, &(LLVMValueRef){ site_of(near) });
}
