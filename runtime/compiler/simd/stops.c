/* Gives a stop to each barrier, to each yield, and to the warp operations that follow one: lanes
 * may leave a poll at different times. Each stop jumps straight on, until polls.c diverts it. */
#include "runtime/compiler/simd/stops.h"

enum { MOST_WARP_STOPS = 64 }; /* Each adds an edge for every live value. */

static bool follows_barrier_in_trip(const struct node *node)
{
    for (const struct node *before = node; before && node->loop && flow_in_loop(before, node->loop);
         before = before->dominator)
        FOR_EACH_INSTRUCTION (instruction, before->block)
            if (simd_is_barrier(instruction))
                return true;
    return false;
}

/* Where all units meet in each trip, only other blocks need a turn, and the yield is enough. */
static GPtrArray *yields_to_hold(LLVMValueRef kernel)
{
    GPtrArray *yields = g_ptr_array_new();
    struct flow *flow = flow_new(kernel);
    FOR_EACH (const struct node *, node, flow->nodes)
        FOR_EACH_INSTRUCTION (yield, node->block)
            if (kiln_op_of(yield) == KILN_OP_YIELD && !follows_barrier_in_trip(node))
                g_ptr_array_add(yields, yield);
    flow_free(flow);
    return yields;
}

static struct stop *add_stop(GPtrArray *stops, LLVMValueRef cause, LLVMBasicBlockRef block)
{
    struct stop *stop = g_new(struct stop, 1);
    *stop = (struct stop){ .cause = cause, .block = block };
    g_ptr_array_add(stops, stop);
    return stop;
}

/* Makes `from` go to a new stop if `condition` holds, and that stop to `then`. */
static LLVMBasicBlockRef branch_to_stop(LLVMBuilderRef builder, LLVMBasicBlockRef from,
                                        LLVMValueRef condition, LLVMBasicBlockRef then)
{
    LLVMBasicBlockRef on = next_block(from);
    LLVMBasicBlockRef stop =
        LLVMInsertBasicBlockInContext(LLVMGetTypeContext(LLVMTypeOf(condition)), on, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(from));
    LLVMPositionBuilderAtEnd(builder, from);
    LLVMBuildCondBr(builder, condition, stop, on);
    LLVMPositionBuilderAtEnd(builder, stop);
    LLVMBuildBr(builder, then);
    return stop;
}

static void stop_at_barrier(GPtrArray *stops, LLVMValueRef barrier)
{
    simd_split_before(LLVMGetNextInstruction(barrier));
    LLVMBasicBlockRef front = simd_split_before(barrier);
    simd_split_before(LLVMGetBasicBlockTerminator(front));
    add_stop(stops, barrier, front);
}

/* The loop stays whole behind a test that never fails. So the shapes see that units leave it at
 * different times, even if all read one flag, and warps.c sees all that lanes may do. */
static void stop_at_yield(GPtrArray *stops, LLVMValueRef yield)
{
    LLVMBasicBlockRef block = simd_split_before(LLVMGetNextInstruction(yield));
    g_auto(LLVMBuilderRef) builder = simd_builder_before(yield);
    LLVMValueRef always =
        simd_build_marker(builder, MARKER_ALWAYS, LLVMTypeOf(simd_bool(builder, true)), NULL, 0);
    add_stop(stops, yield, branch_to_stop(builder, block, always, next_block(block)));
}

static void stop_at_warp_operation(GPtrArray *stops, LLVMValueRef operation)
{
    g_auto(LLVMBuilderRef) builder = simd_builder_before(operation);
    LLVMValueRef mask = LLVMGetOperand(operation, 0);
    LLVMValueRef absent = kiln_build_local(builder, LLVMTypeOf(mask));
    LLVMValueRef approach = LLVMBuildStore(
        builder, LLVMBuildNot(builder, active_lanes(builder, operation), ""), absent);
    LLVMValueRef lanes = LLVMBuildLoad2(builder, LLVMTypeOf(mask), absent, "");
    LLVMValueRef waits = LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, mask, lanes, ""), "");
    simd_split_before(lanes);
    LLVMBasicBlockRef test = simd_split_before(operation);
    struct stop *stop = add_stop(stops, operation, branch_to_stop(builder, test, waits, test));
    stop->absent = absent;
    stop->approach = approach;
}

static bool may_lack_lanes(LLVMValueRef operation)
{
    LLVMValueRef mask = LLVMGetOperand(operation, 0);
    return kiln_op_of(operation) != KILN_OP_WARP_ACTIVE &&
           (kiln_op_of(mask) != KILN_OP_WARP_ACTIVE ||
            LLVMGetInstructionParent(mask) != LLVMGetInstructionParent(operation));
}

/* No lane is held once its whole warp has met, until one polls again. */
static bool ends_with_none_held(LLVMBasicBlockRef block)
{
    FOR_EACH_INSTRUCTION (instruction, block)
        if (simd_is_barrier(instruction) || simd_names_whole_warp(instruction))
            return true;
    return false;
}

/* The warp operations that a lane may reach from a poll while others are still held. */
static GPtrArray *warp_operations_after(GPtrArray *yields)
{
    GPtrArray *operations = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (LLVMValueRef, yield, yields) {
        g_autoptr(GPtrArray) blocks =
            simd_reachable(next_block(LLVMGetInstructionParent(yield)), ends_with_none_held);
        FOR_EACH (LLVMBasicBlockRef, block, blocks) {
            bool is_open = g_hash_table_add(seen, block);
            FOR_EACH_INSTRUCTION (instruction, block) {
                if (is_open && simd_is_warp_operation(instruction))
                    g_ptr_array_add(operations, instruction);
                is_open &= !simd_names_whole_warp(instruction);
            }
        }
    }
    return operations;
}

int simd_add_stops(LLVMValueRef kernel, GPtrArray *stops, struct kiln_failure *failure)
{
    g_autoptr(GPtrArray) yields = yields_to_hold(kernel);
    if (yields->len == 0)
        return 0;
    g_autoptr(GPtrArray) instructions = simd_instructions(kernel);
    FOR_EACH (LLVMValueRef, instruction, instructions)
        if (simd_is_barrier(instruction))
            stop_at_barrier(stops, instruction);
    FOR_EACH (LLVMValueRef, yield, yields)
        stop_at_yield(stops, yield);

    g_autoptr(GPtrArray) operations = warp_operations_after(yields);
    unsigned most = stops->len + MOST_WARP_STOPS;
    FOR_EACH (LLVMValueRef, operation, operations) {
        if (kiln_op_of(operation) == KILN_OP_SUB_GROUP)
            return simd_refuse(failure, operation, "a sub-group function follows a poll");
        if (may_lack_lanes(operation))
            stop_at_warp_operation(stops, operation);
        if (stops->len > most)
            return simd_refuse(failure, operation, "more than 64 warp operations follow a poll");
    }
    return 0;
}
