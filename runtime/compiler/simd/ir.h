/* Small tools over LLVM-C that the vectoriser's passes share. */
#pragma once

#include "runtime/compiler/llvm.h"
#include "runtime/compiler/ops.h"

#include <glib.h>
#include <stdint.h>

#define FOR_EACH(type, item, array)                                                                \
    for (__typeof__(type) item = NULL, *item##_at = (type *)(array)->pdata;                        \
         item##_at && item##_at < (type *)(array)->pdata + (array)->len && (item = *item##_at, 1); \
         item##_at++)

#define FOR_EACH_PHI(phi, block)                                                                   \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);                   \
         phi = LLVMGetNextInstruction(phi))

/* Calls that stand for something until the vector code is emitted. */
enum simd_marker {
    MARKER_NONE,
    MARKER_COLUMN,   /* i32 (): the unit's place in its row. */
    MARKER_ROW,      /* i32 () */
    MARKER_FIRST_ID, /* i32 (dimension): the global id of the block's first unit. */
    MARKER_ARGUMENT, /* T (offset): part of the kernel's arguments. */
    MARKER_PRIVATE,  /* ptr (index): the unit's first element of a private array. */
    MARKER_RESTORE,  /* T (slot): a value that crossed the barrier before this phase. */
    MARKER_SAVE,     /* void (slot, T) */
    MARKER_LEAVE,    /* void (exit): the unit leaves the phase. */
    MARKER_PERMUTE,  /* <N x i32> (values, source lanes) */
    MARKER_HOLD,     /* void (): the unit has more to do before its own next barrier. */
    MARKER_ROUND,    /* i64 (): how many phases in a row have ended with a unit held. */
    MARKER_ALWAYS,   /* i1 (): true, which the shapes do not know. */
};

enum simd_marker simd_marker_of(LLVMValueRef value);
LLVMValueRef simd_build_marker(LLVMBuilderRef builder, enum simd_marker marker, LLVMTypeRef type,
                               LLVMValueRef *operands, unsigned count);

/* A builder that inserts before `instruction`, with its source line. */
LLVMBuilderRef simd_builder_before(LLVMValueRef instruction);
LLVMValueRef simd_first_after_phis(LLVMBasicBlockRef block);
/* Places the builder where the value of `instruction` is first available. */
void simd_position_after(LLVMBuilderRef builder, LLVMValueRef instruction);

LLVMValueRef simd_bool(LLVMBuilderRef builder, bool truth);
LLVMValueRef simd_i32(LLVMBuilderRef builder, int64_t number);
LLVMValueRef simd_i64(LLVMBuilderRef builder, int64_t number);
/* The operand, which must be a literal. */
unsigned simd_literal(LLVMValueRef instruction, unsigned operand);
/* Unlike kiln_build_offset(), it may leave the object, as an idle lane does. */
LLVMValueRef simd_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes);
/* Whether `value` calls the intrinsic `name`, in any overload, or one that is named below it. */
bool simd_calls(LLVMValueRef value, const char *name);

/* An internal function, never inlined, that is built for the same CPU as `like`. */
LLVMValueRef simd_add_function(LLVMValueRef like, const char *name, LLVMTypeRef type);
/* One that takes such values as `inputs`, and is inlined once the vector code has been written. */
LLVMValueRef simd_add_inlined(LLVMValueRef like, const char *name, LLVMTypeRef result,
                              GPtrArray *inputs);

uint64_t simd_size_of(LLVMModuleRef module, LLVMTypeRef type);
/* Vectors, structs and arrays have components; other types have none. */
unsigned simd_component_count(LLVMTypeRef type);
LLVMTypeRef simd_component_type(LLVMTypeRef type, unsigned index);
LLVMValueRef simd_extract(LLVMBuilderRef builder, LLVMValueRef composite, unsigned index);
LLVMValueRef simd_compose(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef *components);
/* What a constant or a chain of inserts holds at `index`, or NULL for another value. */
LLVMValueRef simd_inserted(LLVMValueRef composite, unsigned index);

/* The bytes that a step of the address computation `gep` adds: `scale` times its operand, or just
 * `constant` for a struct's field, where the scale is zero. */
struct simd_gep_step {
    int64_t scale, constant;
};
struct simd_gep_step simd_gep_step(LLVMValueRef gep, unsigned operand);

/* Every instruction of the function, so that a pass can change the code while it walks. */
GPtrArray *simd_instructions(LLVMValueRef function);
/* Replaces each operand that has an entry in `copies`. */
void simd_remap_operands(LLVMValueRef instruction, GHashTable *copies);
void simd_move(LLVMValueRef instruction, LLVMBuilderRef builder);

/* Makes `jump` go to `to` where it went to `from`. No phi changes. */
void simd_redirect(LLVMValueRef jump, LLVMBasicBlockRef from, LLVMBasicBlockRef to);

/* Moves what precedes `instruction` into a new block, which takes over the predecessors and
 * branches to the rest. Returns the new block. */
LLVMBasicBlockRef simd_split_before(LLVMValueRef instruction);

/* The blocks that `start` reaches, going no further than those for which `is_last` holds. */
GPtrArray *simd_reachable(LLVMBasicBlockRef start, bool (*is_last)(LLVMBasicBlockRef));

/* The copy names the copies of blocks, but still the original values. */
LLVMValueRef simd_copy_instruction(LLVMBuilderRef builder, LLVMValueRef original,
                                   GHashTable *copies);

/* Copies `blocks` into `function` and notes each copy in `copies`. The copies' operands are still
 * the originals; a phi keeps the edges from `blocks` only. A block for which `is_last` holds is
 * left without a terminator. */
void simd_copy_blocks(GPtrArray *blocks, bool (*is_last)(LLVMBasicBlockRef), LLVMValueRef function,
                      GHashTable *copies);

/* Marks the loop that `jump` closes for SIMD_UNROLL_AS_ASKED. With no trips, it is to go in full.
 */
void simd_ask_to_unroll(LLVMValueRef jump, unsigned trips);
#define SIMD_UNROLL_AS_ASKED                                                                       \
    "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=1>"

/* It holds for the whole process, which builds just this variant. */
void simd_set_llvm_option(const char *option);
