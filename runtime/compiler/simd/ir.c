#include "runtime/compiler/simd/ir.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <string.h>

#define MARKER_PREFIX "kiln.simd."

static const char *const marker_names[] = {
    [MARKER_COLUMN] = "column.",     [MARKER_ROW] = "row.",         [MARKER_FIRST_ID] = "first_id.",
    [MARKER_ARGUMENT] = "argument.", [MARKER_PRIVATE] = "private.", [MARKER_RESTORE] = "restore.",
    [MARKER_SAVE] = "save.",         [MARKER_LEAVE] = "leave.",     [MARKER_PERMUTE] = "permute.",
    [MARKER_HOLD] = "hold.",         [MARKER_ROUND] = "round.",     [MARKER_ALWAYS] = "always.",
};

static const char *callee_name(LLVMValueRef value)
{
    size_t length;
    return LLVMIsACallInst(value) ? LLVMGetValueName2(LLVMGetCalledValue(value), &length) : "";
}

enum simd_marker simd_marker_of(LLVMValueRef value)
{
    const char *name = callee_name(value);
    if (!g_str_has_prefix(name, MARKER_PREFIX))
        return MARKER_NONE;
    for (unsigned marker = MARKER_COLUMN; marker < G_N_ELEMENTS(marker_names); marker++)
        if (g_str_has_prefix(name + strlen(MARKER_PREFIX), marker_names[marker]))
            return marker;
    return MARKER_NONE;
}

LLVMValueRef simd_build_marker(LLVMBuilderRef builder, enum simd_marker marker, LLVMTypeRef type,
                               LLVMValueRef *operands, unsigned count)
{
    LLVMTypeRef parameters[2];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(operands[i]);
    LLVMTypeRef signature = LLVMFunctionType(type, parameters, count, false);

    char *spelled = LLVMPrintTypeToString(signature);
    g_autofree char *name = g_strconcat(MARKER_PREFIX, marker_names[marker], spelled, NULL);
    LLVMDisposeMessage(spelled);

    LLVMValueRef function = LLVMGetNamedFunction(kiln_builder_module(builder), name);
    if (!function) {
        function = LLVMAddFunction(kiln_builder_module(builder), name, signature);
        kiln_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
        if (LLVMGetTypeKind(type) != LLVMVoidTypeKind) {
            kiln_add_attribute(function, LLVMAttributeFunctionIndex, "memory", 0);
            kiln_add_attribute(function, LLVMAttributeFunctionIndex, "willreturn", 0);
            kiln_add_attribute(function, LLVMAttributeFunctionIndex, "speculatable", 0);
        }
    }
    return LLVMBuildCall2(builder, signature, function, operands, count, "");
}

LLVMBuilderRef simd_builder_before(LLVMValueRef instruction)
{
    LLVMBuilderRef builder =
        LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(instruction)));
    LLVMPositionBuilderBefore(builder, instruction);
    return builder;
}

LLVMValueRef simd_first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

void simd_position_after(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilder(builder, LLVMGetInstructionParent(instruction), next);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

static LLVMValueRef integer(LLVMBuilderRef builder, unsigned bits, int64_t number)
{
    LLVMContextRef context = LLVMGetModuleContext(kiln_builder_module(builder));
    return LLVMConstInt(LLVMIntTypeInContext(context, bits), number, true);
}

LLVMValueRef simd_bool(LLVMBuilderRef builder, bool truth)
{
    return integer(builder, 1, truth);
}

LLVMValueRef simd_i32(LLVMBuilderRef builder, int64_t number)
{
    return integer(builder, 32, number);
}

LLVMValueRef simd_i64(LLVMBuilderRef builder, int64_t number)
{
    return integer(builder, 64, number);
}

unsigned simd_literal(LLVMValueRef instruction, unsigned operand)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, operand));
}

LLVMValueRef simd_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(pointer)));
    return LLVMBuildGEP2(builder, byte, pointer, &bytes, 1, "");
}

