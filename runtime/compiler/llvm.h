/* What the passes need that the LLVM-C API leaves out. */
#pragma once

#include "proto/failure.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#define FOR_EACH_FUNCTION(function, module)                                                        \
    KILN_WALK(LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_BLOCK(block, function)                                                            \
    KILN_WALK(LLVMBasicBlockRef, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(instruction, block)                                                   \
    KILN_WALK(LLVMValueRef, instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_USE(use, value) KILN_WALK(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)

/* The body may erase the current item. */
#define KILN_WALK(type, item, first, next)                                                         \
    for (type item = (first), item##_after = NULL; item && (item##_after = next(item), true);      \
         item = item##_after)

/* Runs a pipeline of LLVM's own passes, in the syntax of `opt -passes=`. */
int kiln_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *pipeline,
                    struct kiln_failure *failure);

/* Follows each of our own passes. Verifies the module, naming `pass` if it is broken, and prints
 * it if KILN_DEBUG asks for that pass. */
int kiln_after_pass(LLVMModuleRef module, const char *pass, struct kiln_failure *failure);
