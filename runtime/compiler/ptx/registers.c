/* Reads and writes of registers, also under a predicate.
 *
 * Each register is a variable. For one that is written in several blocks, mem2reg takes time in
 * proportion to the whole function, and Triton writes thousands of predicated loads in a row. So
 * between two labels of a file a read takes the written value directly, and most variables are
 * never read. */
#include "runtime/compiler/ptx/ptx.h"

/* A predicated instruction may leave a register unwritten. It is cleared only once, since a loop
 * may pass its declaration again. */
static void clear_at_entry(struct ptx *ptx, const struct ptx_name *named)
{
    g_auto(LLVMBuilderRef) at_entry = LLVMCreateBuilderInContext(ptx->context);
    LLVMPositionBuilder(at_entry, LLVMGetInstructionParent(named->slot),
                        LLVMGetNextInstruction(named->slot));
    LLVMBuildStore(at_entry, LLVMConstNull(named->type), named->slot);
}

LLVMValueRef ptx_slot_of(struct ptx *ptx, struct ptx_name *named)
{
    if (named->lasts && ptx->frame) {
        if (!named->frame_offset) {
            named->frame_offset = ptx->frame_bytes;
            ptx->frame_bytes += PTX_SLOT_BYTES;
        }
        return kiln_build_offset(ptx->builder, ptx->frame, named->frame_offset);
    }
    if (!named->slot) {
        named->slot = kiln_build_local(ptx->builder, named->type);
        /* In a file, a second store to each would make mem2reg take quadratic time. */
        if (!ptx->is_file)
            clear_at_entry(ptx, named);
    }
    return named->slot;
}

static LLVMValueRef known_value(const struct ptx *ptx, const struct ptx_name *named)
{
    return named->stretch == ptx->stretch ? named->value : NULL;
}

LLVMValueRef ptx_load(struct ptx *ptx, struct ptx_name *named)
{
    return known_value(ptx, named)
               ?: LLVMBuildLoad2(ptx->builder, named->type, ptx_slot_of(ptx, named), "");
}

void ptx_store(struct ptx *ptx, struct ptx_name *named, LLVMValueRef value)
{
    LLVMBuildStore(ptx->builder, value, ptx_slot_of(ptx, named));
    if (!ptx->is_file || !named->lasts)
        return;
    if (ptx->guarded && !named->is_guarded) {
        named->is_guarded = true;
        named->unguarded = known_value(ptx, named);
        g_ptr_array_add(ptx->guarded, named);
    }
    named->value = value;
    named->stretch = ptx->stretch;
}

LLVMBasicBlockRef ptx_begin_guard(struct ptx *ptx, const char *predicate)
{
    LLVMValueRef holds = ptx_read(ptx, predicate, LLVMInt1TypeInContext(ptx->context));
    ptx->guard = LLVMGetInsertBlock(ptx->builder);
    ptx->guarded = g_ptr_array_new();
    LLVMValueRef function = LLVMGetBasicBlockParent(ptx->guard);
    LLVMBasicBlockRef taken = LLVMAppendBasicBlockInContext(ptx->context, function, "");
    LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(ptx->context, function, "");
    LLVMBuildCondBr(ptx->builder, holds, taken, after);
    LLVMPositionBuilderAtEnd(ptx->builder, taken);
    return after;
}

void ptx_end_guard(struct ptx *ptx, LLVMBasicBlockRef after)
{
    LLVMBasicBlockRef ways[] = { ptx->guard, LLVMGetInsertBlock(ptx->builder) };
    LLVMBuildBr(ptx->builder, after);
    LLVMPositionBuilderAtEnd(ptx->builder, after);
    g_autoptr(GPtrArray) written = g_steal_pointer(&ptx->guarded);
    for (unsigned i = 0; i < written->len; i++) {
        struct ptx_name *named = written->pdata[i];
        LLVMValueRef values[] = { named->unguarded, named->value };
        named->is_guarded = false;
        named->value = named->unguarded ? LLVMBuildPhi(ptx->builder, named->type, "") : NULL;
        if (named->value)
            LLVMAddIncoming(named->value, values, ways, 2);
    }
}

static bool is_only_written(LLVMValueRef slot)
{
    FOR_EACH_USE (use, slot)
        if (!LLVMIsAStoreInst(LLVMGetUser(use)) || LLVMGetOperand(LLVMGetUser(use), 0) == slot)
            return false;
    return true;
}

void ptx_drop_unread_slots(LLVMValueRef function)
{
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    FOR_EACH_INSTRUCTION (slot, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(slot) && !*kiln_name_of(slot) && is_only_written(slot))
            g_ptr_array_add(unread, slot);
    FOR_EACH_VALUE (slot, unread) {
        FOR_EACH_USE (use, slot)
            LLVMInstructionEraseFromParent(LLVMGetUser(use));
        LLVMInstructionEraseFromParent(slot);
    }
}
