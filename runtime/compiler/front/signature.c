/* Kernels as they are declared: names, parameters and attributes. */
#include "proto/device_limits.h"
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/location.h"
#include "runtime/device/image.h"

#include <inttypes.h>
#include <string.h>

static char *text_of(LLVMValueRef string)
{
    unsigned length = 0;
    const char *text = string ? LLVMGetMDString(string, &length) : NULL;
    return g_strndup(length ? text : "", length);
}

static uint32_t number_at(LLVMValueRef node, unsigned index)
{
    return LLVMConstIntGetZExtValue(kiln_node_operand(node, index));
}

static Kiln__Parameter__Kind kind_of(LLVMValueRef pointer)
{
    return kiln_space_of(pointer) == KILN_SPACE_SHARED ? KILN__PARAMETER__KIND__SHARED
                                                       : KILN__PARAMETER__KIND__POINTER;
}

/* Packs the parameter after `*end`, as a member of a struct would be. */
static void pack(Kiln__Parameter *parameter, uint64_t size, uint64_t alignment, uint64_t *end)
{
    uint64_t offset = kiln_align(*end, alignment);
    /* A kernel with so many bytes of parameters is refused at each launch. */
    parameter->offset = MIN(offset, INT32_MAX);
    parameter->size = MIN(size, INT32_MAX);
    *end = offset + size;
}

static Kiln__Parameter *read_parameter(LLVMValueRef kernel, unsigned index, uint64_t *end)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    LLVMValueRef value = LLVMGetParam(kernel, index);
    LLVMAttributeRef by_value = kiln_attribute(kernel, index + 1, "byval");
    LLVMAttributeRef aligned = by_value ? kiln_attribute(kernel, index + 1, "align") : NULL;
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(value);

    Kiln__Parameter *parameter = KILN_NEW(Kiln__Parameter, KILN__PARAMETER__INIT);
    const char *name = kiln_name_of(value);
    parameter->name = *name ? g_strdup(name) : g_strdup_printf("arg%u", index);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        parameter->kind = kind_of(value);
    pack(parameter, LLVMABISizeOfType(layout, type),
         aligned ? LLVMGetEnumAttributeValue(aligned) : LLVMABIAlignmentOfType(layout, type), end);
    return parameter;
}

static char *opencl_fact(LLVMValueRef kernel, const char *kind, unsigned index)
{
    return text_of(kiln_node_operand(kiln_attached_node(kernel, kind), index));
}

