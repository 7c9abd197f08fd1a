/* Which reads can see what another unit writes while a loop runs, and so may be waited on. */
#include "runtime/compiler/calls.h"
#include "runtime/compiler/variant/polls.h"

static bool is_atomic_update(LLVMValueRef value)
{
    return LLVMIsAAtomicRMWInst(value) || LLVMIsAAtomicCmpXchgInst(value);
}

bool kiln_is_fresh_read(LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction))
        return is_atomic_update(instruction);
    return (LLVMGetVolatile(instruction) ||
            LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic) &&
           !LLVMIsAAllocaInst(kiln_pointer_root(LLVMGetOperand(instruction, 0)));
}

static bool calls_fresh_read(LLVMValueRef instruction)
{
    LLVMValueRef callee = kiln_callee(instruction);
    if (!callee || LLVMIsDeclaration(callee))
        return false;
    g_auto(kiln_calls) calls = kiln_calls_from(callee);
    FOR_EACH_VALUE (function, calls.functions)
        FOR_EACH_IN_FUNCTION (inner, function)
            if (kiln_is_fresh_read(inner))
                return true;
    return false;
}

/* Nothing has merged equal expressions yet. */
static bool computed_alike(LLVMValueRef a, LLVMValueRef b, unsigned depth)
{
    if (a == b)
        return true;
    if (depth == 0 || !LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) || LLVMIsAPHINode(a) ||
        LLVMIsAAllocaInst(a) || LLVMGetInstructionOpcode(a) != LLVMGetInstructionOpcode(b) ||
        LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(a); i++)
        if (!computed_alike(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
            return false;
    return true;
}

static bool same_address(LLVMValueRef access, LLVMValueRef other)
{
    enum { MAX_DEPTH = 12 };
    return computed_alike(LLVMGetOperand(access, 0), LLVMGetOperand(other, 0), MAX_DEPTH);
}

struct retry {
    const struct kiln_loop *loop;
    LLVMValueRef swap;
    GHashTable *seen;
    GPtrArray *reads;
};

/* Whether `value` is, after the first trip, just what was last read from the swap's address. */
static bool is_last_read(struct retry *retry, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || !kiln_loop_has(retry->loop, LLVMGetInstructionParent(value)))
        return false;
    if (!g_hash_table_add(retry->seen, value))
        return true;
    if (LLVMIsALoadInst(value) || is_atomic_update(value)) {
        g_ptr_array_add(retry->reads, value);
        return same_address(value, retry->swap);
    }
    if (LLVMIsACastInst(value) || LLVMIsAExtractValueInst(value) || LLVMIsAFreezeInst(value))
        return is_last_read(retry, LLVMGetOperand(value, 0));
    if (LLVMIsASelectInst(value))
        return is_last_read(retry, LLVMGetOperand(value, 1)) &&
               is_last_read(retry, LLVMGetOperand(value, 2));
    if (!LLVMIsAPHINode(value))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
        if (kiln_loop_has(retry->loop, LLVMGetIncomingBlock(value, i)) &&
            !LLVMIsUndef(LLVMGetIncomingValue(value, i)) &&
            !is_last_read(retry, LLVMGetIncomingValue(value, i)))
            return false;
    return true;
}

/* A swap that expects what it last saw fails only if another unit has made progress. */
static void excuse_retry(const struct kiln_loop *loop, LLVMValueRef swap, GHashTable *reads)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    struct retry retry = { loop, swap, seen, own };
    if (!is_last_read(&retry, LLVMGetOperand(swap, 1)) || own->len == 0 ||
        kiln_loop_can_skip(loop, LLVMGetInstructionParent(swap)))
        return;
    g_ptr_array_add(own, swap);
    FOR_EACH_VALUE (read, own)
        g_hash_table_remove(reads, read);
}

/* A counter that hands out work moves on with each trip, unless the loop also moves it back. */
static bool draws_ticket(LLVMValueRef read, const GPtrArray *all)
{
    if (!LLVMIsAAtomicRMWInst(read) || !LLVMIsAConstantInt(LLVMGetOperand(read, 1)) ||
        LLVMIsNull(LLVMGetOperand(read, 1)) ||
        (LLVMGetAtomicRMWBinOp(read) != LLVMAtomicRMWBinOpAdd &&
         LLVMGetAtomicRMWBinOp(read) != LLVMAtomicRMWBinOpSub))
        return false;
    LLVMValueRef counter = kiln_pointer_root(LLVMGetOperand(read, 0));
    FOR_EACH_VALUE (other, all)
        if (other != read && is_atomic_update(other) &&
            kiln_pointer_root(LLVMGetOperand(other, 0)) == counter)
            return false;
    return true;
}

GHashTable *kiln_polled_reads(const struct kiln_loop *loop)
{
    GHashTable *reads = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (unsigned i = 0; i < loop->blocks->len; i++) {
        FOR_EACH_INSTRUCTION (instruction, loop->blocks->pdata[i]) {
            if (kiln_is_fresh_read(instruction) || calls_fresh_read(instruction)) {
                g_hash_table_add(reads, instruction);
                g_ptr_array_add(all, instruction);
            }
        }
    }
    FOR_EACH_VALUE (read, all) {
        if (LLVMIsAAtomicCmpXchgInst(read))
            excuse_retry(loop, read, reads);
        else if (draws_ticket(read, all))
            g_hash_table_remove(reads, read);
    }
    return reads;
}
