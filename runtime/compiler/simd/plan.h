/* What the vectoriser has decided about a kernel, and the passes that decide it. */
#pragma once

#include "runtime/compiler/simd/flow.h"
#include "runtime/compiler/simd/shape.h"
#include "runtime/compiler/simd/simd.h"
#include "runtime/compiler/simd/target.h"

enum { KERNEL_UNIT, KERNEL_SHARED, KERNEL_ARGUMENTS, KERNEL_PARAMETERS };
enum { MOST_PARTS = 8 };
enum { WIDEST_WINDOW = 4 }; /* In vectors. Beyond it, shuffling costs more than single loads. */

/* A block's units form rows of columns. A vector is `lanes` adjacent columns of one row. */
struct simd_layout {
    unsigned lanes;
    unsigned columns, rows; /* Of a full block. */
    unsigned vectors_per_row;
    bool flat;          /* One row holds all units by rank. Otherwise a column is mostly an x. */
    bool along_y;       /* A column is a y, and a row an x and z. */
    bool fused;         /* A row runs on through all the blocks of one call. */
    bool across_blocks; /* A column is one of `lanes` adjacent blocks, and a row a unit's rank. */
};

/* Element e of lane l is at (e * lanes + l) * element_bytes in its vector's share. An array that
 * cannot be interleaved so is one element. */
struct simd_private {
    uint64_t element_bytes, elements;
    unsigned lanes;  /* The layout may drop to one lane afterwards. */
    uint64_t offset; /* In the scratch memory. */
    bool is_shared;  /* The shared memory, where a lane is a block: all rows have the same. */
};

/* Where values wait while their unit is at a barrier. */
struct simd_slot {
    LLVMTypeRef type;
    struct shape shape;
    LLVMValueRef variable;               /* If the whole block has one value. */
    uint64_t base_offset, vector_offset; /* Otherwise, in the scratch memory. */
};

/* One round in so many is for one unit alone. Any period ends a livelock, and a short one wastes
 * time. */
enum { SIMD_SOLO_PERIOD = 8 };

/* The code from the kernel's start or a barrier up to the next barriers, as a function. */
struct simd_phase {
    LLVMValueRef barrier; /* The call that precedes it, or NULL. */
    LLVMValueRef function;
    GPtrArray *exits; /* The phases that may follow; MARKER_LEAVE of their count is a return. */
    struct flow *flow;
    unsigned size;
    /* A chunk, which runs in lock-step, is this many vectors across and down. */
    unsigned parts_x, parts_y;
    bool may_return;
    bool exits_differ;     /* Units may reach different barriers, which is an error. */
    bool notes_live_units; /* It must record which units have not returned. */
    bool may_miss_lanes;   /* A warp operation may name lanes that are elsewhere. */
    bool has_guards;
    bool is_round;  /* It resumes the units that polls.c holds. */
    bool runs_once; /* It only works out what the whole block does next. */
};

struct simd_plan {
    const struct kiln_simd_task *task;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMValueRef entry; /* Once it has been emitted. */
    struct simd_target target;
    bool has_barriers; /* Or it will, once its polls are held. */
    bool has_warp_operations, has_loops, polls;
    bool needs_whole_warps; /* Not all of those operations are of sub-groups. */
    bool units_leave;       /* Some may return while others go on to a barrier. */
    struct simd_layout layout;
    GArray *privates;       /* struct simd_private */
    GArray *slots;          /* struct simd_slot */
    GPtrArray *phases;      /* struct simd_phase */
    GPtrArray *known_words; /* Those of the key that the code relies on. */
    GHashTable *shapes;     /* By instruction. */
    GHashTable *notes;      /* The lines of the explanation so far. */
    unsigned size;          /* The instructions of all phases. */
    uint64_t scratch_bytes, live_units_offset;
};

/* A comparison of an affine value with a limit that the lanes share. */
struct simd_bound {
    LLVMValueRef value, limit;
    LLVMIntPredicate predicate;
    bool is_signed, is_upper;
};

int simd_run_passes(struct simd_plan *plan, struct kiln_failure *failure);
int simd_run_alone(struct simd_plan *plan, const char *name, struct kiln_failure *failure);
void simd_describe_plan(const struct simd_plan *plan, GString *text);

void simd_survey(struct simd_plan *plan);
void simd_let_barriers_be_copied(const struct simd_plan *plan, bool lets);
int simd_check_operations(struct simd_plan *plan, struct kiln_failure *failure);
int simd_outline_once(struct simd_plan *plan, struct kiln_failure *failure);
int simd_replace_arguments(struct simd_plan *plan, struct kiln_failure *failure);
void simd_choose_layout(struct simd_plan *plan);
void simd_lower_ids(struct simd_plan *plan);
void simd_tag_spaces(struct simd_plan *plan);
int simd_unroll_stages(struct simd_plan *plan, struct kiln_failure *failure);
int simd_outline_updates(struct simd_plan *plan, struct kiln_failure *failure);
void simd_narrow_indices(struct simd_plan *plan);
void simd_fit_width(struct simd_plan *plan);
int simd_place_privates(struct simd_plan *plan, struct kiln_failure *failure);
int simd_unroll_rows(struct simd_plan *plan, struct kiln_failure *failure);
int simd_flatten_switches(struct simd_plan *plan, struct kiln_failure *failure);
void simd_expand_copies(struct simd_plan *plan);
int simd_merge_accesses(struct simd_plan *plan, struct kiln_failure *failure);
int simd_scalarize(struct simd_plan *plan, struct kiln_failure *failure);
void simd_separate_traps(struct simd_plan *plan);
void simd_separate_joins(struct simd_plan *plan);
void simd_cut_loop_heads(struct simd_plan *plan);
int simd_hold_polls(struct simd_plan *plan, struct kiln_failure *failure);
int simd_cut_phases(struct simd_plan *plan, struct kiln_failure *failure);
void simd_pin_columns(const struct simd_layout *layout, const struct flow *flow);
void simd_find_shapes(struct simd_plan *plan);
int simd_choose_scalar_code(struct simd_plan *plan, struct kiln_failure *failure);
void simd_outline_loop(const struct simd_plan *plan, const struct flow *flow,
                       const struct node *header);
