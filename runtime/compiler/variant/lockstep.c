/* Old CUDA code has a warp's lanes talk through volatile memory, shared or global, with no barrier,
 * since a GPU ran them in lock-step.
 *
 *   before:  volatile store
 *   after:   lanes = active();  sync(lanes);  volatile store;  sync(lanes) */
#include "runtime/compiler/ops.h"
#include "runtime/compiler/variant/variant.h"

#include <llvm-c/DebugInfo.h>

static bool is_volatile_and_public(LLVMValueRef access, unsigned pointer_operand)
{
    return LLVMGetVolatile(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic &&
           !LLVMIsAAllocaInst(kiln_pointer_root(LLVMGetOperand(access, pointer_operand)));
}

/* Other kernels store through volatile only to keep the store, or for the host to see it. */
static bool lanes_may_talk(LLVMModuleRef module)
{
    FOR_EACH_GLOBAL (variable, module)
        if (kiln_space_of(variable) == KILN_SPACE_SHARED)
            return true;
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_IN_FUNCTION (load, function)
            if (LLVMIsALoadInst(load) && is_volatile_and_public(load, 0))
                return true;
    return false;
}

void kiln_sync_volatile_stores(struct kiln_variant *variant)
{
    if (variant->source->language != KILN__LANGUAGE__LANGUAGE_CUDA ||
        !lanes_may_talk(variant->module))
        return;
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    FOR_EACH_FUNCTION (function, variant->module) {
        FOR_EACH_IN_FUNCTION (store, function) {
            if (!LLVMIsAStoreInst(store) || !is_volatile_and_public(store, 1))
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
