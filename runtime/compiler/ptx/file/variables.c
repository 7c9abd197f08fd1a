/* Declarations of variables and parameters, and first values. */
#include "runtime/compiler/ptx/file/file.h"

#include <inttypes.h>
#include <llvm-c/Target.h>

#define TYPES "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64"

LLVMLinkage ptx_llvm_linkage(enum ptx_linkage linkage)
{
    return linkage == PTX_PRIVATE ? LLVMInternalLinkage
           : linkage == PTX_WEAK  ? LLVMWeakODRLinkage
                                  : LLVMExternalLinkage;
}

static uint64_t bytes_of(const struct ptx_file *file, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(file->module), type);
}

uint64_t ptx_declared_bytes(const struct ptx_file *file, const struct ptx_declaration *declaration)
{
    return declaration->count * bytes_of(file, declaration->type);
}

static uint64_t read_alignment(struct ptx_file *file)
{
    uint64_t alignment = ptx_need_number(file);
    if (alignment == 0 || (alignment & (alignment - 1)) || alignment > KILN_PAGE_ALIGNMENT) {
        ptx_fail(&file->ptx, "an alignment of %" PRIu64 " bytes", alignment);
        return 1;
    }
    return alignment;
}

/* All that comes before the name. */
static struct ptx_declaration read_type(struct ptx_file *file, const char *space)
{
    struct ptx_declaration declared = { "", space, .count = 1, .alignment = 1 };
    const char *types = g_str_equal(space, "reg") ? TYPES " pred" : TYPES;
    for (const char *word;;) {
        if (ptx_take(file, ".align")) {
            /* After .ptr, it is that of the memory that the parameter points to. */
            uint64_t alignment = read_alignment(file);
            declared.alignment = declared.is_pointer ? declared.alignment : alignment;
        } else if (ptx_take(file, ".ptr")) {
            declared.is_pointer = true;
            if (ptx_take_directive(file, "shared local"))
                ptx_fail(&file->ptx, "a parameter that points to shared or local memory");
            ptx_take_directive(file, "global const");
        } else if ((word = ptx_take_directive(file, "v2 v4"))) {
            declared.count = word[1] - '0';
            declared.is_array = true;
        } else if (ptx_take(file, ".attribute")) {
            ptx_need(file, "(");
            ptx_need(file, ".managed");
            ptx_need(file, ")");
        } else if (!declared.type_name && (word = ptx_take_directive(file, types))) {
            declared.type_name = word;
        } else {
            break;
        }
    }
    if (!declared.type_name) {
        ptx_fail_here(file, "a type");
        declared.type_name = "b8";
    }
    declared.type = ptx_type_named(&file->ptx, declared.type_name);
    declared.alignment = MAX(declared.alignment, ptx_declared_bytes(file, &declared));
    return declared;
}

static void read_name(struct ptx_file *file, struct ptx_declaration *declared)
{
    declared->name = ptx_need_word(file);
    while (ptx_take(file, "[")) {
        uint64_t length = ptx_peek(file) == ']' ? 0 : ptx_need_number(file);
        ptx_need(file, "]");
        declared->is_array = true;
        if (length && ptx_declared_bytes(file, declared) > KILN_MAX_PTX_VARIABLE_BYTES / length)
            return ptx_fail(&file->ptx, "a PTX variable of more than %" PRIu64 " bytes",
                            KILN_MAX_PTX_VARIABLE_BYTES);
        declared->count *= length;
    }
}

struct ptx_declaration ptx_read_declaration(struct ptx_file *file, const char *space)
{
    struct ptx_declaration declared = read_type(file, space);
    read_name(file, &declared);
    return declared;
}

static LLVMTypeRef whole_type(const struct ptx_declaration *declared)
{
    return declared->is_array ? LLVMArrayType2(declared->type, declared->count) : declared->type;
}

LLVMValueRef ptx_place_variable(struct ptx_file *file, const struct ptx_declaration *declared,
                                LLVMValueRef address)
{
    if (!address) {
        address = kiln_build_local(file->ptx.builder, whole_type(declared));
        LLVMSetAlignment(address, declared->alignment);
        if (g_str_equal(declared->space, "local"))
            LLVMSetValueName2(address, declared->name, strlen(declared->name));
    }
    ptx_declare(&file->ptx, declared->name,
                (struct ptx_name){ declared->type, .address = address,
                                   .bytes = ptx_declared_bytes(file, declared),
                                   .is_array = declared->is_array,
                                   .is_parameter = g_str_equal(declared->space, "param") });
    return address;
}

/* "name" or "generic(name)", perhaps with an offset. */
static LLVMValueRef read_address(struct ptx_file *file, LLVMTypeRef type)
{
    bool is_generic = ptx_take(file, "generic");
    if (is_generic)
        ptx_need(file, "(");
    const char *name = ptx_need_word(file);
    if (is_generic)
        ptx_need(file, ")");
    uint64_t offset = ptx_take(file, "+") ? ptx_need_number(file) : 0;
    const struct ptx_name *symbol = ptx_find_name(&file->ptx, name);
    if (!symbol || !symbol->address || !LLVMIsConstant(symbol->address) ||
        type != LLVMInt64TypeInContext(file->ptx.context)) {
        ptx_fail(&file->ptx, "the address of '%s' as a first value here", name);
        return LLVMConstNull(type);
    }
    return LLVMConstPtrToInt(kiln_build_offset(file->ptx.builder, symbol->address, offset), type);
}

