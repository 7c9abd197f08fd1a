/* The loader of whole PTX files. */
#pragma once

#include "runtime/compiler/ptx/ptx.h"

#include <llvm-c/DebugInfo.h>

int kiln_read_ptx(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                  LLVMModuleRef *ret);

/* After a link, converts what goes between a function from PTX and one from another language. */
int kiln_adapt_ptx_calls(struct kiln_build *build, LLVMModuleRef module);
#define PTX_FUNCTION_MARK "kiln-ptx"

/* Of a variable or a parameter. */
struct ptx_declaration {
    const char *name, *space, *type_name;
    LLVMTypeRef type;   /* Of an element. */
    uint64_t count;     /* Of elements; zero for "[]". */
    uint64_t alignment; /* At least the element's size. */
    bool is_array, is_pointer;
};

struct ptx_function {
    LLVMValueRef value;
    bool is_kernel;
    GArray *results, *parameters; /* Of struct ptx_declaration. */
    uint32_t required_block[3], required_cluster[3], max_block[3];
};

struct ptx_file {
    struct ptx ptx;
    LLVMModuleRef module;
    bool is_whole; /* No other file will be linked with it. */
    const char *path;
    const char *at;        /* The next thing to read. */
    const char *statement; /* Where the one that is being read began. */
    GStringChunk *words;

    GHashTable *functions; /* From a name to its struct ptx_function. */
    GPtrArray *kernels;
    struct ptx_function *function; /* The one whose body is being read. */
    GHashTable *branch_targets;    /* From a name to a GPtrArray of labels. */

    /* For lines.c. */
    const char *counted, *line_start;
    unsigned line;
    LLVMDIBuilderRef debug;
    LLVMMetadataRef own_file;
    GHashTable *files, *scopes, *locations;
    bool has_location; /* The function has had a .loc. */
};

/* scan.c: each skips spaces first. Those that need something fail if it is not there, and then give
 * an empty word or zero. Words last as long as the file. */
char ptx_peek(struct ptx_file *file);
bool ptx_take(struct ptx_file *file, const char *token);
void ptx_need(struct ptx_file *file, const char *token);
const char *ptx_need_word(struct ptx_file *file);
uint64_t ptx_need_number(struct ptx_file *file);
const char *ptx_need_string(struct ptx_file *file);
/* Up to one of these characters or the end, trimmed. */
const char *ptx_take_until(struct ptx_file *file, const char *ends);
/* Without its dot, if it is listed; else NULL. */
const char *ptx_take_directive(struct ptx_file *file, const char *list);
void ptx_fail_here(struct ptx_file *file, const char *wanted);

/* lines.c */
void ptx_begin_lines(struct ptx_file *file, GPtrArray *included);
void ptx_begin_function_lines(struct ptx_file *file, LLVMValueRef function);
void ptx_begin_statement(struct ptx_file *file);
void ptx_read_location(struct ptx_file *file);
void ptx_end_lines(struct ptx_file *file);

/* variables.c */
enum ptx_linkage { PTX_PRIVATE, PTX_VISIBLE, PTX_WEAK, PTX_EXTERN };
LLVMLinkage ptx_llvm_linkage(enum ptx_linkage linkage);
uint64_t ptx_declared_bytes(const struct ptx_file *file, const struct ptx_declaration *declaration);
struct ptx_declaration ptx_read_declaration(struct ptx_file *file, const char *space);
void ptx_read_variables(struct ptx_file *file, const char *space, enum ptx_linkage linkage);
/* A null address asks for private memory. Gives the address. */
LLVMValueRef ptx_place_variable(struct ptx_file *file, const struct ptx_declaration *declaration,
                                LLVMValueRef address);

/* functions.c */
void ptx_read_function(struct ptx_file *file, bool is_kernel, enum ptx_linkage linkage);

/* control.c: false if the statement is none of its own. */
bool ptx_read_control(struct ptx_file *file);
void ptx_build_return(struct ptx_file *file);
/* An array goes by its address, also as a result, which then comes first. Others go as integers. */
LLVMTypeRef ptx_passed_type(const struct ptx_file *file, LLVMTypeRef type, bool is_array);

/* pointers.c, for functions whose registers are values by now. */
GHashTable *ptx_find_pointer_parameters(LLVMValueRef function);
void ptx_recover_pointers(LLVMValueRef function);

/* bare_shared.c. The first gives where addresses in shared memory count from, or NULL if they are
 * the low halves of pointers as usual. */
LLVMValueRef ptx_choose_shared_origin(const struct ptx_file *file);
void ptx_add_shared_origin(LLVMModuleRef module, LLVMValueRef origin);

/* kernels.c */
void ptx_type_parameters(struct ptx_function *kernel);
void ptx_describe_kernels(const struct ptx_file *file, Kiln__Module *message);
