/* Writes the vector code. A chunk of units runs in lock-step as several parts, each one vector of
 * lanes. Parts that agree on a value share one copy of it. */
#pragma once

#include "runtime/compiler/simd/plan.h"

enum { SPARE_BYTES = 512 }; /* The start of the scratch memory takes idle lanes' accesses. */

/* The units that run the code being written. Never none, except in an arm that has no effect. */
struct scope {
    LLVMValueRef masks[MOST_PARTS];
    unsigned variation; /* Of the branches that narrowed it. */
};

/* A source value in the vector code, by part; shape.h says which of the two it has. */
struct value {
    LLVMValueRef bases[MOST_PARTS], vectors[MOST_PARTS];
};

/* A loop over the lanes of a mask. */
struct turns {
    LLVMValueRef lane;
    LLVMBasicBlockRef before, again, end;
};

struct emitter {
    const struct simd_plan *plan;
    unsigned lanes;
    LLVMValueRef function;
    LLVMBuilderRef builder, prologue;
    LLVMValueRef all_lanes, no_lanes;
    LLVMValueRef parameters[KERNEL_PARAMETERS], scratch, block_x;
    LLVMValueRef reached; /* A variable with a bit for each exit that units took. */
    LLVMValueRef once_done;
    LLVMValueRef holds, round; /* Variables for MARKER_HOLD and MARKER_ROUND. */
    LLVMValueRef pollers;      /* A variable: how many units have yielded in this phase. */
    GPtrArray *restored;       /* By slot: the block's one value when the phase began. */

    /* The chunk. */
    const struct simd_phase *phase;
    unsigned parts_x, parts;
    unsigned spread; /* The variation that can show within it. */
    LLVMValueRef column, row;
    LLVMValueRef row_goes_on;         /* A variable, if the phase has guards. */
    LLVMValueRef staying[MOST_PARTS]; /* Variables: the lanes that wait at a barrier. */
    /* Variables: the lanes that a warp operation waited for in vain, and its site. */
    LLVMValueRef missed[MOST_PARTS], missed_site;
    const struct node *node;
    const struct scope *scope;
    bool keeps_whole;   /* The access that is being emitted must not be split within a lane. */
    struct turns turns; /* The loop over lanes that is being written, if it has a lane. */
    GHashTable *values, *arrivals;
    int budget; /* Instructions that may still be spent on unmasked copies. */
};

/* One copy of an instruction, for all the parts that share it. */
struct piece {
    LLVMValueRef instruction;
    unsigned part;
    LLVMValueRef mask;
    bool occupied; /* Some lane is certain to be active. */
};

#define FOR_EACH_PART(part, e, variation)                                                          \
    for (unsigned part = 0; part < (e)->parts; part = emit_next_owner(e, part, variation))

/* control.c */
LLVMBasicBlockRef emit_new_block(struct emitter *e);
/* Whether control can be at the builder's position. */
bool emit_is_live(const struct emitter *e);
void emit_jump(struct emitter *e, LLVMBasicBlockRef to);
/* Goes on in `block`, falling into it if control is live. */
void emit_enter(struct emitter *e, LLVMBasicBlockRef block);
/* Goes on where `condition` holds. Returns the block for where it does not. */
LLVMBasicBlockRef emit_if(struct emitter *e, LLVMValueRef condition);
/* Says that a conditional branch nearly always takes its first way. */
void emit_mark_likely(LLVMValueRef branch);
/* The same as emit_if, for a condition that nearly always holds. */
LLVMBasicBlockRef emit_if_likely(struct emitter *e, LLVMValueRef condition);
/* Ends the arm of an emit_if and starts the other. Returns the block where they meet. */
LLVMBasicBlockRef emit_else(struct emitter *e, LLVMBasicBlockRef otherwise);
LLVMValueRef emit_variable(struct emitter *e, LLVMTypeRef type);
LLVMValueRef emit_get(struct emitter *e, LLVMValueRef variable);
void emit_set(struct emitter *e, LLVMValueRef variable, LLVMValueRef value);

/* chunks.c */
struct counter {
    LLVMValueRef value, end, variable;
    unsigned step;
    LLVMBasicBlockRef again, after;
};
/* Starts a loop from `first` to below `end`, and ends it. */
struct counter emit_count(struct emitter *e, LLVMValueRef first, LLVMValueRef end, unsigned step);
void emit_count_end(struct emitter *e, const struct counter *counter);
void emit_chunks(struct emitter *e, const struct simd_phase *phase, LLVMValueRef columns,
                 LLVMValueRef rows);

