/* Makes an access to some components of a vector in memory touch those alone, as on a GPU.
 *
 *   before:  store (insert (load p), x, 1), p
 *   after:   store x, p + 1
 *
 * Otherwise units that set different components of one vector undo each other's work. Needs the
 * code as clang made it, where the load comes just before its use. */
#include "runtime/compiler/variant/variant.h"

/* The load that gives `user` its first operand, and serves nothing else. */
static LLVMValueRef own_load(LLVMValueRef user)
{
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(user, 0));
    if (!load || LLVMGetNextUse(LLVMGetFirstUse(load)) ||
        LLVMIsAAllocaInst(kiln_pointer_root(LLVMGetOperand(load, 0))))
        return NULL;
    return load;
}

static bool only_shuffles_between(LLVMValueRef first, LLVMValueRef last)
{
    LLVMValueRef at = LLVMGetNextInstruction(first);
    while (LLVMIsAShuffleVectorInst(at) || LLVMIsAInsertElementInst(at))
        at = LLVMGetNextInstruction(at);
    return at == last;
}

static LLVMValueRef number(LLVMValueRef like, int value)
{
    return kiln_constant(LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(like))), value);
}

/* Accesses one component of what `load` reads: a store of `value`, or with NULL a load. */
static LLVMValueRef build_access(LLVMBuilderRef builder, LLVMValueRef load, LLVMValueRef index,
                                 LLVMValueRef value)
{
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(load));
    LLVMValueRef address = LLVMBuildGEP2(builder, type, LLVMGetOperand(load, 0), &index, 1, "");
    LLVMValueRef access = value ? LLVMBuildStore(builder, value, address)
                                : LLVMBuildLoad2(builder, type, address, "");
    /* The first component keeps the vector's alignment, for the checker to test. */
    unsigned alignment = LLVMGetAlignment(load);
    LLVMSetAlignment(access,
                     LLVMIsNull(index) ? alignment : MIN(LLVMGetAlignment(access), alignment));
    LLVMSetVolatile(access, LLVMGetVolatile(load));
    return access;
}

/* Whether each component either stays where it is or comes from the second operand. */
static bool only_replaces(LLVMValueRef shuffle)
{
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    if (LLVMIsUndef(LLVMGetOperand(shuffle, 1)) || (int)LLVMGetNumMaskElements(shuffle) != count)
        return false;
    for (int i = 0; i < count; i++)
        if (LLVMGetMaskValue(shuffle, i) != i && LLVMGetMaskValue(shuffle, i) < count)
            return false;
    return true;
}

static void narrow_store(LLVMBuilderRef builder, LLVMValueRef store)
{
    LLVMValueRef whole = LLVMGetOperand(store, 0);
    bool inserts = LLVMIsAInsertElementInst(whole);
    if (!inserts && !(LLVMIsAShuffleVectorInst(whole) && only_replaces(whole)))
        return;
    LLVMValueRef load = own_load(whole), fresh = LLVMGetOperand(whole, 1);
    if (!load || LLVMGetOperand(load, 0) != LLVMGetOperand(store, 1) ||
        LLVMGetNextUse(LLVMGetFirstUse(whole)) || !only_shuffles_between(load, store))
        return;

    kiln_build_before(builder, store);
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(whole));
    if (inserts)
        build_access(builder, load, LLVMGetOperand(whole, 2), fresh);
    for (int i = 0; !inserts && i < count; i++) {
        int from = LLVMGetMaskValue(whole, i) - count;
        if (from >= 0)
            build_access(builder, load, number(load, i),
                         LLVMBuildExtractElement(builder, fresh, number(load, from), ""));
    }
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(whole);
    LLVMInstructionEraseFromParent(load);
}

static void narrow_load(LLVMBuilderRef builder, LLVMValueRef part)
{
    LLVMValueRef load = own_load(part);
    bool extracts = LLVMIsAExtractElementInst(part);
    if (!load || LLVMGetNextInstruction(load) != part)
        return;
    unsigned count = extracts ? 0 : LLVMGetNumMaskElements(part);
    if (!extracts &&
        (count >= LLVMGetVectorSize(LLVMTypeOf(load)) || !LLVMIsUndef(LLVMGetOperand(part, 1))))
        return;

    kiln_build_before(builder, load);
    LLVMValueRef value = extracts ? build_access(builder, load, LLVMGetOperand(part, 1), NULL)
                                  : LLVMGetPoison(LLVMTypeOf(part));
    for (unsigned i = 0; i < count; i++) {
        int from = LLVMGetMaskValue(part, i);
        if (from >= 0 && from < (int)LLVMGetVectorSize(LLVMTypeOf(load)))
            value = LLVMBuildInsertElement(builder, value,
                                           build_access(builder, load, number(load, from), NULL),
                                           number(load, (int)i), "");
    }
    kiln_replace_instruction(part, value);
    LLVMInstructionEraseFromParent(load);
}

void kiln_narrow_components(struct kiln_variant *variant)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    FOR_EACH_FUNCTION (function, variant->module)
        FOR_EACH_IN_FUNCTION (instruction, function) {
            /* A whole load does no harm, except that the checker would see a race. */
            if (LLVMIsAStoreInst(instruction))
                narrow_store(builder, instruction);
            else if (variant->key->checked && (LLVMIsAExtractElementInst(instruction) ||
                                               LLVMIsAShuffleVectorInst(instruction)))
                narrow_load(builder, instruction);
        }
}
