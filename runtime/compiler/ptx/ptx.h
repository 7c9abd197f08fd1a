/* The translation of PTX statements, for an asm statement and for a file alike. */
#pragma once

#include "proto/device_limits.h"
#include "runtime/compiler/build.h"

/* A register, a variable, a function, or an operand of an asm statement under "$0", "$1"... */
struct ptx_name {
    LLVMTypeRef type; /* For a variable, that of an element. */
    /* Of a register. Its place is made when it is first used. */
    LLVMValueRef slot;
    unsigned frame_offset;
    bool lasts;
    /* What it holds, if that is known in the current stretch; and what it held before the guard. */
    LLVMValueRef value, unguarded;
    unsigned stretch;
    bool is_guarded;
    unsigned count; /* Of the registers that "r<count>" declares. */
    /* Of a variable or a function. */
    LLVMValueRef address;
    uint64_t bytes;
    bool is_array, is_parameter;
};

/* What a pair of braces declares. */
struct ptx_scope {
    GHashTable *names, *ranges, *labels;
};

struct ptx {
    LLVMContextRef context;
    LLVMModuleRef library; /* Has a function for each instruction: see runtime/device/cuda/ptx. */
    LLVMBuilderRef builder;
    GPtrArray *scopes;       /* The innermost come last. */
    bool is_file;            /* The statements are a compiler's, not those of an asm statement. */
    unsigned stretch;        /* Counts the labels so far. */
    GPtrArray *guarded;      /* The registers that the current guarded instruction has written. */
    LLVMBasicBlockRef guard; /* Where its predicate was tested. */
    LLVMValueRef carry;      /* Its slot, once an instruction has set it. */
    /* Where statements depend on each other, the carry and the declared registers lie in a frame
     * that the caller passes to each. The carry comes first. */
    LLVMValueRef frame;
    unsigned frame_bytes;
    bool frame_has_carry;
    /* The first thing that could not be translated. The rest is still built, and thrown away. */
    char *problem;
};

__attribute__((format(printf, 2, 3))) void ptx_fail(struct ptx *ptx, const char *format, ...);

/* Whether `word` is among those that single spaces part in `list`. */
bool ptx_is_listed(const char *word, const char *list);

#define PTX_MATRIX_INSTRUCTIONS "mma ldmatrix stmatrix movmatrix"

/* Cuts at the dots. A matrix instruction's modifiers come in the library's order. */
GStrv ptx_split_mnemonic(const char *mnemonic);

/* Cuts at the commas that are outside braces, and trims the pieces. */
GStrv ptx_split_operands(const char *text);

/* The library's function for an instruction or a special register, or NULL. */
LLVMValueRef ptx_find(const struct ptx *ptx, const char *name);
LLVMValueRef ptx_call(struct ptx *ptx, LLVMValueRef function, LLVMValueRef *arguments);

enum { PTX_SLOT_BYTES = 16 };

void ptx_open_scope(struct ptx *ptx);
void ptx_forget_scope(struct ptx *ptx);
void ptx_forget_scopes(struct ptx *ptx);

/* A register that `lasts` may be used by later asm statements, if there is a frame. The operands of
 * an asm statement belong to the outermost scope. */
void ptx_declare(struct ptx *ptx, const char *name, struct ptx_name declared);
void ptx_forget_operand(struct ptx *ptx, const char *name);
struct ptx_name *ptx_find_name(const struct ptx *ptx, const char *name);

LLVMValueRef ptx_slot_of(struct ptx *ptx, struct ptx_name *named);
LLVMValueRef ptx_load(struct ptx *ptx, struct ptx_name *named);
void ptx_store(struct ptx *ptx, struct ptx_name *named, LLVMValueRef value);
void ptx_drop_unread_slots(LLVMValueRef function);

/* For a name such as "u32" or "pred"; NULL if it is no type's. */
LLVMTypeRef ptx_type_named(const struct ptx *ptx, const char *name);

/* The length of the identifier or number that `text` starts with. */
size_t ptx_word_length(const char *text);

/* Leaves every line and column where it is. */
void ptx_blank_comments(char *text);

/* Builds the brace, label or statement that `text` starts with, and gives its length. */
size_t ptx_build_next(struct ptx *ptx, const char *text);

/* What is built between these two runs only if the predicate holds. */
LLVMBasicBlockRef ptx_begin_guard(struct ptx *ptx, const char *predicate);
void ptx_end_guard(struct ptx *ptx, LLVMBasicBlockRef after);

/* After a terminator, for the statements that follow it. */
void ptx_begin_block(struct ptx *ptx);

bool ptx_is_predicate(const struct ptx *ptx, const char *operand);

/* How many registers a {list} has; zero for any other operand. */
unsigned ptx_list_length(const char *operand);

/* Registers hold bits, so these two cut or extend them to fit. `type` is a pointer for an address
 * in brackets. */
LLVMValueRef ptx_read(struct ptx *ptx, const char *operand, LLVMTypeRef type);
void ptx_write(struct ptx *ptx, const char *operand, LLVMValueRef value, bool is_signed);

/* NULL if the operand is no literal. */
LLVMValueRef ptx_read_literal(struct ptx *ptx, const char *operand, LLVMTypeRef type);

void ptx_build_instruction(struct ptx *ptx, const char *mnemonic, const char *operands);

/* False if it is neither `set` nor a `setp` with a Boolean operand. */
bool ptx_build_comparison(struct ptx *ptx, GStrv words, GStrv operands);

/* The library's function that makes a pointer of an address in shared memory. */
#define PTX_SHARED_ADDRESS "shared address"

/* A label is known in its braces, also before its place, and within one asm statement. */
void ptx_build_label(struct ptx *ptx, const char *name);
void ptx_build_branch(struct ptx *ptx, const char *name);
LLVMBasicBlockRef ptx_label_block(struct ptx *ptx, const char *name);
/* Those of the scopes from `outermost` inwards. */
void ptx_close_labels(struct ptx *ptx, unsigned outermost);

/* Inlines every function on the way from a kernel to these instructions. */
int ptx_inline_into_kernels(struct kiln_build *build, LLVMModuleRef module,
                            const GPtrArray *instructions);

/* An exit is a marker until all statements have been translated. */
void ptx_build_exit(struct ptx *ptx);
int ptx_lower_exits(struct kiln_build *build, LLVMModuleRef module);
