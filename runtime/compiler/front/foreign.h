/* What code from another compiler needs to mean what clang's does. */
#pragma once

#include "runtime/compiler/llvm.h"

/* Later passes take a function with no debug information for a built-in, and trust it. Such
 * functions become a library's or, if `is_numbered`, get numbers in the place of lines. */
void kiln_give_all_a_place(LLVMModuleRef module, bool is_numbered);

/* Declares the function if need be. */
LLVMValueRef kiln_build_named_call(LLVMBuilderRef builder, const char *symbol, LLVMTypeRef type,
                                   LLVMValueRef *operands, unsigned count);

/* For `frem`, with which LLVM would call the C library for each lane. */
LLVMValueRef kiln_build_remainder(LLVMBuilderRef builder, LLVMValueRef remainder);

/* For `fptosi` and `fptoui`: the form that variant/arithmetic.c gives a value for every operand. */
LLVMValueRef kiln_build_conversion(LLVMBuilderRef builder, LLVMValueRef cast, bool is_signed);
