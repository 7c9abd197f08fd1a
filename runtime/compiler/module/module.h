/* Modules: sources and parts become bitcode in the dialect, with a description of its kernels. */
#pragma once

#include "runtime/compiler/build.h"

int kiln_compile_source(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module **ret);
int kiln_link_modules(struct kiln_build *build, const Kiln__LinkTask *task, Kiln__Module **ret);

/* A bitcode file in Kiln's data folder, of which a link takes only the functions that are called.
 */
int kiln_open_library(struct kiln_build *build, const char *name, LLVMModuleRef *ret);

/* The archive of OpenCL's built-ins. */
int kiln_open_builtins(struct kiln_build *build, GVariant **ret);

/* The steps on a CUDA source's own code. The first keeps what it declares from being taken for a
 * built-in of OpenCL's. */
void kiln_mark_cuda_declarations(LLVMModuleRef module);
void kiln_apply_fast_math(const Kiln__SourceTask *task, LLVMModuleRef module);
void kiln_flush_denormals(const Kiln__SourceTask *task, LLVMModuleRef module);

/* The step on an OpenCL source's own code. */
void kiln_keep_exits_in_loops(LLVMModuleRef module);

/* The steps that make a module executable, in order. */
int kiln_link_builtins(struct kiln_build *build, LLVMModuleRef module, Kiln__Language language);
int kiln_translate_ptx(struct kiln_build *build, LLVMModuleRef module);
/* How the name of what stands for an asm statement starts. */
#define KILN_ASM_FUNCTION "kiln.asm"

/* Gives each function that takes `...` a pointer to those arguments instead. */
int kiln_lower_variadic_functions(struct kiln_build *build, LLVMModuleRef module);

/* Stores a call's arguments from `first` on as __kiln_print reads them, and gives their address. */
LLVMValueRef kiln_pack_arguments(LLVMBuilderRef builder, LLVMValueRef call, unsigned first);
void kiln_lower_library_calls(LLVMModuleRef module);
int kiln_require_definitions(struct kiln_build *build, LLVMModuleRef module);
void kiln_number_functions(LLVMModuleRef module);
int kiln_lay_out_globals(struct kiln_build *build, LLVMModuleRef module, Kiln__Module *message);
void kiln_measure_kernel(LLVMValueRef kernel, Kiln__Signature *signature);
