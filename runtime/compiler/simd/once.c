/* Moves work that is done once for a block into a function, which stays scalar code.
 *
 *   before:  if (once_begin()) { body; once_end(); }
 *   after:   barrier; kiln.once(what the body uses)
 *
 * The first chunk to get there makes the call. Chunks run in turn, so no other has gone past it,
 * and a second barrier is not needed. */
#include "runtime/compiler/simd/plan.h"

#include "runtime/compiler/location.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool ends_body(LLVMBasicBlockRef block)
{
    LLVMValueRef last = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    return last && kiln_op_of(last) == KILN_OP_ONCE_END;
}

static LLVMValueRef only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

/* The units that sit out must get the same values as the one that does the work. */
static bool leaves_values(LLVMBasicBlockRef end)
{
    LLVMBasicBlockRef block = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(end), 0);
    while (only_user(LLVMBasicBlockAsValue(block))) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        if (LLVMGetNumSuccessors(jump) != 1)
            return LLVMGetNumSuccessors(jump) != 0;
        block = LLVMGetSuccessor(jump, 0);
    }
    FOR_EACH_PHI (phi, block)
        if (LLVMCountIncoming(phi) == 2 && !LLVMIsALoadInst(LLVMGetIncomingValue(phi, 0)) &&
            !LLVMIsALoadInst(LLVMGetIncomingValue(phi, 1)) && !ends_body(block) &&
            LLVMGetIncomingValue(phi, 0) != LLVMGetIncomingValue(phi, 1))
            return true;
    return false;
}

static bool is_inside(LLVMValueRef instruction, GPtrArray *body)
{
    return g_ptr_array_find(body, LLVMGetInstructionParent(instruction), NULL);
}

static bool is_only_used_inside(LLVMValueRef value, GPtrArray *body)
{
    FOR_EACH_USE (use, value)
        if (!is_inside(LLVMGetUser(use), body))
            return false;
    return true;
}

/* Sorts what the body takes from outside into `inputs` and `variables`, which it alone uses. */
static void find_inputs(GPtrArray *body, GPtrArray *inputs, GPtrArray *variables)
{
    FOR_EACH (LLVMBasicBlockRef, block, body)
        FOR_EACH_INSTRUCTION (instruction, block)
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
                LLVMValueRef operand = LLVMGetOperand(instruction, i);
                if (!LLVMIsAArgument(operand) &&
                    (!LLVMIsAInstruction(operand) || is_inside(operand, body)))
                    continue;
                bool own = LLVMIsAAllocaInst(operand) && is_only_used_inside(operand, body);
                if (!g_ptr_array_find(own ? variables : inputs, operand, NULL))
                    g_ptr_array_add(own ? variables : inputs, operand);
            }
}

static LLVMValueRef build_function(const struct simd_plan *plan, LLVMBasicBlockRef before,
                                   GPtrArray *body, GPtrArray *inputs, GPtrArray *variables)
{
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, inputs->len);
    for (unsigned i = 0; i < inputs->len; i++)
        types[i] = LLVMTypeOf(inputs->pdata[i]);
    LLVMValueRef function = simd_add_function(
        plan->task->kernel, SIMD_ONCE_PREFIX,
        LLVMFunctionType(LLVMVoidTypeInContext(plan->context), types, inputs->len, false));

    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(plan->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(plan->context, function, ""));
    /* A body that starts with a loop has phis that name the block before it. */
    g_hash_table_insert(copies, before, LLVMGetInsertBlock(builder));
    for (unsigned i = 0; i < inputs->len; i++)
        g_hash_table_insert(copies, inputs->pdata[i], LLVMGetParam(function, i));
    FOR_EACH (LLVMValueRef, variable, variables) {
        LLVMValueRef copy = LLVMInstructionClone(variable);
        simd_move(copy, builder);
        g_hash_table_insert(copies, variable, copy);
    }
    simd_copy_blocks(body, ends_body, function, copies);
    LLVMBuildBr(builder, g_hash_table_lookup(copies, body->pdata[0]));

    g_autoptr(GPtrArray) instructions = simd_instructions(function);
    FOR_EACH (LLVMValueRef, instruction, instructions) {
        simd_remap_operands(instruction, copies);
        if (kiln_op_of(instruction) == KILN_OP_ONCE_END) {
            LLVMPositionBuilderAtEnd(builder, LLVMGetInstructionParent(instruction));
            LLVMInstructionEraseFromParent(instruction);
            LLVMBuildRetVoid(builder);
        }
    }
    return function;
}

