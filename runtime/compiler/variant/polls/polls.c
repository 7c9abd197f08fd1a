/* Makes a unit yield before each further trip of a loop, or each further call of a recursion, whose
 * end hangs on what another unit writes. No read is moved across a yield. */
#include "runtime/compiler/variant/polls/polls.h"

#include "runtime/compiler/calls.h"
#include "runtime/compiler/variant/variant.h"

#include <llvm-c/DebugInfo.h>

static bool feeds_itself(const struct poll_cycle *cycle, LLVMValueRef phi)
{
    g_auto(poll_spread) spread = poll_spread_new(cycle);
    poll_mark(&spread, phi);
    poll_spread_through_data(&spread);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (g_hash_table_contains(spread.marked, LLVMGetIncomingValue(phi, i)))
            return true;
    return false;
}

/* Whether a trip may leave something behind, even if no other unit writes. */
static bool does_work(const struct poll_cycle *cycle)
{
    FOR_EACH_VALUE (value, cycle->instructions)
        if (LLVMIsAStoreInst(value) || LLVMIsAMemIntrinsic(value) || poll_calls_function(value) ||
            (poll_is_atomic_update(value) && !LLVMGetFirstUse(value)) ||
            (LLVMIsAPHINode(value) && feeds_itself(cycle, value)))
            return true;
    return false;
}

/* The instruction at which it polls, or NULL. */
static LLVMValueRef find_poll(const struct kiln_variant *variant, const struct kiln_loop *loop,
                              const GPtrArray *all_loops, GPtrArray *recursions)
{
    g_autoptr(GPtrArray) instructions = g_ptr_array_new();
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();
    struct poll_cycle cycle = { loop, all_loops, recursions, instructions, accesses };
    for (unsigned i = 0; i < loop->blocks->len; i++) {
        FOR_EACH_INSTRUCTION (instruction, loop->blocks->pdata[i]) {
            g_ptr_array_add(instructions, instruction);
            if (kiln_is_load_or_store(instruction) || poll_is_atomic_update(instruction) ||
                LLVMIsAMemIntrinsic(instruction) ||
                (poll_calls_function(instruction) && !poll_is_recursion(&cycle, instruction)))
                g_ptr_array_add(accesses, instruction);
        }
    }
    LLVMValueRef poll = accesses->len ? poll_find_fresh(&cycle) ?: poll_find_plain(&cycle) : NULL;
    variant->manifest->polls_at_work |= poll && does_work(&cycle);
    return poll;
}

static void yield_before(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef poll)
{
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(poll)
                                              ?: LLVMInstructionGetDebugLoc(instruction));
    kiln_build_dialect_op(builder, KILN_OP_YIELD, NULL);
}

static bool visit_loop(const struct kiln_variant *variant, const struct kiln_loop *loop,
                       const GPtrArray *all_loops, LLVMBuilderRef builder)
{
    LLVMValueRef poll = find_poll(variant, loop, all_loops, NULL);
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(loop->header))
        if (poll && builder && kiln_loop_has(loop, LLVMGetInstructionParent(LLVMGetUser(use))))
            yield_before(builder, LLVMGetUser(use), poll);
    return poll;
}

static bool leads_to(LLVMValueRef call, LLVMValueRef function)
{
    g_auto(kiln_calls) calls = kiln_calls_from(kiln_callee(call));
    return g_ptr_array_find(calls.functions, function, NULL);
}

static bool visit_recursion(const struct kiln_variant *variant, LLVMValueRef function,
                            const GPtrArray *all_loops, LLVMBuilderRef builder)
{
    g_autoptr(GPtrArray) recursions = g_ptr_array_new();
    FOR_EACH_IN_FUNCTION (call, function)
        if (poll_calls_function(call) && leads_to(call, function))
            g_ptr_array_add(recursions, call);
    if (recursions->len == 0)
        return false;

    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    FOR_EACH_BLOCK (block, function) {
        g_hash_table_insert(places, block, GUINT_TO_POINTER(blocks->len));
        g_ptr_array_add(blocks, block);
    }
    struct kiln_loop body = { LLVMGetEntryBasicBlock(function), blocks, places };
    LLVMValueRef poll = find_poll(variant, &body, all_loops, recursions);
    FOR_EACH_VALUE (call, recursions)
        if (poll && builder)
            yield_before(builder, call, poll);
    return poll;
}

/* Says whether anything polls. With a builder, also puts the yields in. */
static bool visit_polls(const struct kiln_variant *variant, LLVMBuilderRef builder)
{
    bool any = false;
    FOR_EACH_FUNCTION (function, variant->module) {
        if (LLVMIsDeclaration(function))
            continue;
        g_autoptr(GPtrArray) loops = kiln_find_loops(function);
        for (unsigned i = 0; i < loops->len; i++)
            any |= visit_loop(variant, loops->pdata[i], loops, builder);
        if (variant->deep_stack && function != variant->kernel)
            any |= visit_recursion(variant, function, loops, builder);
    }
    return any;
}

/* The blocks that units can reach, given the branches whose conditions are constant. */
static GHashTable *live_blocks(LLVMValueRef function)
{
    GHashTable *live = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, LLVMGetEntryBasicBlock(function));
    for (unsigned next = 0; next < work->len; next++) {
        LLVMBasicBlockRef block = work->pdata[next];
        if (!g_hash_table_add(live, block))
            continue;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        LLVMValueRef known = LLVMIsABranchInst(jump) && LLVMIsConditional(jump)
                                 ? LLVMIsAConstantInt(LLVMGetCondition(jump))
                                 : NULL;
        for (unsigned side = 0; side < LLVMGetNumSuccessors(jump); side++)
            if (!known || side == (unsigned)LLVMIsNull(known))
                g_ptr_array_add(work, LLVMGetSuccessor(jump, side));
    }
    return live;
}

/* A sleep makes a kernel one that polls, and each of libcu++'s atomic operations has one on a path
 * that is never taken. */
static void drop_dead_sleeps(LLVMValueRef function)
{
    g_autoptr(GPtrArray) sleeps = g_ptr_array_new();
    FOR_EACH_IN_FUNCTION (instruction, function)
        if (kiln_op_of(instruction) == KILN_OP_YIELD)
            g_ptr_array_add(sleeps, instruction);
    g_autoptr(GHashTable) live = sleeps->len ? live_blocks(function) : NULL;
    FOR_EACH_VALUE (sleep, sleeps)
        if (!g_hash_table_contains(live, LLVMGetInstructionParent(sleep)))
            LLVMInstructionEraseFromParent(sleep);
}

int kiln_yield_in_polls(struct kiln_variant *variant)
{
    FOR_EACH_FUNCTION (function, variant->module)
        drop_dead_sleeps(function);
    if (!visit_polls(variant, NULL))
        return 0;
    /* A loop gets one back edge, so that lanes come together before they yield. That edge gets a
     * block of its own, so a unit that need not wait does not yield. */
    KILN_TRY(kiln_run_passes(variant->module, variant->machine,
                             "function(loop-simplify,break-crit-edges)", &variant->build->failure));
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    visit_polls(variant, builder);
    return 0;
}
