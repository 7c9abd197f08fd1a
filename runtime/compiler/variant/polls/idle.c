/* Waits that look like progress, since some trips do move on.
 *
 *   for (i = 0; i < n;) if (flags[i]) i++;
 *
 * A trip that writes nothing, and leaves as it was all that the exit hangs on, is repeated until
 * another unit writes. Two decisions may exclude each other, as those of a merge do, so only a trip
 * that takes a single one counts. */
#include "runtime/compiler/variant/polls/polls.h"

struct trip {
    const struct poll_cycle *cycle;
    GHashTable *same;      /* From a value to the header's phi that it equals on this trip. */
    LLVMValueRef decision; /* The one condition that it has chosen, if any. */
    bool outcome;
};

static LLVMValueRef origin_of(const struct trip *trip, LLVMValueRef value)
{
    return g_hash_table_lookup(trip->same, value);
}

/* What the value equals, given the trip's decision. */
static LLVMValueRef passed_on(const struct trip *trip, LLVMValueRef value, LLVMBasicBlockRef from)
{
    if (LLVMIsAPHINode(value))
        return kiln_incoming(value, from);
    if (LLVMIsASelectInst(value) && LLVMGetOperand(value, 0) == trip->decision)
        return LLVMGetOperand(value, trip->outcome ? 1 : 2);
    bool adds_nothing = LLVMGetInstructionOpcode(value) == LLVMAdd && !trip->outcome &&
                        poll_unconverted(LLVMGetOperand(value, 1)) == trip->decision;
    return adds_nothing ? LLVMGetOperand(value, 0) : NULL;
}

static bool changes_nothing(const struct trip *trip, LLVMBasicBlockRef latch)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(trip->cycle->loop->header); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        if (origin_of(trip, kiln_incoming(phi, latch)) != phi &&
            poll_decides_exit(trip->cycle, phi))
            return false;
    return true;
}

/* NULL if that takes another decision. */
static LLVMBasicBlockRef next_block(const struct trip *trip, LLVMBasicBlockRef block)
{
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsABranchInst(jump))
        return NULL;
    if (!LLVMIsConditional(jump))
        return LLVMGetSuccessor(jump, 0);
    if (LLVMGetCondition(jump) == trip->decision)
        return LLVMGetSuccessor(jump, trip->outcome ? 0 : 1);
    for (unsigned i = 0; i < 2; i++)
        if (!kiln_loop_has(trip->cycle->loop, LLVMGetSuccessor(jump, i)))
            return LLVMGetSuccessor(jump, 1 - i);
    return NULL;
}

static bool starts_loop(const struct poll_cycle *cycle, LLVMBasicBlockRef block)
{
    for (unsigned i = 0; i < cycle->all_loops->len; i++)
        if (((const struct kiln_loop *)cycle->all_loops->pdata[i])->header == block)
            return true;
    return false;
}

static bool is_idle(const struct poll_cycle *cycle, LLVMValueRef decision, bool outcome)
{
    g_autoptr(GHashTable) same = g_hash_table_new(NULL, NULL);
    struct trip trip = { cycle, same, decision, outcome };
    LLVMBasicBlockRef from = NULL, block = cycle->loop->header;
    bool decides = false;
    do {
        FOR_EACH_INSTRUCTION (value, block) {
            if (!LLVMIsALoadInst(value) && g_ptr_array_find(cycle->accesses, value, NULL))
                return false;
            decides |= value == decision;
            g_hash_table_insert(same, value,
                                !from && LLVMIsAPHINode(value)
                                    ? value
                                    : origin_of(&trip, passed_on(&trip, value, from)));
        }
        from = block;
        block = next_block(&trip, block);
    } while (kiln_loop_has(cycle->loop, block) && !starts_loop(cycle, block));
    return decides && block == cycle->loop->header && changes_nothing(&trip, from);
}

LLVMValueRef poll_find_idle_trip(const struct poll_cycle *cycle)
{
    g_auto(poll_spread) read = poll_spread_new(cycle);
    FOR_EACH_VALUE (load, cycle->accesses)
        if (LLVMIsALoadInst(load) && !LLVMIsAAllocaInst(kiln_pointer_root(kiln_address_of(load))))
            poll_mark(&read, load);
    poll_spread_through_data(&read);
    FOR_EACH_VALUE (test, read.values)
        if (LLVMIsACmpInst(test) && (is_idle(cycle, test, false) || is_idle(cycle, test, true)))
            return test;
    return NULL;
}