static Kiln__ImageType image_type_named(const char *name)
{
    static const struct {
        const char *name;
        Kiln__ImageType type;
    } images[] = {
        { "image1d_t", KILN__IMAGE_TYPE__IMAGE_1D },
        { "image1d_buffer_t", KILN__IMAGE_TYPE__IMAGE_1D },
        { "image1d_array_t", KILN__IMAGE_TYPE__IMAGE_1D_ARRAY },
        { "image2d_t", KILN__IMAGE_TYPE__IMAGE_2D },
        { "image2d_depth_t", KILN__IMAGE_TYPE__IMAGE_2D },
        { "image2d_array_t", KILN__IMAGE_TYPE__IMAGE_2D_ARRAY },
        { "image2d_array_depth_t", KILN__IMAGE_TYPE__IMAGE_2D_ARRAY },
        { "image3d_t", KILN__IMAGE_TYPE__IMAGE_3D },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        if (g_str_equal(name, images[i].name))
            return images[i].type;
    return KILN__IMAGE_TYPE__IMAGE_NONE;
}

/* In the bitcode, an image and a sampler are pointers like any other. */
static void read_opaque_type(LLVMValueRef kernel, unsigned index, Kiln__Signature *signature)
{
    Kiln__ParameterType *type = signature->types[index];
    g_autofree char *name = opencl_fact(kernel, "kernel_arg_base_type", index);
    g_autofree char *access = opencl_fact(kernel, "kernel_arg_access_qual", index);
    type->image = image_type_named(name);
    type->is_sampler = g_str_equal(name, "sampler_t");
    if (type->is_sampler)
        signature->parameters[index]->kind = KILN__PARAMETER__KIND__VALUE;
    if (type->image)
        type->qualifiers = g_str_equal(access, "read_only") ? KILN__QUALIFIER__QUALIFIER_READ_ONLY
                           : g_str_equal(access, "write_only")
                               ? KILN__QUALIFIER__QUALIFIER_WRITE_ONLY
                               : 0;
}

static void add_layout(Kiln__Signature *signature, unsigned image, uint64_t *end)
{
    Kiln__Parameter *parameter = KILN_NEW(Kiln__Parameter, KILN__PARAMETER__INIT);
    parameter->name = g_strconcat(signature->parameters[image]->name, ".layout", NULL);
    pack(parameter, sizeof(struct kiln_image_layout), _Alignof(struct kiln_image_layout), end);
    signature->parameters[signature->n_parameters++] = parameter;
    signature->types[signature->n_types++] =
        KILN_NEW(Kiln__ParameterType, KILN__PARAMETER_TYPE__INIT);
}

/* OpenCL lays down how clGetKernelArgInfo spells these. */
static void read_opencl_parameter(LLVMValueRef kernel, unsigned index, Kiln__Signature *signature)
{
    Kiln__ParameterType *type = signature->types[index];
    signature->parameters[index]->name = opencl_fact(kernel, "kernel_arg_name", index);
    type->name = opencl_fact(kernel, "kernel_arg_type", index);
    read_opaque_type(kernel, index, signature);
    if (signature->parameters[index]->kind == KILN__PARAMETER__KIND__POINTER &&
        kiln_space_of(LLVMGetParam(kernel, index)) == KILN_SPACE_CONSTANT)
        type->qualifiers |=
            KILN__QUALIFIER__QUALIFIER_CONST | KILN__QUALIFIER__QUALIFIER_CONSTANT_SPACE;
}

static void append_size(GString *text, LLVMValueRef kernel, const char *attribute)
{
    LLVMValueRef node = kiln_attached_node(kernel, attribute);
    if (node)
        g_string_append_printf(text, " %s(%u,%u,%u)", attribute, number_at(node, 0),
                               number_at(node, 1), number_at(node, 2));
}

static void append_type_hint(GString *text, LLVMValueRef kernel)
{
    static const char *const integers[] = { "char", "short", "int", "long" };
    LLVMValueRef node = kiln_attached_node(kernel, "vec_type_hint");
    if (!node)
        return;
    LLVMTypeRef type = LLVMTypeOf(kiln_node_operand(node, 0)), scalar = kiln_scalar_type(type);
    g_string_append(text, " vec_type_hint(");
    if (LLVMGetTypeKind(scalar) == LLVMIntegerTypeKind)
        g_string_append_printf(
            text, "%s%s", number_at(node, 1) ? "" : "u",
            integers[g_bit_storage(MIN(LLVMGetIntTypeWidth(scalar), 64) / 8) - 1]);
    else
        g_string_append(text, LLVMGetTypeKind(scalar) == LLVMDoubleTypeKind ? "double"
                              : LLVMGetTypeKind(scalar) == LLVMHalfTypeKind ? "half"
                                                                            : "float");
    if (type != scalar)
        g_string_append_printf(text, "%u", LLVMGetVectorSize(type));
    g_string_append_c(text, ')');
}

static void read_opencl_attributes(LLVMValueRef kernel, Kiln__Signature *signature)
{
    GString *text = g_string_new(NULL);
    append_type_hint(text, kernel);
    append_size(text, kernel, "work_group_size_hint");
    append_size(text, kernel, "reqd_work_group_size");
    LLVMValueRef sub_group = kiln_attached_node(kernel, "intel_reqd_sub_group_size");
    if (sub_group) {
        signature->required_sub_group = number_at(sub_group, 0);
        g_string_append_printf(text, " intel_reqd_sub_group_size(%u)", number_at(sub_group, 0));
    }
    signature->attributes = g_strchug(g_string_free(text, false));

    LLVMValueRef required = kiln_attached_node(kernel, "reqd_work_group_size");
    signature->n_required_block = required ? 3 : 0;
    signature->required_block = g_new(uint32_t, 3);
    for (size_t i = 0; i < signature->n_required_block; i++)
        signature->required_block[i] = number_at(required, i);
    signature->uniform_blocks =
        g_strcmp0(kiln_text_attribute(kernel, "uniform-work-group-size"), "true") == 0;
}

static Kiln__Signature *read_signature(LLVMValueRef kernel, bool opencl)
{
    Kiln__Signature *signature = KILN_NEW(Kiln__Signature, KILN__SIGNATURE__INIT);
    signature->symbol = g_strdup(kiln_name_of(kernel));
    signature->name = kiln_written_name(signature->symbol);
    unsigned count = signature->n_parameters = signature->n_types = LLVMCountParams(kernel);
    /* Each may be an image, and bring a layout. */
    signature->parameters = g_malloc_n(count, 2 * sizeof(Kiln__Parameter *));
    signature->types = g_malloc_n(count, 2 * sizeof(Kiln__ParameterType *));
    uint64_t end = 0;
    for (unsigned i = 0; i < count; i++) {
        signature->parameters[i] = read_parameter(kernel, i, &end);
        signature->types[i] = kiln_parameter_type(kernel, i);
        if (opencl)
            read_opencl_parameter(kernel, i, signature);
    }
    for (unsigned i = 0; i < count; i++)
        if (signature->types[i]->image)
            add_layout(signature, i, &end);
    if (opencl)
        read_opencl_attributes(kernel, signature);
    return signature;
}

/* Each of nvvm.annotations is a function, the name of a fact about it, and a number. */
static void read_target_annotations(LLVMModuleRef module, GHashTable *signatures)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "nvvm.annotations");
    g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, "nvvm.annotations", nodes);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef function = kiln_node_operand(nodes[i], 0);
        g_autofree char *fact = text_of(kiln_node_operand(nodes[i], 1));
        if (!function || LLVMIsDeclaration(function))
            continue;
        if (g_str_equal(fact, "kernel")) {
            bool opencl = kiln_attached_node(function, "kernel_arg_name") != NULL;
            g_hash_table_insert(signatures, function, read_signature(function, opencl));
        }
        Kiln__Signature *signature = g_hash_table_lookup(signatures, function);
        if (signature && g_str_equal(fact, "maxntidx"))
            signature->max_units_per_block = number_at(nodes[i], 2);
    }
}

