/* Parameters' types. Bitcode has lost them, so they are read from debug information. */
#include "runtime/compiler/front/front.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The places of operands in LLVM's nodes, for which the C API has no accessors. */
enum { SUBPROGRAM_TYPE = 4, SUBROUTINE_TYPES = 3, BASE_TYPE = 3, ELEMENTS = 4, RANGE_COUNT = 0 };

enum dwarf_tag {
    TAG_ARRAY = 0x01,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_TYPEDEF = 0x16,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_ATOMIC = 0x47,
};

static unsigned tag_of(LLVMValueRef type)
{
    return type ? LLVMGetDINodeTag(LLVMValueAsMetadata(type)) : 0;
}

static unsigned bytes_of(LLVMValueRef type)
{
    return LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8;
}

static char *name_of(LLVMValueRef type)
{
    size_t length;
    const char *name = LLVMDITypeGetName(LLVMValueAsMetadata(type), &length);
    return g_strndup(length ? name : "", length);
}

static LLVMValueRef base_of(LLVMValueRef type)
{
    return kiln_node_operand(type, BASE_TYPE);
}

/* Looks through other names for a type, and gathers its qualifiers. NULL is void. */
static LLVMValueRef bare(LLVMValueRef type, uint32_t *qualifiers)
{
    for (;; type = base_of(type)) {
        unsigned tag = tag_of(type);
        if (tag == TAG_CONST)
            *qualifiers |= KILN__QUALIFIER__QUALIFIER_CONST;
        else if (tag == TAG_VOLATILE)
            *qualifiers |= KILN__QUALIFIER__QUALIFIER_VOLATILE;
        else if (tag == TAG_RESTRICT)
            *qualifiers |= KILN__QUALIFIER__QUALIFIER_RESTRICT;
        else if (tag != TAG_TYPEDEF && tag != TAG_ATOMIC && tag != TAG_MEMBER &&
                 (tag != TAG_ENUMERATION || !base_of(type)))
            return type;
    }
}

static Kiln__Scalar scalar_of(LLVMValueRef type)
{
    type = bare(type, &(uint32_t){ 0 });
    if (!type)
        return KILN__SCALAR__SCALAR_OTHER;
    g_autofree char *name = name_of(type);
    if (g_strv_contains((const char *[]){ "half", "__half", "__fp16", "_Float16", NULL }, name))
        return KILN__SCALAR__SCALAR_FLOAT16;
    unsigned bytes = bytes_of(type);
    if (tag_of(type) != TAG_BASE || bytes == 0 || bytes > sizeof(uint64_t))
        return KILN__SCALAR__SCALAR_OTHER;
    if (g_str_has_suffix(name, "ool"))
        return KILN__SCALAR__SCALAR_BOOL;
    if (g_str_equal(name, "float") || g_str_has_suffix(name, "double"))
        return bytes == sizeof(float) ? KILN__SCALAR__SCALAR_FLOAT32 : KILN__SCALAR__SCALAR_FLOAT64;
    /* The integers are listed by size, each signed and then unsigned. */
    return KILN__SCALAR__SCALAR_INT8 + 2 * g_bit_nth_lsf(bytes, -1) + !!strstr(name, "unsigned");
}

/* CUDA's vectors are structs of members x, y, z and w, with their count ending the name. */
static void describe_struct(LLVMValueRef type, Kiln__ParameterType *result)
{
    g_autofree char *name = name_of(type);
    LLVMValueRef members = kiln_node_operand(type, ELEMENTS), first = kiln_node_operand(members, 0);
    if (tag_of(first) != TAG_MEMBER)
        return;
    unsigned lanes = 0;
    for (LLVMValueRef member; tag_of(member = kiln_node_operand(members, lanes)) == TAG_MEMBER;
         lanes++) {
        g_autofree char *member_name = name_of(member);
        if (lanes == 4 || member_name[0] != "xyzw"[lanes] || member_name[1] ||
            scalar_of(member) != scalar_of(first))
            return;
    }
    if (g_str_has_suffix(name, (char[]){ (char)('0' + lanes), '\0' })) {
        result->scalar = scalar_of(first);
        result->lanes = lanes;
    }
}

static void describe_element(LLVMValueRef type, Kiln__ParameterType *result)
{
    result->size = bytes_of(type);
    result->scalar = scalar_of(type);
    if (LLVMDITypeGetFlags(LLVMValueAsMetadata(type)) & LLVMDIFlagVector) {
        LLVMValueRef range = kiln_node_operand(kiln_node_operand(type, ELEMENTS), 0);
        result->scalar = scalar_of(base_of(type));
        result->lanes = LLVMConstIntGetZExtValue(kiln_node_operand(range, RANGE_COUNT));
    } else if (!result->scalar && tag_of(type) != TAG_POINTER && tag_of(type) != TAG_ARRAY &&
               LLVMGetMetadataKind(LLVMValueAsMetadata(type)) == LLVMDICompositeTypeMetadataKind) {
        describe_struct(type, result);
    }
}

/* Without qualifiers, and in a template with its arguments filled in. */
static char *spell(LLVMValueRef type)
{
    if (!type)
        return g_strdup("void");
    char *name = name_of(type);
    if (*name || LLVMGetMDNodeNumOperands(type) <= BASE_TYPE)
        return name;
    g_free(name);
    if (!base_of(type) &&
        LLVMGetMetadataKind(LLVMValueAsMetadata(type)) != LLVMDIDerivedTypeMetadataKind)
        return g_strdup("struct");
    if (LLVMGetMetadataKind(LLVMValueAsMetadata(type)) == LLVMDISubroutineTypeMetadataKind)
        return g_strdup("function");
    g_autofree char *base = spell(base_of(type));
    unsigned tag = tag_of(type);
    return g_strconcat(base, tag == TAG_POINTER ? "*" : tag == TAG_REFERENCE ? "&" : "", NULL);
}

Kiln__ParameterType *kiln_parameter_type(LLVMValueRef kernel, unsigned index)
{
    Kiln__ParameterType *result = KILN_NEW(Kiln__ParameterType, KILN__PARAMETER_TYPE__INIT);
    result->lanes = 1;
    LLVMValueRef function = kiln_node_operand(kiln_attached_node(kernel, "dbg"), SUBPROGRAM_TYPE);
    /* The result's type comes first. */
    LLVMValueRef type = kiln_node_operand(kiln_node_operand(function, SUBROUTINE_TYPES), index + 1);
    if (!type)
        return result;
    result->name = spell(type);

    uint32_t own = 0;
    type = bare(type, &own);
    if (tag_of(type) == TAG_POINTER || tag_of(type) == TAG_REFERENCE) {
        result->qualifiers = own & KILN__QUALIFIER__QUALIFIER_RESTRICT;
        type = bare(base_of(type), &result->qualifiers);
    }
    if (type)
        describe_element(type, result);
    return result;
}