/* Without debug information of its own, a fault in the function would have no line. */
static void locate(const struct simd_plan *plan, LLVMValueRef function, LLVMValueRef begin)
{
    LLVMMetadataRef location = kiln_user_location(begin);
    if (!location)
        return;
    unsigned line = LLVMDILocationGetLine(location);
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(plan->module);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC11, file, "", 0, true, "", 0, 0,
                                   "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0,
                                   "", 0);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(
        builder, file, SIMD_ONCE_PREFIX, strlen(SIMD_ONCE_PREFIX), "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero), true, true, line,
        LLVMDIFlagZero, true);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    LLVMSetSubprogram(function, scope);
    location = LLVMDIBuilderCreateDebugLocation(plan->context, line,
                                                LLVMDILocationGetColumn(location), scope, NULL);
    FOR_EACH_IN_FUNCTION (instruction, function)
        LLVMInstructionSetDebugLoc(instruction, location);
}

static int outline(const struct simd_plan *plan, LLVMValueRef begin, struct kiln_failure *failure)
{
    LLVMValueRef test = LLVMIsAICmpInst(only_user(begin));
    LLVMValueRef branch = test ? LLVMIsABranchInst(only_user(test)) : NULL;
    if (!branch || !LLVMIsNull(LLVMGetOperand(test, 1)))
        return simd_refuse(failure, begin, "a once-per-block operation is not a plain `if`");
    unsigned taken = LLVMGetICmpPredicate(test) == LLVMIntEQ;
    g_autoptr(GPtrArray) body = simd_reachable(LLVMGetSuccessor(branch, taken), ends_body);

    g_auto(LLVMBuilderRef) builder = simd_builder_before(branch);
    FOR_EACH (LLVMBasicBlockRef, block, body) {
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)) ||
            block == LLVMGetInstructionParent(branch) || (ends_body(block) && leaves_values(block)))
            return simd_refuse(failure, begin, "a once-per-block operation sets a unit's variable");
        FOR_EACH_INSTRUCTION (instruction, block)
            if (simd_is_query(instruction))
                simd_move(instruction, builder);
    }

    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_ptr_array_add(inputs, LLVMGetParam(plan->task->kernel, KERNEL_UNIT));
    find_inputs(body, inputs, variables);
    LLVMValueRef function =
        build_function(plan, LLVMGetInstructionParent(branch), body, inputs, variables);
    locate(plan, function, begin);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(begin));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function,
                   (LLVMValueRef *)inputs->pdata, inputs->len, "");

    LLVMPositionBuilderBefore(builder, begin);
    kiln_build_op(builder, KILN_OP_SYNC_BLOCK, &(LLVMValueRef){ LLVMGetOperand(begin, 0) });
    kiln_replace_instruction(begin, LLVMConstNull(LLVMTypeOf(begin)));
    return 0;
}

int simd_outline_once(struct simd_plan *plan, struct kiln_failure *failure)
{
    g_autoptr(GPtrArray) instructions = simd_instructions(plan->task->kernel);
    FOR_EACH (LLVMValueRef, instruction, instructions)
        if (kiln_op_of(instruction) == KILN_OP_ONCE_END)
            simd_split_before(LLVMGetNextInstruction(instruction));
    FOR_EACH (LLVMValueRef, instruction, instructions)
        if (kiln_op_of(instruction) == KILN_OP_ONCE_BEGIN && outline(plan, instruction, failure))
            return failure->code;
    return 0;
}
