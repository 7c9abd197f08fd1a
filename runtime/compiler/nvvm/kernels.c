/* NVVM IR has several ways to say what is a kernel, and what bounds it. This adds clang's.
 *
 *   before:  {@f, "maxntidx", 8, "maxntidy", 4, "kernel", 1}
 *   after:   also {@f, "kernel", 1} {@f, "maxntidx", 32} */
#include "runtime/compiler/nvvm/nvvm.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define ANNOTATIONS "nvvm.annotations"

struct facts {
    bool is_kernel;
    uint32_t max_units; /* Zero: no bound. */
    uint32_t cluster[3];
};

static bool is_well_formed(LLVMValueRef node)
{
    unsigned count = LLVMGetMDNodeNumOperands(node);
    LLVMValueRef subject = kiln_node_operand(node, 0);
    if (!subject)
        return true; /* It has been optimised away. */
    if (count < 3 || count % 2 == 0 || !LLVMIsAGlobalValue(subject))
        return false;
    for (unsigned i = 1; i < count; i += 2) {
        unsigned length;
        LLVMValueRef key = kiln_node_operand(node, i), value = kiln_node_operand(node, i + 1);
        const char *text = key ? LLVMGetMDString(key, &length) : NULL;
        g_autofree char *name = text ? g_strndup(text, length) : NULL;
        if (!name || !value)
            return false;
        bool is_read = g_str_equal(name, "kernel") || strstr(name, "ntid");
        if (is_read && (!LLVMIsAFunction(subject) || !LLVMIsAConstantInt(value)))
            return false;
    }
    return true;
}

static void read_facts(LLVMValueRef node, struct facts *facts)
{
    for (unsigned i = 1; i < LLVMGetMDNodeNumOperands(node); i += 2) {
        unsigned length;
        const char *text = LLVMGetMDString(kiln_node_operand(node, i), &length);
        g_autofree char *name = g_strndup(text, length);
        LLVMValueRef value = LLVMIsAConstantInt(kiln_node_operand(node, i + 1));
        uint32_t number = value ? LLVMConstIntGetZExtValue(value) : 0;
        if (g_str_equal(name, "kernel"))
            facts->is_kernel = number;
        else if (g_regex_match_simple("^cluster_dim_[xyz]\\z", name, G_REGEX_RAW, 0))
            facts->cluster[name[strlen(name) - 1] - 'x'] = number;
        else if (g_str_has_prefix(name, "maxntid") || g_str_has_prefix(name, "reqntid"))
            facts->max_units = MIN((uint64_t)MAX(facts->max_units, 1) * number, UINT32_MAX);
    }
}

static struct facts facts_of(LLVMValueRef function, LLVMValueRef *nodes, unsigned count)
{
    struct facts facts = { LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv };
    for (unsigned i = 0; i < count; i++)
        if (kiln_node_operand(nodes[i], 0) == function)
            read_facts(nodes[i], &facts);
    return facts;
}

static LLVMValueRef *list_annotations(LLVMModuleRef module, unsigned *ret_count)
{
    *ret_count = LLVMGetNamedMetadataNumOperands(module, ANNOTATIONS);
    LLVMValueRef *nodes = g_new(LLVMValueRef, *ret_count);
    LLVMGetNamedMetadataOperands(module, ANNOTATIONS, nodes);
    return nodes;
}

void nvvm_read_cluster(LLVMModuleRef module, Kiln__Signature *kernel)
{
    unsigned count;
    g_autofree LLVMValueRef *nodes = list_annotations(module, &count);
    struct facts facts = facts_of(LLVMGetNamedFunction(module, kernel->symbol), nodes, count);
    if (!facts.cluster[0] && !facts.cluster[1] && !facts.cluster[2])
        return;
    kernel->n_required_cluster = 3;
    kernel->required_cluster = g_new(uint32_t, 3);
    for (unsigned d = 0; d < 3; d++)
        kernel->required_cluster[d] = MAX(facts.cluster[d], 1);
}

int nvvm_annotate_kernels(struct kiln_build *build, LLVMModuleRef module, bool *ret_lack_lines)
{
    unsigned count;
    g_autofree LLVMValueRef *nodes = list_annotations(module, &count);
    for (unsigned i = 0; i < count; i++)
        if (!is_well_formed(nodes[i]))
            return kiln_error_at(build, NULL, "entry %u of " ANNOTATIONS " is not valid", i);

    *ret_lack_lines = false;
    FOR_EACH_FUNCTION (function, module) {
        struct facts facts = facts_of(function, nodes, count);
        if (!facts.is_kernel || LLVMIsDeclaration(function))
            continue;
        LLVMTypeRef type = LLVMGlobalGetValueType(function);
        if (LLVMGetTypeKind(LLVMGetReturnType(type)) != LLVMVoidTypeKind ||
            LLVMIsFunctionVarArg(type) || !*kiln_name_of(function))
            return kiln_error_at(build, NULL,
                                 "kernel '%s' needs a name, fixed parameters and no result",
                                 kiln_name_of(function));
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        kiln_annotate(function, "kernel", 1);
        kiln_annotate(function, "maxntidx", facts.max_units);
        *ret_lack_lines |= !LLVMGetSubprogram(function);
    }
    return 0;
}
