/* What hangs on some values within a cycle: a mark spreads from them through operands, through
 * memory and through branches. */
#include "runtime/compiler/variant/polls/polls.h"

poll_spread poll_spread_new(const struct poll_cycle *cycle)
{
    return (poll_spread){ .cycle = cycle,
                          .marked = g_hash_table_new(NULL, NULL),
                          .barred = g_hash_table_new(NULL, NULL),
                          .written = g_hash_table_new(NULL, NULL),
                          .readers = g_ptr_array_copy(cycle->accesses, NULL, NULL),
                          .values = g_ptr_array_new(),
                          .branches = g_ptr_array_new() };
}

void poll_spread_done(poll_spread *spread)
{
    g_hash_table_unref(spread->marked);
    g_hash_table_unref(spread->barred);
    g_hash_table_unref(spread->written);
    g_ptr_array_unref(spread->readers);
    g_ptr_array_unref(spread->values);
    g_ptr_array_unref(spread->branches);
}

void poll_mark(poll_spread *spread, LLVMValueRef value)
{
    if ((!LLVMIsAArgument(value) && !poll_cycle_has(spread->cycle, value)) ||
        g_hash_table_contains(spread->barred, value) || !g_hash_table_add(spread->marked, value))
        return;
    bool branches = LLVMIsABranchInst(value) || LLVMIsASwitchInst(value);
    g_ptr_array_add(branches ? spread->branches : spread->values, value);
}

static void mark_readers_of(poll_spread *spread, LLVMValueRef writer)
{
    for (int i = 0; i < LLVMGetNumOperands(writer); i++) {
        LLVMValueRef pointer = LLVMGetOperand(writer, i);
        if (!poll_writes_through(writer, i) ||
            !g_hash_table_add(spread->written, kiln_pointer_root(pointer)))
            continue;
        FOR_EACH_VALUE (access, spread->readers)
            if (poll_source(access) && poll_share_root(poll_source(access), pointer))
                poll_mark(spread, access);
    }
}

void poll_spread_through_data(poll_spread *spread)
{
    while (spread->values_done < spread->values->len) {
        LLVMValueRef value = spread->values->pdata[spread->values_done++];
        /* An atomic's mark is that of its result, and says nothing of what it writes. */
        if (!LLVMIsAArgument(value) && !poll_is_atomic_update(value) &&
            !poll_is_recursion(spread->cycle, value))
            mark_readers_of(spread, value);
        FOR_EACH_USE (use, value) {
            LLVMValueRef user = LLVMGetUser(use);
            poll_mark(spread, user);
            /* A retry only writes back what it computes from its own read. */
            bool stores = LLVMIsAAtomicRMWInst(user) || (LLVMIsAAtomicCmpXchgInst(user) &&
                                                         LLVMIsConstant(LLVMGetOperand(user, 1)));
            if (stores && poll_cycle_has(spread->cycle, user))
                mark_readers_of(spread, user);
        }
    }
}

static bool only_traps(LLVMBasicBlockRef block)
{
    enum { MAX_STEPS = 4 };
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < MAX_STEPS && LLVMGetNumSuccessors(jump) == 1; i++)
        jump = LLVMGetBasicBlockTerminator(LLVMGetSuccessor(jump, 0));
    return LLVMIsAUnreachableInst(jump);
}

/* A failed assertion ends the launch, and is no way out of a wait. */
bool poll_is_exit(const struct kiln_loop *loop, LLVMBasicBlockRef block)
{
    return !kiln_loop_has(loop, block) && !only_traps(block);
}

static bool has_exit(const struct kiln_loop *loop)
{
    for (unsigned i = 0; i < loop->blocks->len; i++) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(loop->blocks->pdata[i]);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(jump); k++)
            if (poll_is_exit(loop, LLVMGetSuccessor(jump, k)))
                return true;
    }
    return false;
}

/* Marks the phis that tell apart the ways from the blocks of `sides`, or with NULL all. */
static void mark_joins(poll_spread *spread, LLVMBasicBlockRef block, GHashTable *sides)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        LLVMValueRef first = NULL;
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            if (sides && !g_hash_table_contains(sides, LLVMGetIncomingBlock(phi, i)))
                continue;
            first = first ? first : LLVMGetIncomingValue(phi, i);
            if (LLVMGetIncomingValue(phi, i) != first)
                poll_mark(spread, phi);
        }
    }
}

/* Adds the blocks that follow in this trip, or the next trip's header. False at an exit. */
static bool add_successors(poll_spread *spread, LLVMBasicBlockRef block, GHashTable *ahead)
{
    const struct kiln_loop *loop = spread->cycle->loop;
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(jump, i);
        if (poll_is_exit(loop, next))
            return false;
        if (next == loop->header || kiln_loop_place(loop, next) > kiln_loop_place(loop, block))
            g_hash_table_add(ahead, next);
        else if (kiln_loop_has(loop, next)) /* The branch decides how far an inner loop gets. */
            mark_joins(spread, next, NULL);
    }
    return true;
}

/* Follows both sides of a marked branch until they meet. Says whether one leaves the loop first. */
static bool branch_decides_exit(poll_spread *spread, LLVMBasicBlockRef start)
{
    const struct kiln_loop *loop = spread->cycle->loop;
    g_autoptr(GHashTable) sides = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ahead = g_hash_table_new(NULL, NULL);
    g_hash_table_add(sides, start);
    if (!add_successors(spread, start, ahead))
        return true;
    for (unsigned i = kiln_loop_place(loop, start) + 1; i <= loop->blocks->len; i++) {
        LLVMBasicBlockRef block = loop->blocks->pdata[i % loop->blocks->len];
        if (!g_hash_table_remove(ahead, block))
            continue;
        mark_joins(spread, block, sides);
        if (g_hash_table_size(ahead) == 0)
            break;
        g_hash_table_add(sides, block);
        FOR_EACH_INSTRUCTION (instruction, block)
            mark_readers_of(spread, instruction);
        if (!add_successors(spread, block, ahead))
            return true;
    }
    return false;
}

LLVMValueRef poll_spread_to_exit(poll_spread *spread)
{
    /* A recursion has no exit, nor has a loop that only a trap ends. There any branch may decide.
     */
    bool is_endless = !has_exit(spread->cycle->loop);
    for (;;) {
        poll_spread_through_data(spread);
        if (spread->branches_done == spread->branches->len)
            return NULL;
        LLVMValueRef branch = spread->branches->pdata[spread->branches_done++];
        if (is_endless || branch_decides_exit(spread, LLVMGetInstructionParent(branch)))
            return branch;
    }
}

bool poll_decides_exit(const struct poll_cycle *cycle, LLVMValueRef value)
{
    g_auto(poll_spread) spread = poll_spread_new(cycle);
    g_ptr_array_set_size(spread.readers, 0);
    poll_mark(&spread, value);
    return poll_spread_to_exit(&spread);
}
