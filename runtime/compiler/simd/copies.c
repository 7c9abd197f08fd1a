/* Turns the copy of a small struct into a load and a store, which widen. A call would be made by
 * each unit in turn.
 *
 *   before:  memcpy(to, from, 12)
 *   after:   store (load <3 x i32> from), to */
#include "runtime/compiler/simd/plan.h"

enum { WORD = 4, MOST_WORDS = 16 };
enum { TO, FROM, BYTES, IS_VOLATILE };

void simd_expand_copies(struct simd_plan *plan)
{
    g_autoptr(GPtrArray) instructions = simd_instructions(plan->task->kernel);
    FOR_EACH (LLVMValueRef, copy, instructions) {
        if (!simd_calls(copy, "llvm.memcpy") || !LLVMIsAConstantInt(LLVMGetOperand(copy, BYTES)) ||
            simd_literal(copy, IS_VOLATILE))
            continue;
        uint64_t bytes = LLVMConstIntGetZExtValue(LLVMGetOperand(copy, BYTES));
        if (bytes == 0 || bytes % WORD || bytes / WORD > MOST_WORDS)
            continue;

        g_auto(LLVMBuilderRef) builder = simd_builder_before(copy);
        LLVMTypeRef words = LLVMVectorType(LLVMInt32TypeInContext(plan->context), bytes / WORD);
        LLVMValueRef load = LLVMBuildLoad2(builder, words, LLVMGetOperand(copy, FROM), "");
        LLVMSetAlignment(load, 1);
        LLVMSetAlignment(LLVMBuildStore(builder, load, LLVMGetOperand(copy, TO)), 1);
        LLVMInstructionEraseFromParent(copy);
    }
}
