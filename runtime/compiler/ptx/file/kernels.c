/* Kernels' signatures. PTX does not say what a parameter points to, and seldom that it is a
 * pointer, so both are read from its uses. */
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/ptx/file/file.h"

static const struct ptx_declaration *declaration_at(const struct ptx_function *kernel, unsigned i)
{
    return &g_array_index(kernel->parameters, struct ptx_declaration, i);
}

/* Compilers start each with the kernel's own name. */
static const char *short_name(const char *name, const char *kernel)
{
    return g_str_has_prefix(name, kernel) && g_str_has_prefix(name + strlen(kernel), "_param_")
               ? name + strlen(kernel) + 1
               : name;
}

static void pass_by_value(LLVMValueRef function, unsigned index,
                          const struct ptx_declaration *declared)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAddAttributeAtIndex(
        function, index + 1,
        LLVMCreateTypeAttribute(LLVMGetTypeContext(declared->type), kind,
                                LLVMArrayType2(declared->type, declared->count)));
    kiln_add_attribute(function, index + 1, "align", declared->alignment);
}

static LLVMTypeRef type_with_pointers(const struct ptx_function *kernel)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(kernel->value));
    g_autoptr(GHashTable) pointers = ptx_find_pointer_parameters(kernel->value);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, kernel->parameters->len);
    for (unsigned i = 0; i < kernel->parameters->len; i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel->value, i);
        types[i] = LLVMTypeOf(parameter);
        if (types[i] == LLVMInt64TypeInContext(context) &&
            (declaration_at(kernel, i)->is_pointer || g_hash_table_contains(pointers, parameter)))
            types[i] = LLVMPointerTypeInContext(context, KILN_SPACE_GENERIC);
    }
    return LLVMFunctionType(LLVMVoidTypeInContext(context), types, kernel->parameters->len, false);
}

void ptx_type_parameters(struct ptx_function *kernel)
{
    LLVMValueRef old = kernel->value;
    LLVMModuleRef module = LLVMGetGlobalParent(old);
    LLVMValueRef typed = LLVMAddFunction(module, "", type_with_pointers(kernel));
    g_autofree char *symbol = g_strdup(kiln_name_of(old));
    LLVMSetLinkage(typed, LLVMGetLinkage(old));
    LLVMSetSubprogram(typed, LLVMGetSubprogram(old));
    kiln_add_attribute(typed, LLVMAttributeFunctionIndex, "convergent", 0);
    kiln_add_attribute(typed, LLVMAttributeFunctionIndex, "nounwind", 0);
    FOR_EACH_BLOCK (block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(typed, block);
    }

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    LLVMValueRef first = kiln_first_instruction(typed);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    kiln_build_before(builder, first);
    for (unsigned i = 0; i < kernel->parameters->len; i++) {
        const struct ptx_declaration *declared = declaration_at(kernel, i);
        LLVMValueRef before = LLVMGetParam(old, i), after = LLVMGetParam(typed, i);
        const char *name = short_name(declared->name, symbol);
        LLVMSetValueName2(after, name, strlen(name));
        if (declared->is_array)
            pass_by_value(typed, i, declared);
        LLVMReplaceAllUsesWith(before, LLVMBuildPtrToInt(builder, after, LLVMTypeOf(before), ""));
    }
    LLVMReplaceAllUsesWith(old, typed);
    LLVMDeleteFunction(old);
    LLVMSetValueName2(typed, symbol, strlen(symbol));
    kernel->value = typed;
}

static bool is_real(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ||
           LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

/* A user that takes the bits as another type or takes a part of them, or NULL. */
static LLVMValueRef next_view(LLVMValueRef bits)
{
    FOR_EACH_USE (use, bits) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsABitCastInst(user) || LLVMIsAExtractElementInst(user))
            return user;
    }
    return NULL;
}

/* Accesses only move bits, but a real's come from a cast or go to one, perhaps by way of a list. */
static LLVMTypeRef meant_type(LLVMValueRef bits)
{
    while (!is_real(LLVMTypeOf(bits)) &&
           (LLVMIsABitCastInst(bits) || LLVMIsAInsertElementInst(bits)))
        bits = LLVMGetOperand(bits, LLVMIsABitCastInst(bits) ? 0 : 1);
    while (!is_real(LLVMTypeOf(bits)) && !LLVMIsAConstant(bits) && next_view(bits))
        bits = next_view(bits);
    return LLVMTypeOf(bits);
}

