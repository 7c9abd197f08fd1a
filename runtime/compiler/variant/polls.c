/* Makes a unit yield on each further trip of a loop whose exit hangs on what another unit writes.
 *
 * A mark spreads from the loop's polled reads through values, through memory and through branches.
 * The loop polls if the mark reaches a branch that decides whether the loop is left. */
#include "runtime/compiler/variant/polls.h"

#include "runtime/compiler/ops.h"
#include "runtime/compiler/variant/variant.h"

#include <llvm-c/DebugInfo.h>

struct spread {
    const struct kiln_loop *loop;
    GHashTable *marked;
    GPtrArray *work;
};

static void mark(struct spread *spread, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value) && kiln_loop_has(spread->loop, LLVMGetInstructionParent(value)) &&
        g_hash_table_add(spread->marked, value))
        g_ptr_array_add(spread->work, value);
}

static void mark_readers(struct spread *spread, LLVMValueRef pointer)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user))
            mark(spread, user);
        else if (kiln_pointer_root(user) != user && LLVMGetOperand(user, 0) == pointer)
            mark_readers(spread, user);
    }
}

/* A failed assertion ends the launch, and is no way out of a wait. */
static bool only_traps(LLVMBasicBlockRef block)
{
    enum { MAX_STEPS = 4 };
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < MAX_STEPS && LLVMGetNumSuccessors(jump) == 1; i++)
        jump = LLVMGetBasicBlockTerminator(LLVMGetSuccessor(jump, 0));
    return LLVMIsAUnreachableInst(jump);
}

/* Marks the phis that tell apart the ways from the blocks of `region`. */
static void mark_joins(struct spread *spread, LLVMBasicBlockRef block, GHashTable *region)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        LLVMValueRef first = NULL;
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            if (!g_hash_table_contains(region, LLVMGetIncomingBlock(phi, i)))
                continue;
            first = first ? first : LLVMGetIncomingValue(phi, i);
            if (LLVMGetIncomingValue(phi, i) != first)
                mark(spread, phi);
        }
    }
}

/* Adds the blocks that follow in this trip, or the next trip's header. False at an exit. */
static bool add_successors(const struct kiln_loop *loop, LLVMBasicBlockRef block, GHashTable *ahead)
{
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(jump, i);
        if (!kiln_loop_has(loop, next) && !only_traps(next))
            return false;
        if (next == loop->header || kiln_loop_place(loop, next) > kiln_loop_place(loop, block))
            g_hash_table_add(ahead, next);
    }
    return true;
}

/* Follows both sides of a marked branch until they meet. Says whether one leaves the loop first. */
static bool branch_decides_exit(struct spread *spread, LLVMBasicBlockRef start)
{
    const struct kiln_loop *loop = spread->loop;
    g_autoptr(GHashTable) region = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ahead = g_hash_table_new(NULL, NULL);
    g_hash_table_add(region, start);
    if (!add_successors(loop, start, ahead))
        return true;
    for (unsigned i = kiln_loop_place(loop, start) + 1; i <= loop->blocks->len; i++) {
        LLVMBasicBlockRef block = loop->blocks->pdata[i % loop->blocks->len];
        if (!g_hash_table_remove(ahead, block))
            continue;
        mark_joins(spread, block, region);
        if (g_hash_table_size(ahead) == 0)
            break;
        g_hash_table_add(region, block);
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMIsAStoreInst(instruction))
                mark(spread, instruction);
        if (!add_successors(loop, block, ahead))
            return true;
    }
    return false;
}

/* The branch at which the loop polls, or NULL. */
static LLVMValueRef find_poll(const struct kiln_loop *loop)
{
    g_autoptr(GHashTable) marked = kiln_polled_reads(loop);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    for (unsigned i = 0; i < loop->blocks->len && g_hash_table_size(marked) > work->len; i++)
        FOR_EACH_INSTRUCTION (instruction, loop->blocks->pdata[i])
            if (g_hash_table_contains(marked, instruction))
                g_ptr_array_add(work, instruction);

    struct spread spread = { loop, marked, work };
    FOR_EACH_VALUE (value, work) {
        if (LLVMIsATerminatorInst(value) &&
            branch_decides_exit(&spread, LLVMGetInstructionParent(value)))
            return value;
        LLVMValueRef root =
            LLVMIsAStoreInst(value) ? kiln_pointer_root(LLVMGetOperand(value, 1)) : NULL;
        if (root && g_hash_table_add(written, root))
            mark_readers(&spread, root);
        FOR_EACH_USE (use, value)
            if (!kiln_is_fresh_read(LLVMGetUser(use)))
                mark(&spread, LLVMGetUser(use));
    }
    return NULL;
}

static void yield_at_back_edges(LLVMBuilderRef builder, const struct kiln_loop *loop,
                                LLVMValueRef poll)
{
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(loop->header)) {
        LLVMValueRef jump = LLVMGetUser(use);
        if (!kiln_loop_has(loop, LLVMGetInstructionParent(jump)))
            continue;
        LLVMPositionBuilderBefore(builder, jump);
        LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(poll));
        kiln_build_dialect_op(builder, KILN_OP_YIELD, NULL);
    }
}

/* With a builder, also puts the yields in. */
static bool visit_polls(LLVMModuleRef module, LLVMBuilderRef builder)
{
    bool any = false;
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        g_autoptr(GPtrArray) loops = kiln_find_loops(function);
        for (unsigned i = 0; i < loops->len; i++) {
            LLVMValueRef poll = find_poll(loops->pdata[i]);
            if (poll && builder)
                yield_at_back_edges(builder, loops->pdata[i], poll);
            any |= poll != NULL;
        }
    }
    return any;
}

int kiln_yield_in_polls(struct kiln_variant *variant)
{
    if (!visit_polls(variant->module, NULL))
        return 0;
    /* A back edge gets a block of its own, so a unit that need not wait does not yield. */
    KILN_TRY(kiln_run_passes(variant->module, variant->machine, "function(break-crit-edges)",
                             &variant->build->failure));
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    visit_polls(variant->module, builder);
    return 0;
}
