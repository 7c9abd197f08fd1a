/* The front end for NVVM IR, as text or bitcode. LLVM reads it, and the files here turn it into
 * what clang would have made of CUDA. */
#pragma once

#include "runtime/compiler/build.h"
#include "runtime/compiler/tool.h"

/* Also describes the kernels in `message`. */
int kiln_read_nvvm(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                   LLVMModuleRef *ret);

/* The steps, in order. The first says whether a kernel lacks lines. */
int nvvm_annotate_kernels(struct kiln_build *build, LLVMModuleRef module, bool *ret_lack_lines);
void nvvm_read_cluster(LLVMModuleRef module, Kiln__Signature *kernel);
/* All of them, or only those that LLVM does not know. */
void nvvm_replace_intrinsics(LLVMModuleRef module, const Kiln__SourceTask *task, bool all);
void nvvm_conform_instructions(LLVMModuleRef module, bool fuses);

/* For --list-ptx, which puts the module's PTX into the log. */
int nvvm_start_listing(struct kiln_build *build, const Kiln__SourceTask *task, LLVMModuleRef module,
                       struct kiln_tool *ret);
void nvvm_finish_listing(struct kiln_build *build, const struct kiln_tool *tool);

/* What follows `start` in the last option that has it, or "". */
const char *nvvm_option(const Kiln__SourceTask *task, const char *start);
