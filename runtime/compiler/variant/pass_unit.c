/* Gives the unit, as a new first parameter, to each function that is not inlined and needs it for
 * an operation. Those operations get their code at once: no engine looks inside such a function. */
#include "runtime/compiler/ops.h"
#include "runtime/compiler/variant/variant.h"

#include <string.h>

static void copy_attributes(LLVMValueRef from, LLVMAttributeIndex index, LLVMValueRef to,
                            LLVMAttributeIndex new_index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, new_index, attributes[i]);
}

static LLVMValueRef with_unit(LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    unsigned count = LLVMCountParamTypes(type);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
    types[0] = LLVMPointerTypeInContext(LLVMGetTypeContext(type), KILN_SPACE_GENERIC);
    LLVMGetParamTypes(type, types + 1);
    LLVMValueRef wider = LLVMAddFunction(
        LLVMGetGlobalParent(function), kiln_name_of(function),
        LLVMFunctionType(LLVMGetReturnType(type), types, count + 1, LLVMIsFunctionVarArg(type)));
    LLVMSetLinkage(wider, LLVMInternalLinkage);
    copy_attributes(function, LLVMAttributeFunctionIndex, wider, LLVMAttributeFunctionIndex);
    kiln_remove_attribute(wider, LLVMAttributeFunctionIndex, "memory");
    for (unsigned i = 1; i <= count; i++)
        copy_attributes(function, i, wider, i + 1);
    kiln_move_body(function, wider, 1);
    return wider;
}

static void call_with_unit(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef callee)
{
    unsigned count = LLVMGetNumArgOperands(call);
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count + 1);
    operands[0] = LLVMGetParam(kiln_function_of(call), KILN_KERNEL_UNIT);
    for (unsigned i = 0; i < count; i++)
        operands[i + 1] = LLVMGetOperand(call, i);
    kiln_build_before(builder, call);
    kiln_replace_instruction(call, LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee,
                                                  operands, count + 1, ""));
}

/* The operations, and then every function but the kernel that reaches one. */
static GPtrArray *find_needy(const struct kiln_variant *variant)
{
    GPtrArray *needy = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, variant->kernel);
    FOR_EACH_FUNCTION (function, variant->module)
        if (kiln_op_declared_by(function))
            g_ptr_array_add(needy, function);
    FOR_EACH_VALUE (function, needy) {
        g_autoptr(GPtrArray) calls = kiln_calls_of(function);
        FOR_EACH_VALUE (call, calls)
            if (g_hash_table_add(seen, kiln_function_of(call)))
                g_ptr_array_add(needy, kiln_function_of(call));
    }
    return needy;
}

/* Unless a call says so itself, LLVM overlooks that it copies a struct, and drops the stores that
 * fill it. Calls that Kiln builds, here or in place of one through a pointer, do not say so yet. */
static void declare_copies(LLVMValueRef function)
{
    for (unsigned i = 1; i <= LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value = kiln_attribute(function, i, "byval");
        g_autoptr(GPtrArray) calls = kiln_calls_of(by_value ? function : NULL);
        FOR_EACH_VALUE (call, calls)
            LLVMAddCallSiteAttribute(call, i, by_value);
    }
}

void kiln_pass_unit(struct kiln_variant *variant)
{
    g_autoptr(GPtrArray) needy = find_needy(variant);
    g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE (function, needy)
        if (!LLVMIsDeclaration(function))
            g_hash_table_insert(replacements, function, with_unit(function));

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(variant->module);
    FOR_EACH_VALUE (function, needy) {
        LLVMValueRef wider = g_hash_table_lookup(replacements, function);
        if (!wider)
            continue;
        g_autoptr(GPtrArray) calls = kiln_calls_of(function);
        FOR_EACH_VALUE (call, calls)
            call_with_unit(builder, call, wider);
        LLVMDeleteFunction(function);
        kiln_lower_ops(wider);
    }
    FOR_EACH_FUNCTION (function, variant->module)
        declare_copies(function);
}