/* clang ignores __cluster_dims__. */
static void read_cluster_size(Kiln__Signature *signature, LLVMValueRef sizes)
{
    signature->n_required_cluster = 3;
    signature->required_cluster = g_new(uint32_t, 3);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef size =
            LLVMIsAConstantInt(LLVMGetAggregateElement(LLVMGetInitializer(sizes), d));
        signature->required_cluster[d] = size ? LLVMConstIntGetZExtValue(size) : 1;
    }
}

/* Those that host_defines.h makes of CUDA's qualifiers. */
static void read_annotations(LLVMValueRef annotations, GHashTable *signatures)
{
    enum { SUBJECT, NAME, ARGUMENTS = 4 };
    LLVMValueRef list = LLVMGetInitializer(annotations);
    for (int i = 0; i < LLVMGetNumOperands(list); i++) {
        LLVMValueRef entry = LLVMGetOperand(list, i);
        LLVMValueRef subject = kiln_pointer_root(LLVMGetOperand(entry, SUBJECT));
        Kiln__Signature *signature = g_hash_table_lookup(signatures, subject);
        LLVMValueRef text = LLVMGetInitializer(kiln_pointer_root(LLVMGetOperand(entry, NAME)));
        const char *name =
            LLVMIsAConstantDataArray(text) ? LLVMGetAsString(text, &(size_t){ 0 }) : "";
        LLVMValueRef arguments =
            LLVMIsAGlobalVariable(kiln_pointer_root(LLVMGetOperand(entry, ARGUMENTS)));
        if (signature && arguments && g_str_equal(name, "kiln.cluster_dims"))
            read_cluster_size(signature, arguments);
        if (LLVMIsAGlobalVariable(subject) && g_str_equal(name, "kiln.constant"))
            kiln_mark_declared_constant(subject);
    }
}

/* These lists name the static variables that only host code uses. */
static void export_used(LLVMValueRef used)
{
    if (!used)
        return;
    LLVMValueRef list = LLVMGetInitializer(used);
    for (int i = 0; i < LLVMGetNumOperands(list); i++) {
        LLVMValueRef variable = LLVMIsAGlobalVariable(kiln_pointer_root(LLVMGetOperand(list, i)));
        if (variable && LLVMGetLinkage(variable) == LLVMInternalLinkage)
            LLVMSetLinkage(variable, LLVMExternalLinkage);
    }
    LLVMDeleteGlobal(used);
}

void kiln_read_signatures(LLVMModuleRef module, Kiln__Module *message)
{
    g_autoptr(GHashTable) signatures = g_hash_table_new(NULL, NULL);
    read_target_annotations(module, signatures);
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (annotations) {
        read_annotations(annotations, signatures);
        LLVMDeleteGlobal(annotations);
    }
    export_used(LLVMGetNamedGlobal(module, "llvm.used"));
    export_used(LLVMGetNamedGlobal(module, "llvm.compiler.used"));

    message->kernels = g_new(Kiln__Signature *, g_hash_table_size(signatures));
    FOR_EACH_FUNCTION (function, module) {
        Kiln__Signature *signature = g_hash_table_lookup(signatures, function);
        if (signature)
            message->kernels[message->n_kernels++] = signature;
        /* Declarations that share a symbol each attach their own debug information to it. */
        if (LLVMIsDeclaration(function))
            LLVMGlobalClearMetadata(function);
        /* C99 expects another file to define an inline function too; kernels have none. */
        LLVMLinkage linkage = LLVMGetLinkage(function);
        if (signature && linkage != LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMWeakODRLinkage);
        else if (linkage == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    }
}
