/* Keeps masks as vectors of 32-bit lanes, on CPUs that have no mask registers.
 *
 *   before:  m = phi <8 x i1> ...;   select m, a, b
 *   after:   m = phi <8 x i32> ...;  select (m < 0), a, b
 *
 * LLVM would pack them into 16-bit lanes at the end of every basic block and unpack them again.
 * This must come last, since instcombine undoes it. */
#include "runtime/compiler/simd/plan.h"

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
           LLVMGetElementType(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type));
}

static bool is_logic(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return is_mask(value) && (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
                              opcode == LLVMSelect || opcode == LLVMFreeze || opcode == LLVMPHI);
}

static LLVMValueRef widen(GHashTable *wide, LLVMValueRef mask);

static LLVMValueRef widen_select(GHashTable *wide, LLVMBuilderRef builder, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    LLVMValueRef on = widen(wide, LLVMGetOperand(select, 1));
    LLVMValueRef off = widen(wide, LLVMGetOperand(select, 2));
    if (!is_mask(condition))
        return LLVMBuildSelect(builder, condition, on, off, "");
    LLVMValueRef chosen = widen(wide, condition);
    if (on == LLVMConstAllOnes(LLVMTypeOf(on)))
        return LLVMBuildOr(builder, chosen, LLVMBuildFreeze(builder, off, ""), "");
    on = LLVMBuildAnd(builder, chosen, LLVMBuildFreeze(builder, on, ""), "");
    if (LLVMIsNull(off))
        return on;
    off = LLVMBuildAnd(builder, LLVMBuildNot(builder, chosen, ""),
                       LLVMBuildFreeze(builder, off, ""), "");
    return LLVMBuildOr(builder, on, off, "");
}

static LLVMValueRef widen(GHashTable *wide, LLVMValueRef mask)
{
    LLVMValueRef result = g_hash_table_lookup(wide, mask);
    if (result)
        return result;
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(mask));
    LLVMTypeRef type =
        LLVMVectorType(LLVMInt32TypeInContext(context), LLVMGetVectorSize(LLVMTypeOf(mask)));
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(context);
    if (LLVMIsAPHINode(mask))
        LLVMPositionBuilderBefore(builder, mask);
    else if (LLVMIsAInstruction(mask))
        simd_position_after(builder, mask);

    if (!is_logic(mask)) {
        result = LLVMBuildSExt(builder, mask, type, "");
    } else if (LLVMIsAPHINode(mask)) {
        result = LLVMBuildPhi(builder, type, "");
    } else if (LLVMIsASelectInst(mask)) {
        result = widen_select(wide, builder, mask);
    } else {
        LLVMValueRef operands[2];
        for (unsigned i = 0; i < simd_operand_count(mask); i++)
            operands[i] = widen(wide, LLVMGetOperand(mask, i));
        result = simd_rebuild(builder, mask, type, operands);
    }
    g_hash_table_insert(wide, mask, result);
    return result;
}

void simd_widen_masks(struct simd_plan *plan)
{
    LLVMValueRef entry = plan->entry;
    g_autoptr(GHashTable) wide = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) instructions = simd_instructions(entry);
    FOR_EACH (LLVMValueRef, user, instructions) {
        if (is_logic(user) && LLVMIsAPHINode(user)) {
            for (unsigned i = 0; i < LLVMCountIncoming(user); i++) {
                LLVMValueRef from = widen(wide, LLVMGetIncomingValue(user, i));
                LLVMAddIncoming(widen(wide, user), &from,
                                &(LLVMBasicBlockRef){ LLVMGetIncomingBlock(user, i) }, 1);
            }
        }
        for (int i = 0; !is_logic(user) && i < LLVMGetNumOperands(user); i++) {
            LLVMValueRef mask = LLVMIsAInstruction(LLVMGetOperand(user, i));
            if (!mask || !is_mask(mask) ||
                (!is_logic(mask) &&
                 LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user)))
                continue;
            LLVMValueRef lanes = widen(wide, mask);
            g_auto(LLVMBuilderRef) builder = simd_builder_before(user);
            LLVMSetOperand(
                user, i,
                LLVMBuildICmp(builder, LLVMIntSLT, lanes, LLVMConstNull(LLVMTypeOf(lanes)), ""));
        }
    }
}
