/* The generator's state, and the rules by which it keeps a kernel well defined.
 *
 * Divergence: `level` counts the enclosing constructs that units may take differently. Barriers
 * stand only at level 0. A uniform variable is assigned, and a uniform construct is left, only at
 * its own level.
 *
 * Races: between two barriers each memory has one mode, which says who may touch what. A construct
 * that changes the modes restores them, with a barrier, on every way out.
 *
 * Arithmetic: integers wrap, as unsigned or through the prelude's WRAP. Floats are multiples of 1/4
 * below 256, for which every operation used is exact whether or not it is fused.
 *
 * No call has two arguments that draw random numbers: a seed means the same under any compiler. */
#pragma once

#include "tests/random/generator.h"

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"

enum { MEMORIES = 3, MAX_VARIABLES = 512, MAX_TARGETS = 64 };

struct type {
    const char *name;
    unsigned bits; /* Of one lane. */
    char kind;     /* u, i or f. */
    unsigned lanes;
    const struct type *scalar; /* NULL unless it is a vector. */
};

extern const struct type *const uint_type;

struct variable {
    const char *name;
    const struct type *type; /* NULL for the kernel's struct. */
    unsigned length;         /* Zero unless it is an array. */
    bool uniform;
    unsigned level;
    unsigned counts_to; /* A loop's counter, never assigned, stays at or below this. */
};

struct place {
    const char *text;
    const struct type *type;
};

enum access { ACCESS_READ, ACCESS_OWN, ACCESS_LEADER, ACCESS_ATOMIC };

struct modes {
    struct mode {
        enum access access;
        unsigned choice, constant; /* Which slots a unit owns, which unit leads, which atomic. */
    } of[MEMORIES];
};

enum jump { JUMP_BREAK, JUMP_CONTINUE, JUMP_GOTO, JUMP_RETURN, JUMP_EXIT };

struct target {
    enum jump jump;
    const char *statement;
    bool divergent;
    unsigned level;
    struct modes modes;
};

struct writer {
    struct kernel *kernel;
    bool cuda;
    GRand *random;
    GPtrArray *texts;
    GString *out, *helpers;
    unsigned indent, names;
    int budget; /* Statements still to write. */

    unsigned units, padded_units; /* In a block; the second is a power of two. */
    const char *id_type;
    bool huge_offset;
    const struct type *fields[3];
    const struct type *favourite; /* Of most of the kernel's values, or NULL. */

    unsigned memory_count, memory_length; /* The first is global, and the others are shared. */
    const struct type *memory_types[MEMORIES];
    struct modes modes;
    bool has_barriers;
    struct variable table; /* Of constants. */

    unsigned level, nesting, trips;
    bool may_have_left;    /* A return from the kernel has been written. */
    const char *warp_mask; /* The lanes that are together at `warp_level`, or NULL. */
    unsigned warp_level;
    bool uniform; /* The expression under way must be the same for all units. */
    unsigned depth;

    /* A helper function sees only those from the first on. */
    struct variable variables[MAX_VARIABLES];
    unsigned first_variable, variable_count;
    struct target targets[MAX_TARGETS];
    unsigned first_target, target_count;
};

/* writer.c */
unsigned below(struct writer *w, unsigned bound);
bool chance(struct writer *w, unsigned percent);
#define PICK(w, array) ((array)[below((w), G_N_ELEMENTS(array))])
/* Texts live as long as the writer. */
const char *text(struct writer *w, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *new_name(struct writer *w, const char *prefix);
/* Indents by the braces that lines start and end with. */
void line(struct writer *w, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Numbers the next piece, and says whether the recipe omits it. */
bool next_piece_omitted(struct writer *w);
/* Writes something that the kernel stays well defined without. */
bool write_piece(struct writer *w, bool (*write)(struct writer *w));

/* expressions.c */
const struct type *any_type(struct writer *w);
const struct type *favourite_type(struct writer *w); /* One that changes the number of lanes. */
const struct type *pixel_type(struct writer *w);     /* Unsigned, and a word at most. */
const char *converted(struct writer *w, struct place from, const struct type *to);
/* Fills in the placeholders that expressions.c lists. */
const char *expand(struct writer *w, const char *pattern, const struct type *type);
const char *expression(struct writer *w, const struct type *type, bool uniform);
const char *condition(struct writer *w, bool uniform);

/* indices.c */
const char *index_below(struct writer *w, unsigned length);
/* A pointer to element `index` of `array`, maybe by a stride that only the launch knows. */
const char *element_address(struct writer *w, const char *space, const char *type,
                            const char *array, const char *index);
void declare_table(struct writer *w);
struct place input_load(struct writer *w);
bool write_walk(struct writer *w);

/* records.c */
/* `count` scalars that lie end to end with those of the next index. */
struct record {
    const char *space, *array, *index;
    const struct type *type;
    unsigned count;
};
void write_record_load(struct writer *w, struct record record);
void write_record_store(struct writer *w, struct record record);
bool write_input_record(struct writer *w);

/* atomics.c */
enum { ATOMICS = 7 };
/* `in_block`: no other block touches the place. */
void write_atomic(struct writer *w, unsigned atomic, const char *space, const char *place,
                  bool in_block);
bool write_global_access(struct writer *w);
bool write_turn(struct writer *w);
bool write_lock(struct writer *w);
/* A loop whose end hangs on this counts as one that polls. */
const char *polled_zero(struct writer *w);

/* variables.c */
void add_variable(struct writer *w, struct variable variable);
bool readable_variable(struct writer *w, struct place *ret);
bool write_declaration(struct writer *w);
bool write_assignment(struct writer *w);
bool write_aliased_assignment(struct writer *w);
void assign_varying(struct writer *w, struct place value);
void fold_variables(struct writer *w, unsigned first);

/* memory.c */
void declare_memories(struct writer *w);
bool readable_memory(struct writer *w, struct place *ret);
void write_barrier(struct writer *w);
void restore_modes(struct writer *w, const struct modes *modes);
bool write_memory_access(struct writer *w);
bool write_guarded_fault(struct writer *w);
bool write_exchange(struct writer *w);
void fold_memories(struct writer *w);

/* collectives.c */
bool write_warp_operation(struct writer *w);
bool write_warp_branch(struct writer *w);
bool write_block_collective(struct writer *w);

/* control.c */
void push_target(struct writer *w, enum jump jump, const char *statement, bool divergent);
void write_statements(struct writer *w, unsigned count);
/* A few statements in a scope of their own, which leave the modes as they were. */
void write_body(struct writer *w);

/* generator.c */
const char *parameter_list(struct writer *w, bool declare);
void declare_ids(struct writer *w);