/* That of some access through the pointer, a real if there is one; or NULL. */
static LLVMTypeRef element_behind(LLVMValueRef parameter)
{
    LLVMTypeRef found = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pointers = g_ptr_array_new();
    g_ptr_array_add(pointers, parameter);
    FOR_EACH_VALUE (pointer, pointers) {
        FOR_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use), bits = NULL;
            if (LLVMIsALoadInst(user))
                bits = user;
            else if (LLVMIsAStoreInst(user))
                bits = LLVMGetOperand(user, 0);
            else if (LLVMIsACallInst(user) && LLVMGetNumArgOperands(user) > 1)
                bits = LLVMGetOperand(user, 1); /* An atomic operation. */
            else if (LLVMTypeOf(user) == LLVMTypeOf(pointer) && g_hash_table_add(seen, user))
                g_ptr_array_add(pointers, user);
            if (bits && (!found || !is_real(found)))
                found = kiln_scalar_type(meant_type(bits));
        }
    }
    return found;
}

/* `element` may be NULL. */
static void describe_type(Kiln__ParameterType *type, LLVMTypeRef element, bool is_pointer)
{
    static const struct {
        const char *name;
        Kiln__Scalar scalar;
        unsigned bytes;
    } scalars[] = {
        { "char", KILN__SCALAR__SCALAR_INT8, 1 },     { "short", KILN__SCALAR__SCALAR_INT16, 2 },
        { "int", KILN__SCALAR__SCALAR_INT32, 4 },     { "long", KILN__SCALAR__SCALAR_INT64, 8 },
        { "float", KILN__SCALAR__SCALAR_FLOAT32, 4 }, { "double", KILN__SCALAR__SCALAR_FLOAT64, 8 },
    };
    enum { INTEGERS = 4 };
    unsigned index = 0;
    if (element && is_real(element))
        index = INTEGERS + (LLVMGetTypeKind(element) == LLVMDoubleTypeKind);
    else if (element && LLVMGetTypeKind(element) == LLVMIntegerTypeKind)
        while (index + 1 < INTEGERS && 8 * scalars[index].bytes < LLVMGetIntTypeWidth(element))
            index++;
    type->name = g_strconcat(scalars[index].name, is_pointer ? "*" : "", NULL);
    type->scalar = scalars[index].scalar;
    type->size = scalars[index].bytes;
}

static uint32_t *extents_of(const uint32_t *extents, size_t *ret_count)
{
    *ret_count = extents[0] ? 3 : 0;
    return g_memdup2(extents, 3 * sizeof *extents);
}

static void complete_signature(const struct ptx_function *kernel, Kiln__Signature *signature)
{
    signature->required_block = extents_of(kernel->required_block, &signature->n_required_block);
    signature->required_cluster =
        extents_of(kernel->required_cluster, &signature->n_required_cluster);
    signature->max_units_per_block =
        kernel->max_block[0] * kernel->max_block[1] * kernel->max_block[2];
    for (unsigned i = 0; i < signature->n_parameters; i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel->value, i);
        Kiln__ParameterType *type = signature->types[i];
        uint32_t bytes = signature->parameters[i]->size;
        if (signature->parameters[i]->kind == KILN__PARAMETER__KIND__POINTER) {
            describe_type(type, element_behind(parameter), true);
        } else if (declaration_at(kernel, i)->is_array || bytes > sizeof(uint64_t)) {
            type->name = "struct";
            type->size = bytes;
        } else {
            describe_type(type, meant_type(parameter), false);
        }
    }
}

void ptx_describe_kernels(const struct ptx_file *file, Kiln__Module *message)
{
    for (unsigned i = 0; i < file->kernels->len; i++)
        kiln_annotate(((struct ptx_function *)file->kernels->pdata[i])->value, "kernel", 1);
    kiln_read_signatures(file->module, message);
    for (size_t i = 0; i < message->n_kernels; i++)
        complete_signature(g_hash_table_lookup(file->functions, message->kernels[i]->symbol),
                           message->kernels[i]);
}
