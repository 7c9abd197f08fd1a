/* Gives a branch a block of its own to end in, where it shares one with other paths.
 *
 *   before:  if (done) { if (lane == 0) unlock(); goto next; }  ...  next: x = phi(a, a, b)
 *   after:   if (done) { if (lane == 0) unlock(); join: goto next; }  ...  next: x = phi(a, b)
 *
 * Otherwise lanes seem to bring different values to `next`. A branch on one then seems to part the
 * warp, and the operations under it need fibers. */
#include "runtime/compiler/simd/plan.h"

/* The one block that follows all that `branch` dominates, or NULL. Lists the blocks that go there.
 */
static LLVMBasicBlockRef only_exit(const struct flow *flow, const struct node *branch,
                                   GHashTable *join_of, GPtrArray *ret_from)
{
    LLVMBasicBlockRef exit = NULL;
    for (unsigned i = branch->order; i < branch->tree_end; i++) {
        const struct node *node = flow->nodes->pdata[i];
        LLVMBasicBlockRef block = g_hash_table_lookup(join_of, node);
        if (block)
            i = node->tree_end - 1;
        else
            block = node->block;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAReturnInst(jump))
            return NULL;
        for (unsigned side = 0; side < LLVMGetNumSuccessors(jump); side++) {
            const struct node *to =
                g_hash_table_lookup(flow->node_of, LLVMGetSuccessor(jump, side));
            if (to->order >= branch->order && to->order < branch->tree_end)
                continue;
            if (exit && exit != to->block)
                return NULL;
            exit = to->block;
            g_ptr_array_add(ret_from, block);
        }
    }
    return exit;
}

/* LLVM-C cannot take an edge out of a phi. */
static void split_phi(LLVMValueRef phi, GPtrArray *from, LLVMBasicBlockRef join)
{
    g_auto(LLVMBuilderRef) builder = simd_builder_before(phi);
    LLVMValueRef outer = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(join));
    LLVMValueRef inner = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
    LLVMValueRef common = kiln_incoming(phi, from->pdata[0]);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        bool is_inner = g_ptr_array_find(from, block, NULL);
        LLVMAddIncoming(is_inner ? inner : outer, &value, &block, 1);
        if (is_inner && value != common)
            common = inner;
    }
    LLVMAddIncoming(outer, &common, &join, 1);
    if (common != inner)
        LLVMInstructionEraseFromParent(inner);
    kiln_replace_instruction(phi, outer);
}

static LLVMBasicBlockRef add_join(const struct simd_plan *plan, LLVMBasicBlockRef exit,
                                  GPtrArray *from)
{
    LLVMBasicBlockRef join = LLVMInsertBasicBlockInContext(plan->context, exit, "");
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(plan->context);
    LLVMPositionBuilderAtEnd(builder, join);
    LLVMBuildBr(builder, exit);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(exit), next; LLVMIsAPHINode(phi); phi = next) {
        next = LLVMGetNextInstruction(phi);
        split_phi(phi, from, join);
    }
    FOR_EACH (LLVMBasicBlockRef, block, from)
        simd_redirect(LLVMGetBasicBlockTerminator(block), exit, join);
    return join;
}

void simd_separate_joins(struct simd_plan *plan)
{
    struct flow *flow = flow_new(plan->task->kernel);
    g_autoptr(GHashTable) join_of = g_hash_table_new(NULL, NULL);
    for (unsigned i = flow->nodes->len; i-- > 0;) {
        struct node *branch = flow->nodes->pdata[i];
        g_autoptr(GPtrArray) from = g_ptr_array_new();
        LLVMBasicBlockRef exit =
            branch->successors->len > 1 ? only_exit(flow, branch, join_of, from) : NULL;
        if (exit && from->len > 1)
            g_hash_table_insert(join_of, branch, add_join(plan, exit, from));
    }
    flow_free(flow);
}
