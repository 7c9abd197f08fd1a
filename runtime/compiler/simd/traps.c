/* Gives each edge into a trap its own copy of it. Units that meet in a shared trap, as those of
 * `assert(a && b)` do, would seem to leave their loop unevenly, and cost the others a mask. */
#include "runtime/compiler/simd/plan.h"

enum { LARGEST_TRAP = 16 };

static bool is_small_trap(LLVMBasicBlockRef block)
{
    unsigned size = 0;
    FOR_EACH_INSTRUCTION (instruction, block)
        if (LLVMIsAPHINode(instruction) || simd_is_barrier(instruction) || ++size > LARGEST_TRAP)
            return false;
    return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block));
}

static LLVMBasicBlockRef copy_block(LLVMBasicBlockRef block)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(LLVMBasicBlockAsValue(block)));
    LLVMBasicBlockRef copy = LLVMInsertBasicBlockInContext(context, block, "");
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, copy);
    FOR_EACH_INSTRUCTION (instruction, block) {
        LLVMValueRef clone = LLVMInstructionClone(instruction);
        simd_remap_operands(clone, copies);
        simd_move(clone, builder);
        g_hash_table_insert(copies, instruction, clone);
    }
    return copy;
}

void simd_separate_traps(struct simd_plan *plan)
{
    FOR_EACH_BLOCK (block, plan->task->kernel) {
        if (!is_small_trap(block))
            continue;
        LLVMUseRef use;
        while ((use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block))) && LLVMGetNextUse(use)) {
            LLVMValueRef jump = LLVMGetUser(use);
            unsigned side = 0;
            while (LLVMGetSuccessor(jump, side) != block)
                side++;
            LLVMSetSuccessor(jump, side, copy_block(block));
        }
    }
}
