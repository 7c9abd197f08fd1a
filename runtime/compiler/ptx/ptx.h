/* The translation of one asm statement's PTX into a function. */
#pragma once

#include "runtime/compiler/build.h"

/* A declared register, or an operand of the asm statement under its name "$0", "$1"... */
struct ptx_register {
    char *name;
    LLVMTypeRef type;
    LLVMValueRef slot; /* NULL for one in the frame. */
    unsigned offset;
    unsigned depth; /* In braces. */
};

struct ptx_label {
    char *name;
    LLVMBasicBlockRef block;
    unsigned depth;
    bool is_defined;
};

struct ptx {
    LLVMContextRef context;
    LLVMModuleRef library; /* Has a function for each instruction: see runtime/device/cuda/ptx. */
    LLVMBuilderRef builder;
    GArray *registers; /* The innermost come last. */
    unsigned depth;
    GArray *labels;
    LLVMValueRef carry; /* Its slot, once an instruction has set it. */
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

/* One that `lasts` may be used by later statements, if there is a frame. */
void ptx_declare(struct ptx *ptx, const char *name, LLVMTypeRef type, bool lasts);

bool ptx_is_predicate(const struct ptx *ptx, const char *operand);

/* How many registers a {list} has; zero for any other operand. */
unsigned ptx_list_length(const char *operand);

/* Registers hold bits, so these two cut or extend them to fit. `type` is a pointer for an address
 * in brackets. */
LLVMValueRef ptx_read(struct ptx *ptx, const char *operand, LLVMTypeRef type);
void ptx_write(struct ptx *ptx, const char *operand, LLVMValueRef value, bool is_signed);

void ptx_build_instruction(struct ptx *ptx, const char *mnemonic, const char *operands);

/* A label is known in its braces, also before its place, and within one asm statement. */
void ptx_build_label(struct ptx *ptx, const char *name);
void ptx_build_branch(struct ptx *ptx, const char *name);
void ptx_close_labels(struct ptx *ptx, bool ends_statement);

/* Inlines every function on the way from a kernel to these instructions. */
int ptx_inline_into_kernels(struct kiln_build *build, LLVMModuleRef module,
                            const GPtrArray *instructions);

/* An exit is a marker until all statements have been translated. */
void ptx_build_exit(struct ptx *ptx);
int ptx_lower_exits(struct kiln_build *build, LLVMModuleRef module);
