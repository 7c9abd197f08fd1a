/* Takes one kernel, and what it calls, out of a module, and retargets it from nvptx64 to the host.
 * The two lay out all types alike, and the host treats every address space as its only one. */
#include "runtime/compiler/variant/variant.h"

#include <string.h>

static void remove_text_attributes(LLVMValueRef function)
{
    unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0; i < count; i++) {
        unsigned length;
        if (!LLVMIsStringAttribute(attributes[i]))
            continue;
        const char *name = LLVMGetStringAttributeKind(attributes[i], &length);
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, length);
    }
}

static void retarget_function(LLVMValueRef function)
{
    remove_text_attributes(function);
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    kiln_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    if (LLVMIsDeclaration(function))
        return;
    kiln_add_attribute(function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);
    kiln_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    FOR_EACH_IN_FUNCTION (instruction, function)
        if (LLVMIsACallInst(instruction))
            LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
}

int kiln_load_kernel(struct kiln_variant *variant)
{
    struct kiln_build *build = variant->build;
    const char *symbol = variant->signature->symbol;
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", build->context), stored;
    LLVMAddFunction(module, symbol,
                    LLVMFunctionType(LLVMVoidTypeInContext(build->context), NULL, 0, false));
    ProtobufCBinaryData bitcode = variant->source->bitcode;
    KILN_TRY(kiln_read_lazily(build, bitcode.data, bitcode.len, &stored));
    KILN_TRY(kiln_link_into(module, stored));
    LLVMValueRef kernel = LLVMGetNamedFunction(module, symbol);
    if (!kernel || LLVMIsDeclaration(kernel) ||
        LLVMCountParams(kernel) != variant->signature->n_parameters)
        return KILN_FAIL(&build->failure, BUILD, "the module is damaged: it lacks the code of %s",
                         variant->signature->name);

    LLVMSetTarget(module, LLVMGetTargetMachineTriple(variant->machine));
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(variant->machine));
    FOR_EACH_FUNCTION (function, module)
        retarget_function(function);
    variant->module = module;
    variant->kernel = kernel;
    return 0;
}
