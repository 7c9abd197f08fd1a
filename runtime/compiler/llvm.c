#include "runtime/compiler/llvm.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

int kiln_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *pipeline,
                    struct kiln_failure *failure)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error)
        return 0;

    char *message = LLVMGetErrorMessage(error);
    int code = KILN_FAIL(failure, BUILD, "LLVM cannot run the passes %s: %s", pipeline, message);
    LLVMDisposeErrorMessage(message);
    return code;
}

bool kiln_is_debug_word(const char *word)
{
    g_auto(GStrv) words = g_strsplit(g_getenv("KILN_DEBUG") ?: "", ",", -1);
    return g_strv_contains((const char *const *)words, word);
}

bool kiln_debug_number(const char *name, uint64_t *ret)
{
    g_autofree char *words = g_strconcat(",", g_getenv("KILN_DEBUG"), NULL);
    g_autofree char *start = g_strconcat(",", name, "=", NULL);
    const char *word = strstr(words, start);
    *ret = word ? g_ascii_strtoull(word + strlen(start), NULL, 10) : 0;
    return word;
}

bool kiln_debugging(const char *word)
{
    return kiln_is_debug_word(word) || kiln_is_debug_word("all");
}

bool kiln_skipping(const char *pass)
{
    g_autofree char *word = g_strconcat("no-", pass, NULL);
    return kiln_is_debug_word(word);
}

void kiln_note_time(const char *step)
{
    if (kiln_debugging("time"))
        (void)fprintf(stderr, "; %s ended at %.1f ms of CPU time\n", step,
                      1e3 * (double)clock() / CLOCKS_PER_SEC);
}

int kiln_after_pass(LLVMModuleRef module, const char *pass, struct kiln_failure *failure)
{
    if (!g_getenv("KILN_DEBUG"))
        return 0;
    kiln_note_time(pass);
    if (kiln_debugging(pass)) {
        char *text = LLVMPrintModuleToString(module);
        (void)fprintf(stderr, "; After %s\n%s", pass, text);
        LLVMDisposeMessage(text);
    }

    char *message = NULL;
    int code = 0;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        code = KILN_FAIL(failure, BUILD, "Kiln's pass %s left invalid code: %s", pass, message);
    LLVMDisposeMessage(message);
    return code;
}

static LLVMValueRef first_instruction_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef kiln_first_instruction(LLVMValueRef function)
{
    return first_instruction_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef kiln_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    return first_instruction_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

LLVMValueRef kiln_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

const char *kiln_name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

static unsigned declared_constant_kind(LLVMValueRef variable)
{
    return kiln_metadata_kind(LLVMGetTypeContext(LLVMTypeOf(variable)), "kiln.constant");
}

void kiln_mark_declared_constant(LLVMValueRef variable)
{
    LLVMGlobalSetMetadata(variable, declared_constant_kind(variable),
                          LLVMMDNodeInContext2(LLVMGetTypeContext(LLVMTypeOf(variable)), NULL, 0));
}

bool kiln_is_declared_constant(LLVMValueRef variable)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    bool found = false;
    for (unsigned i = 0; i < count; i++)
        found |= LLVMValueMetadataEntriesGetKind(entries, i) == declared_constant_kind(variable);
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

unsigned kiln_space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

LLVMValueRef kiln_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

GPtrArray *kiln_calls_of(LLVMValueRef function)
{
    GPtrArray *calls = g_ptr_array_new();
    if (!function)
        return calls;
    FOR_EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && use == LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1))
            g_ptr_array_add(calls, user);
    }
    return calls;
}

static LLVMTypeRef variable_type(LLVMValueRef variable)
{
    return LLVMIsAAllocaInst(variable) ? LLVMGetAllocatedType(variable)
                                       : LLVMGlobalGetValueType(variable);
}

uint64_t kiln_variable_bytes(LLVMModuleRef module, LLVMValueRef variable)
{
    LLVMValueRef count =
        LLVMIsAAllocaInst(variable) ? LLVMIsAConstantInt(LLVMGetOperand(variable, 0)) : NULL;
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), variable_type(variable)) *
           (count ? LLVMConstIntGetZExtValue(count) : 1);
}

uint64_t kiln_variable_alignment(LLVMModuleRef module, LLVMValueRef variable)
{
    return MAX(LLVMGetAlignment(variable),
               LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), variable_type(variable)));
}

bool kiln_is_load_or_store(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) || LLVMIsAStoreInst(value);
}

LLVMValueRef kiln_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned way = 0;
    while (LLVMGetIncomingBlock(phi, way) != from)
        way++;
    return LLVMGetIncomingValue(phi, way);
}

bool kiln_is_plain_access(LLVMValueRef value)
{
    return kiln_is_load_or_store(value) && LLVMGetOrdering(value) == LLVMAtomicOrderingNotAtomic;
}

unsigned kiln_address_operand(LLVMValueRef access)
{
    return LLVMIsAStoreInst(access) ? 1 : 0;
}

