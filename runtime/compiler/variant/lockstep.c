/* Old CUDA code has a warp's lanes talk through volatile shared memory, with no barrier, since a
 * GPU ran them in lock-step.
 *
 *   before:  volatile store
 *   after:   lanes = active();  sync(lanes);  volatile store;  sync(lanes) */
#include "runtime/compiler/ops.h"
#include "runtime/compiler/variant/variant.h"

#include <llvm-c/DebugInfo.h>

static bool may_be_shared(const struct kiln_variant *variant, LLVMValueRef pointer,
                          GHashTable *seen)
{
    LLVMValueRef root = kiln_pointer_root(pointer);
    if (!g_hash_table_add(seen, root))
        return false;
    if (LLVMIsAPHINode(root) || LLVMIsASelectInst(root)) {
        for (int i = LLVMIsASelectInst(root) ? 1 : 0; i < LLVMGetNumOperands(root); i++)
            if (may_be_shared(variant, LLVMGetOperand(root, i), seen))
                return true;
        return false;
    }
    if (LLVMIsAConstant(root))
        return LLVMIsAGlobalVariable(root) && kiln_space_of(root) == KILN_SPACE_SHARED;
    if (LLVMIsALoadInst(root))
        return kiln_pointer_root(LLVMGetOperand(root, 0)) !=
               LLVMGetParam(variant->kernel, KILN_KERNEL_ARGUMENTS);
    return !LLVMIsAAllocaInst(root);
}

static bool is_volatile_shared_store(const struct kiln_variant *variant, LLVMValueRef instruction)
{
    if (!LLVMIsAStoreInst(instruction) || !LLVMGetVolatile(instruction) ||
        LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return may_be_shared(variant, LLVMGetOperand(instruction, 1), seen);
}

static bool has_shared_memory(LLVMModuleRef module)
{
    FOR_EACH_GLOBAL (variable, module)
        if (kiln_space_of(variable) == KILN_SPACE_SHARED)
            return true;
    return false;
}

void kiln_sync_volatile_stores(struct kiln_variant *variant)
{
    if (variant->source->language != KILN__LANGUAGE__LANGUAGE_CUDA ||
        !has_shared_memory(variant->module))
        return;
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    FOR_EACH_FUNCTION (function, variant->module) {
        FOR_EACH_IN_FUNCTION (store, function) {
            if (!is_volatile_shared_store(variant, store))
                continue;
            kiln_build_before(builder, store);
            LLVMValueRef lanes = kiln_build_dialect_op(builder, KILN_OP_WARP_ACTIVE, NULL);
            kiln_build_dialect_op(builder, KILN_OP_WARP_SYNC, &lanes);
            LLVMPositionBuilder(builder, LLVMGetInstructionParent(store),
                                LLVMGetNextInstruction(store));
            LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(store));
            kiln_build_dialect_op(builder, KILN_OP_WARP_SYNC, &lanes);
        }
    }
}