int simd_check_convergence(struct simd_plan *plan, struct kiln_failure *failure);
int simd_check_warps(const struct simd_plan *plan, struct simd_phase *phase,
                     struct kiln_failure *failure);
void simd_find_guards(const struct simd_plan *plan, struct simd_phase *phase);
void simd_choose_parts(const struct simd_plan *plan, struct simd_phase *phase);
LLVMValueRef simd_emit_entry(struct simd_plan *plan);
void simd_replace_kernel(struct simd_plan *plan);
int simd_optimise_helpers(struct simd_plan *plan, struct kiln_failure *failure);
void simd_locate_accesses(struct simd_plan *plan);
void simd_lower_permutes(struct simd_plan *plan);
void simd_widen_masks(struct simd_plan *plan);

/* Whether every lane of a warp comes to the node, as far as the shapes are known. */
bool simd_warp_is_whole(const struct simd_plan *plan, const struct node *node);
/* Of a sub-group's exchange, once its operands have shapes. */
bool simd_lanes_get_one_result(const struct simd_plan *plan, LLVMValueRef exchange);

/* The address space that a pointer leads into; generic where that is not known. */
unsigned simd_space_behind(const struct simd_plan *plan, LLVMValueRef pointer);
/* A guess, from 0 to 1, at how many accesses are gathers along x or y or from block to block, or
 * later along a row. */
enum { ALONG_BLOCKS = 3 };
double simd_scattered_share(const struct simd_plan *plan, const struct flow *flow,
                            unsigned dimension);
/* Likewise, how far a value moves from one unit to the next, once ids have been lowered. */
int64_t simd_stride_in_row(LLVMValueRef value);
/* The likely value of the factor that the lanes share in this product of ids, or zero. */
int64_t simd_guess_factor(const struct simd_plan *plan, LLVMValueRef product);
bool simd_runs_along_y(const struct simd_plan *plan, const struct flow *flow);
/* Whether `value` is CUDA's `blockIdx.x * blockDim.x + threadIdx.x`. */
bool simd_is_index_in_grid(const struct simd_plan *plan, LLVMValueRef value);
void simd_set_lanes(struct simd_layout *layout, unsigned lanes);
const struct shape *simd_shape(const struct simd_plan *plan, LLVMValueRef value);

/* Whether `condition` being `wanted` is such a comparison, or means that two terms both are. */
bool simd_match_bound(const struct simd_plan *plan, LLVMValueRef condition, bool wanted,
                      struct simd_bound *ret);
bool simd_match_both(LLVMValueRef condition, bool wanted, LLVMValueRef *ret_terms);
/* Whether only units within an upper bound enter an arm of the node's branch. */
bool simd_is_guard(const struct simd_plan *plan, const struct node *node,
                   struct simd_bound *ret_bound, struct node **ret_arm);

/* Kinds of instruction. */
bool simd_is_barrier(LLVMValueRef instruction);
bool simd_is_warp_operation(LLVMValueRef instruction);
bool simd_names_whole_warp(LLVMValueRef instruction); /* A warp operation with a full mask. */
bool simd_is_query(LLVMValueRef instruction);
bool simd_is_once_call(LLVMValueRef instruction);
bool simd_is_hint(LLVMValueRef instruction);     /* It has no meaning that the code must keep. */
bool simd_is_division(LLVMValueRef instruction); /* Of integers, by what may be zero. */
bool simd_is_lanewise(LLVMValueRef instruction); /* Pure, and has a vector form. */
bool simd_has_effect(LLVMValueRef instruction);
/* Whether it follows so cheaply from ids and arguments that each phase computes it again. */
bool simd_is_recomputed(LLVMValueRef value);
/* For a lanewise intrinsic: whether this operand stays a scalar in the vector form. */
bool simd_keeps_scalar(LLVMValueRef call, unsigned operand);

/* Builds the lanewise `instruction` anew, of `type`, without the flags that make poison. */
LLVMValueRef simd_rebuild(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMTypeRef type,
                          LLVMValueRef *operands);
/* Its operands that are values: not a callee. */
unsigned simd_operand_count(LLVMValueRef instruction);

/* Adds a line to the explanation, once, at the instruction's place in the source. */
__attribute__((format(printf, 3, 4))) void
simd_explain(const struct simd_plan *plan, LLVMValueRef instruction, const char *format, ...);
void simd_explain_phase(const struct simd_plan *plan, const struct simd_phase *phase);
/* Gives up on the kernel because of this instruction. */
int simd_refuse(struct kiln_failure *failure, LLVMValueRef instruction, const char *reason);

#define SIMD_ONCE_PREFIX "kiln.once"