/* masks.c */
LLVMValueRef mask_and(struct emitter *e, LLVMValueRef mask, LLVMValueRef condition);
LLVMValueRef mask_or(struct emitter *e, LLVMValueRef left, LLVMValueRef right);
LLVMValueRef mask_bits(struct emitter *e, LLVMValueRef mask); /* As an i32. */
LLVMValueRef mask_from_bits(struct emitter *e, LLVMValueRef bits);
LLVMValueRef mask_any(struct emitter *e, LLVMValueRef mask);
LLVMValueRef mask_all(struct emitter *e, LLVMValueRef mask);
LLVMValueRef mask_first_lane(struct emitter *e, LLVMValueRef mask); /* The last, if it is empty. */
LLVMValueRef mask_last_lane(struct emitter *e, LLVMValueRef mask);  /* The first, if it is. */
LLVMValueRef mask_blend(struct emitter *e, LLVMValueRef mask, LLVMValueRef on, LLVMValueRef off);
struct scope scope_of_all(const struct emitter *e);
bool scope_is_full(const struct emitter *e, const struct scope *scope);
LLVMValueRef scope_any(struct emitter *e, const struct scope *scope);
LLVMValueRef scope_all(struct emitter *e, const struct scope *scope);
struct piece scope_piece(struct emitter *e, const struct scope *scope, LLVMValueRef instruction,
                         unsigned part, unsigned variation);
/* True only if `condition` is `wanted` in every lane of the chunk. */
LLVMValueRef emit_unanimous(struct emitter *e, LLVMValueRef condition, bool wanted);

/* values.c */
/* The first of the parts that share a value of this variation with `part`. */
unsigned emit_owner(const struct emitter *e, unsigned part, unsigned variation);
unsigned emit_next_owner(const struct emitter *e, unsigned part, unsigned variation);
const struct shape *emit_shape(const struct emitter *e, LLVMValueRef source);
struct value *emit_value(struct emitter *e, LLVMValueRef source);
LLVMTypeRef emit_wide(const struct emitter *e, LLVMTypeRef type);
LLVMValueRef emit_splat(struct emitter *e, LLVMValueRef scalar);
LLVMValueRef emit_numbers(LLVMTypeRef type, const int32_t *numbers, unsigned count);
LLVMValueRef emit_lane_numbers(struct emitter *e);
/* Adds to an integer, or bytes to a pointer. */
LLVMValueRef emit_plus(struct emitter *e, LLVMValueRef value, int64_t amount);
LLVMValueRef emit_base(struct emitter *e, LLVMValueRef source, unsigned part);
LLVMValueRef emit_vector(struct emitter *e, LLVMValueRef source, unsigned part);
LLVMValueRef emit_lane(struct emitter *e, LLVMValueRef source, unsigned part, LLVMValueRef lane);
/* What lane 0 would hold, given that `value` is in `lane` and the shape's offsets are true. */
LLVMValueRef emit_back_to_base(struct emitter *e, LLVMValueRef value, const struct shape *shape,
                               LLVMValueRef lane);
/* Gives a result to the piece's instruction, or to those that take this component out of it. */
void emit_define(struct emitter *e, const struct piece *piece, unsigned component,
                 LLVMValueRef result);
LLVMValueRef emit_clone(struct emitter *e, LLVMValueRef instruction, LLVMValueRef *operands);

void emit_lanewise(struct emitter *e, LLVMValueRef instruction);
void emit_load(struct emitter *e, const struct piece *piece);
void emit_store(struct emitter *e, const struct piece *piece);
void emit_atomic(struct emitter *e, const struct piece *piece);
/* A copy of the instruction for one unit; without the lock of an atomic that needs none. */
LLVMValueRef emit_for_unit(struct emitter *e, LLVMValueRef instruction, LLVMValueRef *operands);
/* Starts such a loop, and returns its lane. */
LLVMValueRef emit_turns(struct emitter *e, LLVMValueRef mask);
/* In such a loop, `vector` must have been made before it. */
LLVMValueRef emit_element(struct emitter *e, LLVMValueRef vector, LLVMValueRef lane);
void emit_turns_end(struct emitter *e);
void emit_each_lane(struct emitter *e, const struct piece *piece);
void emit_first_lane(struct emitter *e, const struct piece *piece);
void emit_warp_operation(struct emitter *e, const struct piece *piece);
void emit_sub_group_exchange(struct emitter *e, const struct piece *piece);
/* Stops the launch if a warp operation has waited in vain for a lane that is now at `site`. */
void emit_missed_lanes_check(struct emitter *e, const struct piece *piece, LLVMValueRef site);
void emit_marker(struct emitter *e, LLVMValueRef marker);
/* The address of `part`'s own `bytes` in the array at `offset` of the scratch memory. */
LLVMValueRef emit_share(struct emitter *e, unsigned part, uint64_t offset, uint64_t bytes);
void emit_instruction(struct emitter *e, LLVMValueRef instruction);
void emit_phase(struct emitter *e, const struct scope *scope);