static LLVMValueRef read_element(struct ptx_file *file, LLVMTypeRef type)
{
    if (!g_ascii_isdigit(ptx_peek(file)) && ptx_word_length(file->at))
        return read_address(file, type);
    g_autofree char *text = g_strchomp(g_strndup(file->at, strcspn(file->at, ",};")));
    LLVMValueRef literal = ptx_read_literal(&file->ptx, text, type);
    if (literal)
        file->at += strlen(text);
    else
        ptx_fail_here(file, "a first value");
    return literal ?: LLVMConstNull(type);
}

/* Gives how deep the braces were. */
static unsigned read_elements(struct ptx_file *file, LLVMTypeRef type, GPtrArray *elements)
{
    unsigned depth = 0, deepest = 0;
    do {
        while (ptx_take(file, "{"))
            depth++;
        deepest = MAX(deepest, depth);
        g_ptr_array_add(elements, read_element(file, type));
        while (depth > 0 && ptx_take(file, "}"))
            depth--;
    } while (depth > 0 && ptx_take(file, ","));
    if (depth > 0)
        ptx_fail_here(file, "'}'");
    return deepest;
}

/* What the list leaves out is zero. */
static LLVMValueRef read_first_value(struct ptx_file *file, struct ptx_declaration *declared)
{
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    unsigned depth = read_elements(file, declared->type, elements);
    declared->count = declared->count ?: elements->len;
    if (elements->len > declared->count || (depth > 1 && elements->len < declared->count))
        ptx_fail(&file->ptx, "%u first values for the %" PRIu64 " elements of '%s'", elements->len,
                 declared->count, declared->name);
    if (!declared->is_array || file->ptx.problem)
        return elements->pdata[0];
    LLVMValueRef parts[] = {
        LLVMConstArray2(declared->type, (LLVMValueRef *)elements->pdata, elements->len),
        LLVMConstNull(LLVMArrayType2(declared->type, declared->count - elements->len)),
    };
    return elements->len == declared->count
               ? parts[0]
               : LLVMConstStructInContext(file->ptx.context, parts, 2, true);
}

static LLVMValueRef generic(const struct ptx_file *file, LLVMValueRef variable)
{
    return LLVMConstPointerCast(variable, LLVMPointerTypeInContext(file->ptx.context, 0));
}

/* Its own first value may refer to a variable, and so may what came before its definition. */
static LLVMValueRef declare_global(struct ptx_file *file, const struct ptx_declaration *declared,
                                   unsigned space)
{
    LLVMValueRef earlier = file->function ? NULL : LLVMGetNamedGlobal(file->module, declared->name);
    if (earlier && LLVMIsDeclaration(earlier) && kiln_space_of(earlier) == space)
        return earlier;
    if (!file->function && ptx_find_name(&file->ptx, declared->name))
        ptx_fail(&file->ptx, "two definitions of '%s'", declared->name);
    LLVMValueRef variable =
        LLVMAddGlobalInAddressSpace(file->module, whole_type(declared), declared->name, space);
    LLVMSetAlignment(variable, declared->alignment);
    ptx_place_variable(file, declared, generic(file, variable));
    return variable;
}

static void read_global(struct ptx_file *file, struct ptx_declaration *declared,
                        enum ptx_linkage linkage)
{
    unsigned space = g_str_equal(declared->space, "shared")  ? KILN_SPACE_SHARED
                     : g_str_equal(declared->space, "const") ? KILN_SPACE_CONSTANT
                                                             : KILN_SPACE_GLOBAL;
    LLVMValueRef stand_in = declare_global(file, declared, space);
    if (linkage == PTX_EXTERN)
        return;
    LLVMValueRef value = space == KILN_SPACE_SHARED ? LLVMGetUndef(whole_type(declared))
                         : ptx_take(file, "=")      ? read_first_value(file, declared)
                                                    : LLVMConstNull(whole_type(declared));
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(file->module, LLVMTypeOf(value), "", space);
    LLVMSetInitializer(variable, value);
    LLVMReplaceAllUsesWith(stand_in, variable);
    LLVMDeleteGlobal(stand_in);
    LLVMSetValueName2(variable, declared->name, strlen(declared->name));
    LLVMSetAlignment(variable, declared->alignment);
    ptx_place_variable(file, declared, generic(file, variable));

    /* The host may find any of them by name, and write it. */
    bool is_for_host = space != KILN_SPACE_SHARED && !file->function;
    LLVMSetLinkage(variable,
                   is_for_host && file->is_whole ? LLVMExternalLinkage : ptx_llvm_linkage(linkage));
    LLVMSetExternallyInitialized(variable, is_for_host);
    if (space == KILN_SPACE_CONSTANT)
        kiln_mark_declared_constant(variable);
}

void ptx_read_variables(struct ptx_file *file, const char *space, enum ptx_linkage linkage)
{
    struct ptx_declaration common = read_type(file, space);
    do {
        struct ptx_declaration declared = common;
        read_name(file, &declared);
        if (file->ptx.problem)
            return;
        if (ptx_is_listed(space, "local param"))
            ptx_place_variable(file, &declared, NULL);
        else
            read_global(file, &declared, linkage);
    } while (ptx_take(file, ","));
    ptx_need(file, ";");
}
