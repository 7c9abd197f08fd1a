/* What the passes need that the LLVM-C API leaves out. */
#pragma once

#include "proto/failure.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#define FOR_EACH_FUNCTION(function, module)                                                        \
    KILN_WALK(LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(global, module)                                                            \
    KILN_WALK(LLVMValueRef, global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(block, function)                                                            \
    KILN_WALK(LLVMBasicBlockRef, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(instruction, block)                                                   \
    KILN_WALK(LLVMValueRef, instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_IN_FUNCTION(instruction, function)                                                \
    KILN_WALK(LLVMValueRef, instruction, kiln_first_instruction(function), kiln_next_instruction)
#define FOR_EACH_USE(use, value) KILN_WALK(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)

/* Over a GPtrArray of values, which may grow meanwhile. */
#define FOR_EACH_VALUE(value, array)                                                               \
    for (LLVMValueRef value, value##_at = NULL;                                                    \
         (uintptr_t)value##_at < (array)->len && (value = (array)->pdata[(uintptr_t)value##_at]);  \
         value##_at = (LLVMValueRef)((uintptr_t)value##_at + 1))

/* The body may erase the current item. */
#define KILN_WALK(type, item, first, next)                                                         \
    for (type item = (first), item##_after = NULL; item && (item##_after = next(item), true);      \
         item = item##_after)

/* Those of nvptx64, which both languages are compiled for. The host treats them all alike. */
enum kiln_space {
    KILN_SPACE_GENERIC = 0, /* Private memory too. */
    KILN_SPACE_GLOBAL = 1,
    KILN_SPACE_SHARED = 3,
    KILN_SPACE_CONSTANT = 4,
};

/* Returns from the calling function if `call` gives a code. */
#define KILN_TRY(call)                                                                             \
    do {                                                                                           \
        int code_ = (call);                                                                        \
        if (code_)                                                                                 \
            return code_;                                                                          \
    } while (0)

/* For g_auto(). */
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(LLVMBuilderRef, LLVMDisposeBuilder, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(LLVMModuleRef, LLVMDisposeModule, NULL)

/* Runs a pipeline of LLVM's own passes, in the syntax of `opt -passes=`. */
int kiln_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *pipeline,
                    struct kiln_failure *failure);

/* Follows each of our own passes. With KILN_DEBUG set, verifies the module, naming `pass` if it is
 * broken, and prints it if KILN_DEBUG asks for that pass. */
int kiln_after_pass(LLVMModuleRef module, const char *pass, struct kiln_failure *failure);

/* With KILN_DEBUG=time, prints how far the process had got when `step` ended. */
void kiln_note_time(const char *step);

bool kiln_is_debug_word(const char *word);
bool kiln_debug_number(const char *name, uint64_t *ret); /* Of a word NAME=NUMBER. */
/* Whether KILN_DEBUG lists `pass` after "no-". */
bool kiln_skipping(const char *pass);
/* Whether KILN_DEBUG lists `word`, or "all". */
bool kiln_debugging(const char *word);

LLVMValueRef kiln_first_instruction(LLVMValueRef function);
LLVMValueRef kiln_next_instruction(LLVMValueRef instruction);
LLVMValueRef kiln_function_of(LLVMValueRef instruction);
const char *kiln_name_of(LLVMValueRef value);
unsigned kiln_space_of(LLVMValueRef pointer);

/* CUDA's __constant__. The variable's space does not tell, since a `const` one has the same. */
void kiln_mark_declared_constant(LLVMValueRef variable);
bool kiln_is_declared_constant(LLVMValueRef variable);

/* The direct calls of `function`, which may be NULL. */
GPtrArray *kiln_calls_of(LLVMValueRef function);

/* The size and alignment of a global variable or of an alloca whose size is fixed. */
uint64_t kiln_variable_bytes(LLVMModuleRef module, LLVMValueRef variable);
uint64_t kiln_variable_alignment(LLVMModuleRef module, LLVMValueRef variable);

static inline uint64_t kiln_align(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* The function that `value` calls directly, or NULL. */
LLVMValueRef kiln_callee(LLVMValueRef value);

/* The value that a phi takes when control comes from that block. */
LLVMValueRef kiln_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);

bool kiln_is_load_or_store(LLVMValueRef value);
/* A load or store that is not atomic. */
bool kiln_is_plain_access(LLVMValueRef value);

/* These take a load, a store or an atomic operation. */
unsigned kiln_address_operand(LLVMValueRef access);
LLVMValueRef kiln_address_of(LLVMValueRef access);
LLVMTypeRef kiln_accessed_type(LLVMValueRef access);

/* What a pointer is an offset from. */
LLVMValueRef kiln_pointer_root(LLVMValueRef pointer);

/* `index` is LLVMAttributeFunctionIndex, or a parameter's number from one. */
void kiln_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                        uint64_t value);
void kiln_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
LLVMAttributeRef kiln_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void kiln_set_text_attribute(LLVMValueRef function, const char *name, const char *value);
/* NULL if the function has none of that name. */
const char *kiln_text_attribute(LLVMValueRef function, const char *name);

/* For LLVMGetMetadata() and LLVMSetMetadata(). */
unsigned kiln_metadata_kind(LLVMContextRef context, const char *name);
/* NULL past the end of the node, and for a hole in it. */
LLVMValueRef kiln_node_operand(LLVMValueRef node, unsigned index);
/* What a function has attached under `kind`, or NULL. */
LLVMValueRef kiln_attached_node(LLVMValueRef function, const char *kind);
/* Adds a fact to nvvm.annotations, such as that a function is a "kernel". */
void kiln_annotate(LLVMValueRef function, const char *name, uint32_t number);
void kiln_mark_invariant(LLVMValueRef load);

LLVMBuilderRef kiln_new_builder(LLVMModuleRef module);
LLVMModuleRef kiln_builder_module(LLVMBuilderRef builder);
/* Builds before `instruction`, and with its source location. */
void kiln_build_before(LLVMBuilderRef builder, LLVMValueRef instruction);
/* Makes a private variable for the builder's function. */
LLVMValueRef kiln_build_local(LLVMBuilderRef builder, LLVMTypeRef type);
LLVMValueRef kiln_build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t bytes);
/* Calls an intrinsic with as many operands as it takes. */
LLVMValueRef kiln_build_overloaded(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                                   unsigned overload_count, LLVMValueRef *operands);
/* The same for one that is overloaded on the type of its first operand alone. */
LLVMValueRef kiln_build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef *operands);

/* An integer constant, in every lane if `type` is a vector. */
LLVMValueRef kiln_constant(LLVMTypeRef type, int64_t value);
LLVMTypeRef kiln_scalar_type(LLVMTypeRef type);
/* `element`, or if `like` is a vector, as many of them. */
LLVMTypeRef kiln_shaped_like(LLVMTypeRef element, LLVMTypeRef like);

/* Erases an instruction, giving its users `value`. */
void kiln_replace_instruction(LLVMValueRef instruction, LLVMValueRef value);

/* Moves the body of `from` into the empty function `to`, whose parameters from `first` on take the
 * place of the old ones. */
void kiln_move_body(LLVMValueRef from, LLVMValueRef to, unsigned first);
