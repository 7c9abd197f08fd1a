/* The front end: clang turns either language into bitcode for nvptx64. */
#pragma once

#include "runtime/compiler/build.h"

/* Runs clang, logs its messages and notes the files that it read. `message` gets those that had
 * to be mended. */
int kiln_run_clang(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                   LLVMModuleRef *ret);

/* The same, with the source as it is. */
int kiln_run_clang_once(struct kiln_build *build, const Kiln__SourceTask *task, LLVMModuleRef *ret);

/* Gives what clang wrote for these arguments, and notes what it depends on. */
int kiln_start_clang(struct kiln_build *build, const GPtrArray *words, GBytes **ret);

struct kiln_options {
    GPtrArray *words; /* For clang. */
    const char *standard;
    bool is_run_time; /* As under NVRTC. */
    bool skips_source_folder;
};

/* Fails with INVALID for an option that the language does not have. */
int kiln_translate_options(const Kiln__SourceTask *task, struct kiln_options *options,
                           struct kiln_failure *failure);

/* Notes the files of a rule as `clang -MD` writes it. */
void kiln_note_included(struct kiln_build *build, const char *rule);

/* The first has the next tool record each path that it looks at. The second makes dependencies of
 * the records. */
int kiln_start_watch(char **ret_records, struct kiln_failure *failure);
int kiln_end_watch(struct kiln_build *build, const char *records);

/* Whether a file is neither Kiln's nor the system's. */
bool kiln_is_users_file(const char *path);

/* Puts the user's own texts, and those of the files that have code, into `message`. */
void kiln_keep_sources(const struct kiln_build *build, const Kiln__SourceTask *task,
                       LLVMModuleRef module, Kiln__Module *message);

/* What messages call a source that is given as text and has no name. */
#define KILN_NAMELESS_SOURCE "<source>"

/* Stands for the folder of the headers that are given as text. */
#define KILN_TEXT_FOLDER "/<text>"

/* Describes the kernels as they are declared. */
void kiln_read_signatures(LLVMModuleRef module, Kiln__Module *message);

/* Drops the debug information that only the signatures needed. */
int kiln_keep_only_lines(LLVMModuleRef module, struct kiln_failure *failure);

#define KILN_CONSTANT_OPTION "-constant="
#define KILN_FILE_TAG_OPTION "--file-tag="

/* After kiln_read_signatures(). */
void kiln_apply_file_tag(const Kiln__SourceTask *task, LLVMModuleRef module, Kiln__Module *message);

/* Reads the variables that kiln_module_info.named_symbols stands for. After the file tag. */
int kiln_read_named_symbols(struct kiln_build *build, LLVMModuleRef module, Kiln__Module *message);

/* The type of a kernel's parameter, from debug information. */
Kiln__ParameterType *kiln_parameter_type(LLVMValueRef kernel, unsigned index);