LLVMValueRef kiln_address_of(LLVMValueRef access)
{
    return LLVMGetOperand(access, kiln_address_operand(access));
}

LLVMTypeRef kiln_accessed_type(LLVMValueRef access)
{
    if (LLVMIsALoadInst(access))
        return LLVMTypeOf(access);
    return LLVMTypeOf(LLVMGetOperand(access, 1 - kiln_address_operand(access)));
}

LLVMValueRef kiln_pointer_root(LLVMValueRef pointer)
{
    for (;;) {
        LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                         : LLVMGetInstructionOpcode(pointer);
        if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast && opcode != LLVMBitCast)
            return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
}

static LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void kiln_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                        uint64_t value)
{
    LLVMAddAttributeAtIndex(
        function, index,
        LLVMCreateEnumAttribute(context_of(function), attribute_kind(name), value));
}

void kiln_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

LLVMAttributeRef kiln_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void kiln_set_text_attribute(LLVMValueRef function, const char *name, const char *value)
{
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context_of(function), name, strlen(name), value, strlen(value)));
}

const char *kiln_text_attribute(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
    if (!attribute)
        return NULL;
    unsigned length;
    const char *value = LLVMGetStringAttributeValue(attribute, &length);
    return length ? value : "";
}

unsigned kiln_metadata_kind(LLVMContextRef context, const char *name)
{
    return LLVMGetMDKindIDInContext(context, name, strlen(name));
}

LLVMValueRef kiln_node_operand(LLVMValueRef node, unsigned index)
{
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

LLVMValueRef kiln_attached_node(LLVMValueRef function, const char *kind)
{
    LLVMContextRef context = context_of(function);
    unsigned wanted = kiln_metadata_kind(context, kind);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef node = NULL;
    for (size_t i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

void kiln_annotate(LLVMValueRef function, const char *name, uint32_t number)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMMetadataRef fields[] = {
        LLVMValueAsMetadata(function), LLVMMDStringInContext2(context, name, strlen(name)),
        LLVMValueAsMetadata(kiln_constant(LLVMInt32TypeInContext(context), number))
    };
    LLVMAddNamedMetadataOperand(
        module, "nvvm.annotations",
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, G_N_ELEMENTS(fields))));
}

void kiln_mark_invariant(LLVMValueRef load)
{
    LLVMContextRef context = context_of(load);
    LLVMSetMetadata(load, kiln_metadata_kind(context, "invariant.load"),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

LLVMBuilderRef kiln_new_builder(LLVMModuleRef module)
{
    return LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
}

LLVMModuleRef kiln_builder_module(LLVMBuilderRef builder)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

void kiln_build_before(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef kiln_build_local(LLVMBuilderRef builder, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    g_auto(LLVMBuilderRef) at_entry = LLVMCreateBuilderInContext(context_of(function));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(at_entry, entry, LLVMGetFirstInstruction(entry));
    return LLVMBuildAlloca(at_entry, type, "");
}

LLVMValueRef kiln_build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t bytes)
{
    if (bytes == 0)
        return pointer;
    LLVMContextRef context = context_of(pointer);
    LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), bytes, false);
    return LLVMBuildInBoundsGEP2(builder, LLVMInt8TypeInContext(context), pointer, &offset, 1, "");
}

LLVMValueRef kiln_build_overloaded(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                                   unsigned overload_count, LLVMValueRef *operands)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef intrinsic =
        LLVMGetIntrinsicDeclaration(kiln_builder_module(builder), id, overloads, overload_count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, operands,
                          LLVMCountParams(intrinsic), "");
}

LLVMValueRef kiln_build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef *operands)
{
    return kiln_build_overloaded(builder, name, &(LLVMTypeRef){ LLVMTypeOf(operands[0]) }, 1,
                                 operands);
}

LLVMTypeRef kiln_scalar_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

LLVMTypeRef kiln_shaped_like(LLVMTypeRef element, LLVMTypeRef like)
{
    return kiln_scalar_type(like) == like ? element
                                          : LLVMVectorType(element, LLVMGetVectorSize(like));
}

LLVMValueRef kiln_constant(LLVMTypeRef type, int64_t value)
{
    LLVMValueRef scalar = LLVMConstInt(kiln_scalar_type(type), value, true);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return scalar;
    unsigned count = LLVMGetVectorSize(type);
    g_autofree LLVMValueRef *lanes = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = scalar;
    return LLVMConstVector(lanes, count);
}

void kiln_replace_instruction(LLVMValueRef instruction, LLVMValueRef value)
{
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

void kiln_move_body(LLVMValueRef from, LLVMValueRef to, unsigned first)
{
    FOR_EACH_BLOCK (block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
    for (unsigned i = 0; i < LLVMCountParams(from); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(from, i), LLVMGetParam(to, first + i));
    LLVMSetSubprogram(to, LLVMGetSubprogram(from));
    LLVMSetSubprogram(from, NULL);
}
