/* Gives a variable that was never set some value, wherever it decides what the unit does.
 *
 *   before:  branch on undef          x = load private;  branch on x
 *   after:   branch on zero           x = freeze(load private);  branch on x
 *
 * LLVM takes such a branch, address or divisor never to be reached, and drops the code around it.
 * Needs variables in registers; an array that stays in memory may still move there later. */
#include "runtime/compiler/variant/variant.h"

struct slice {
    GHashTable *seen;
    GPtrArray *instructions;
};

static void add_operand(struct slice *slice, LLVMValueRef user, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(user, index);
    if (LLVMIsUndef(operand))
        LLVMSetOperand(user, index, LLVMConstNull(LLVMTypeOf(operand)));
    else if (LLVMIsAInstruction(operand) && g_hash_table_add(slice->seen, operand))
        g_ptr_array_add(slice->instructions, operand);
}

static void add_operands(struct slice *slice, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
        add_operand(slice, user, i);
}

static void add_deciding_operands(struct slice *slice, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef callee = kiln_callee(instruction);
    if (kiln_is_load_or_store(instruction) || opcode == LLVMAtomicRMW ||
        opcode == LLVMAtomicCmpXchg)
        add_operand(slice, instruction, kiln_address_operand(instruction));
    else if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem)
        add_operand(slice, instruction, 1);
    else if (LLVMIsATerminatorInst(instruction) || (callee && !LLVMIsDeclaration(callee)))
        add_operands(slice, instruction);
}

static void freeze(LLVMBuilderRef builder, LLVMValueRef load)
{
    kiln_build_before(builder, LLVMGetNextInstruction(load));
    LLVMValueRef frozen = LLVMBuildFreeze(builder, load, "");
    LLVMReplaceAllUsesWith(load, frozen);
    LLVMSetOperand(frozen, 0, load);
}

void kiln_define_unset(struct kiln_variant *variant)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) instructions = g_ptr_array_new();
    struct slice slice = { seen, instructions };
    FOR_EACH_FUNCTION (function, variant->module)
        FOR_EACH_IN_FUNCTION (instruction, function)
            add_deciding_operands(&slice, instruction);

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    FOR_EACH_VALUE (instruction, instructions) {
        if (!LLVMIsALoadInst(instruction))
            add_operands(&slice, instruction);
        else if (LLVMIsAAllocaInst(kiln_pointer_root(kiln_address_of(instruction))))
            freeze(builder, instruction);
    }
}
