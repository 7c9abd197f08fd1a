/* With --ftz=true, an operation on floats takes a denormal for the zero of its sign, and gives that
 * zero in the place of one. The CPU's own mode for this would do the same to doubles.
 *
 *   before:  x * y
 *   after:   flush(flush(x) * flush(y))
 *
 * What only moves bits keeps them: a load, a shuffle, a cast of bits, copysign() and nextafter().
 */
#include "runtime/compiler/module/module.h"

#include <llvm-c/DebugInfo.h>

/* The symbols of the math library, of LLVM's intrinsics and of CUDA's. */
#define ARITHMETIC                                                                                 \
    "^(?!.*(copysign|nextafter|fpclass))(__kiln_|llvm\\.|_ZL3absf|_Z3(min|max)ILi0EE|_Z\\d+("      \
    "fdividef|"                                                                                    \
    "__saturatef|__(f(add|sub|mul|div|maf|rcp|r?sqrt)|float2u?(int|ll)|double2float)_))"

static bool is_asked_for(const Kiln__SourceTask *task)
{
    bool flushes = false;
    for (size_t i = 0; i < task->n_options; i++)
        if (g_str_has_prefix(task->options[i], "--ftz="))
            flushes = g_str_has_suffix(task->options[i], "true");
    return flushes;
}

static bool is_float(LLVMValueRef value)
{
    return LLVMGetTypeKind(kiln_scalar_type(LLVMTypeOf(value))) == LLVMFloatTypeKind;
}

static bool is_arithmetic(LLVMValueRef instruction, const GRegex *functions)
{
    LLVMValueRef callee = kiln_callee(instruction);
    if (callee)
        return g_regex_match(functions, kiln_name_of(callee), 0, NULL);
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
           LLVMIsAFCmpInst(instruction) || LLVMIsAFPExtInst(instruction) ||
           LLVMIsAFPTruncInst(instruction);
}

static LLVMValueRef build_flush(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMTypeRef real = LLVMTypeOf(value);
    LLVMTypeRef word = kiln_shaped_like(LLVMInt32TypeInContext(LLVMGetTypeContext(real)), real);
    LLVMValueRef bits = LLVMBuildBitCast(builder, value, word, "");
    LLVMValueRef exponent = LLVMBuildAnd(builder, bits, kiln_constant(word, 0x7f800000), "");
    LLVMValueRef sign = LLVMBuildAnd(builder, bits, kiln_constant(word, INT32_MIN), "");
    LLVMValueRef is_tiny = LLVMBuildIsNull(builder, exponent, "");
    return LLVMBuildBitCast(builder, LLVMBuildSelect(builder, is_tiny, sign, bits, ""), real, "");
}

/* `flushed` has the results so far, which need it no more. */
static void flush_around(LLVMBuilderRef builder, LLVMValueRef operation, GHashTable *flushed)
{
    kiln_build_before(builder, operation);
    for (int i = 0; i < LLVMGetNumOperands(operation); i++) {
        LLVMValueRef operand = LLVMGetOperand(operation, i);
        if (is_float(operand) && !g_hash_table_contains(flushed, operand))
            LLVMSetOperand(operation, i, build_flush(builder, operand));
    }
    if (!is_float(operation))
        return;
    LLVMValueRef copy = LLVMInstructionClone(operation);
    LLVMInsertIntoBuilder(builder, copy);
    LLVMValueRef result = build_flush(builder, copy);
    g_hash_table_add(flushed, result);
    kiln_replace_instruction(operation, result);
}

void kiln_flush_denormals(const Kiln__SourceTask *task, LLVMModuleRef module)
{
    if (!is_asked_for(task))
        return;
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GRegex) functions = g_regex_new(ARITHMETIC, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) flushed = g_hash_table_new(NULL, NULL);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_IN_FUNCTION (instruction, function)
            /* Kiln's headers have no lines, and compute with bfloat16 by way of floats. */
            if (LLVMInstructionGetDebugLoc(instruction) && is_arithmetic(instruction, functions))
                flush_around(builder, instruction, flushed);
}