bool simd_calls(LLVMValueRef value, const char *name)
{
    const char *callee = callee_name(value);
    size_t length = strlen(name);
    return strncmp(callee, name, length) == 0 && (callee[length] == '.' || !callee[length]);
}

LLVMValueRef simd_add_function(LLVMValueRef like, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(LLVMGetGlobalParent(like), name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);

    unsigned count = LLVMGetAttributeCountAtIndex(like, LLVMAttributeFunctionIndex);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(like, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0; i < count; i++)
        if (LLVMIsStringAttribute(attributes[i]))
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attributes[i]);
    kiln_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    kiln_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    kiln_add_attribute(function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);
    return function;
}

LLVMValueRef simd_add_inlined(LLVMValueRef like, const char *name, LLVMTypeRef result,
                              GPtrArray *inputs)
{
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, inputs->len);
    for (unsigned i = 0; i < inputs->len; i++)
        types[i] = LLVMTypeOf(inputs->pdata[i]);
    LLVMValueRef function =
        simd_add_function(like, name, LLVMFunctionType(result, types, inputs->len, false));
    kiln_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    kiln_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return function;
}

uint64_t simd_size_of(LLVMModuleRef module, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

unsigned simd_component_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    default:
        return 0;
    }
}

LLVMTypeRef simd_component_type(LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

LLVMValueRef simd_extract(LLVMBuilderRef builder, LLVMValueRef composite, unsigned index)
{
    if (LLVMGetTypeKind(LLVMTypeOf(composite)) == LLVMVectorTypeKind)
        return LLVMBuildExtractElement(builder, composite, simd_i32(builder, index), "");
    return LLVMBuildExtractValue(builder, composite, index, "");
}

LLVMValueRef simd_compose(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef *components)
{
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < simd_component_count(type); i++)
        whole =
            LLVMGetTypeKind(type) == LLVMVectorTypeKind
                ? LLVMBuildInsertElement(builder, whole, components[i], simd_i32(builder, i), "")
                : LLVMBuildInsertValue(builder, whole, components[i], i, "");
    return whole;
}

LLVMValueRef simd_inserted(LLVMValueRef composite, unsigned index)
{
    while (LLVMIsAInsertElementInst(composite) || LLVMIsAInsertValueInst(composite)) {
        unsigned at = LLVMIsAInsertValueInst(composite) ? LLVMGetIndices(composite)[0]
                                                        : simd_literal(composite, 2);
        if (at == index)
            return LLVMGetOperand(composite, 1);
        composite = LLVMGetOperand(composite, 0);
    }
    return LLVMIsAConstant(composite) ? LLVMGetAggregateElement(composite, index) : NULL;
}

struct simd_gep_step simd_gep_step(LLVMValueRef gep, unsigned operand)
{
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(gep)));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 2; i <= operand; i++) {
        bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        unsigned field = is_struct ? simd_literal(gep, i) : 0;
        if (is_struct && i == operand)
            return (struct simd_gep_step){ .constant = LLVMOffsetOfElement(
                                               LLVMGetModuleDataLayout(module), type, field) };
        type = simd_component_type(type, field);
    }
    return (struct simd_gep_step){ .scale = simd_size_of(module, type) };
}

GPtrArray *simd_instructions(LLVMValueRef function)
{
    GPtrArray *instructions = g_ptr_array_new();
    FOR_EACH_IN_FUNCTION (instruction, function)
        g_ptr_array_add(instructions, instruction);
    return instructions;
}

void simd_remap_operands(LLVMValueRef instruction, GHashTable *copies)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef copy = g_hash_table_lookup(copies, LLVMGetOperand(instruction, i));
        if (copy)
            LLVMSetOperand(instruction, i, copy);
    }
}

void simd_move(LLVMValueRef instruction, LLVMBuilderRef builder)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    if (LLVMGetInstructionParent(instruction))
        LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(builder, instruction);
    LLVMInstructionSetDebugLoc(instruction, location);
}

void simd_redirect(LLVMValueRef jump, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        if (LLVMGetSuccessor(jump, i) == from)
            LLVMSetSuccessor(jump, i, to);
}

LLVMBasicBlockRef simd_split_before(LLVMValueRef instruction)
{
    LLVMBasicBlockRef back = LLVMGetInstructionParent(instruction);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    LLVMBasicBlockRef front = LLVMInsertBasicBlockInContext(context, back, "");

    /* Replacing all uses would also rewrite the phis that follow, which must keep `back`. */
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(back)));)
        simd_redirect(LLVMGetUser(use), back, front);

    g_auto(LLVMBuilderRef) builder = simd_builder_before(instruction);
    LLVMPositionBuilderAtEnd(builder, front);
    while (LLVMGetFirstInstruction(back) != instruction)
        simd_move(LLVMGetFirstInstruction(back), builder);
    LLVMBuildBr(builder, back);
    return front;
}

GPtrArray *simd_reachable(LLVMBasicBlockRef start, bool (*is_last)(LLVMBasicBlockRef))
{
    GPtrArray *blocks = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(blocks, start);
    g_hash_table_add(seen, start);
    for (unsigned next = 0; next < blocks->len; next++) {
        if (is_last && is_last(blocks->pdata[next]))
            continue;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(blocks->pdata[next]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
            if (g_hash_table_add(seen, LLVMGetSuccessor(jump, i)))
                g_ptr_array_add(blocks, LLVMGetSuccessor(jump, i));
    }
    return blocks;
}

LLVMValueRef simd_copy_instruction(LLVMBuilderRef builder, LLVMValueRef original,
                                   GHashTable *copies)
{
    if (LLVMIsAPHINode(original)) {
        LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(original), "");
        for (unsigned i = 0; i < LLVMCountIncoming(original); i++) {
            LLVMBasicBlockRef from = g_hash_table_lookup(copies, LLVMGetIncomingBlock(original, i));
            if (from)
                LLVMAddIncoming(phi, &(LLVMValueRef){ LLVMGetIncomingValue(original, i) }, &from,
                                1);
        }
        return phi;
    }
    LLVMValueRef copy = LLVMInstructionClone(original);
    simd_move(copy, builder);
    if (LLVMIsATerminatorInst(copy))
        for (unsigned i = 0; i < LLVMGetNumSuccessors(copy); i++)
            LLVMSetSuccessor(copy, i, g_hash_table_lookup(copies, LLVMGetSuccessor(copy, i)));
    return copy;
}

void simd_copy_blocks(GPtrArray *blocks, bool (*is_last)(LLVMBasicBlockRef), LLVMValueRef function,
                      GHashTable *copies)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(context);
    FOR_EACH (LLVMBasicBlockRef, block, blocks)
        g_hash_table_insert(copies, block, LLVMAppendBasicBlockInContext(context, function, ""));
    FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        LLVMPositionBuilderAtEnd(builder, g_hash_table_lookup(copies, block));
        LLVMValueRef left_out = is_last(block) ? LLVMGetBasicBlockTerminator(block) : NULL;
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction != left_out)
                g_hash_table_insert(copies, instruction,
                                    simd_copy_instruction(builder, instruction, copies));
    }
}

void simd_ask_to_unroll(LLVMValueRef jump, unsigned trips)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(jump));
    const char *word = trips ? "llvm.loop.unroll.count" : "llvm.loop.unroll.full";
    LLVMMetadataRef wish[] = {
        LLVMMDStringInContext2(context, word, strlen(word)),
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), trips, false)),
    };
    /* A loop's node begins with itself. */
    LLVMMetadataRef fields[] = { LLVMTemporaryMDNode(context, NULL, 0),
                                 LLVMMDNodeInContext2(context, wish, trips ? 2 : 1) };
    LLVMMetadataRef loop = LLVMMDNodeInContext2(context, fields, 2);
    LLVMMetadataReplaceAllUsesWith(fields[0], loop);
    LLVMSetMetadata(jump, kiln_metadata_kind(context, "llvm.loop"),
                    LLVMMetadataAsValue(context, loop));
}

void simd_set_llvm_option(const char *option)
{
    LLVMParseCommandLineOptions(2, (const char *[]){ "kiln-compile", option }, NULL);
}
