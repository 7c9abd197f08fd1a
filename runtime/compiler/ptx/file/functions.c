/* .entry and .func: their parameters, directives and bodies. */
#include "runtime/compiler/ptx/file/file.h"

#define FOR_EACH_DECLARATION(declared, list)                                                       \
    for (struct ptx_declaration *declared = (struct ptx_declaration *)(list)->data;                \
         declared && declared < (struct ptx_declaration *)(list)->data + (list)->len; declared++)

static GArray *read_parameters(struct ptx_file *file, const char *spaces)
{
    GArray *list = g_array_new(false, false, sizeof(struct ptx_declaration));
    if (!ptx_take(file, "(") || ptx_take(file, ")"))
        return list;
    do {
        const char *space = ptx_take_directive(file, spaces);
        if (!space)
            ptx_fail_here(file, "a parameter");
        struct ptx_declaration declared = ptx_read_declaration(file, space ?: "param");
        if (declared.is_array && g_str_equal(declared.space, "reg"))
            ptx_fail(&file->ptx, "a register with several elements");
        g_array_append_val(list, declared);
        if (list->len > KILN_MAX_ARGUMENTS)
            ptx_fail(&file->ptx, "more than %d parameters", KILN_MAX_ARGUMENTS);
    } while (ptx_take(file, ","));
    ptx_need(file, ")");
    return list;
}

static void read_extents(struct ptx_file *file, uint32_t *extents)
{
    for (unsigned d = 0; d < 3; d++) {
        uint64_t extent = d == 0 || ptx_take(file, ",") ? ptx_need_number(file) : 1;
        if (extent == 0 || extent > KILN_MAX_UNITS_PER_BLOCK)
            ptx_fail(&file->ptx, "an extent that is not from 1 to %d", KILN_MAX_UNITS_PER_BLOCK);
        extents[d] = extent;
    }
}

static void read_directives(struct ptx_file *file, struct ptx_function *function)
{
    for (;;) {
        if (ptx_take(file, ".reqntid")) {
            read_extents(file, function->required_block);
        } else if (ptx_take(file, ".maxntid")) {
            read_extents(file, function->max_block);
        } else if (ptx_take(file, ".reqnctapercluster")) {
            read_extents(file, function->required_cluster);
        } else if (ptx_take_directive(file, "minnctapersm maxnctapersm maxnreg maxclusterrank")) {
            ptx_need_number(file);
        } else if (ptx_take(file, ".pragma")) {
            ptx_take_until(file, ";");
            ptx_need(file, ";");
        } else if (!ptx_take_directive(file, "noreturn explicitcluster")) {
            return;
        }
    }
}

static LLVMTypeRef type_of(const struct ptx_file *file, const struct ptx_function *function)
{
    LLVMTypeRef result = LLVMVoidTypeInContext(file->ptx.context);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    FOR_EACH_DECLARATION(declared, function->results)
    {
        LLVMTypeRef type = ptx_passed_type(file, declared->type, declared->is_array);
        if (declared->is_array)
            g_ptr_array_add(types, type);
        else
            result = type;
    }
    FOR_EACH_DECLARATION(declared, function->parameters)
    g_ptr_array_add(types, function->is_kernel && !declared->is_array
                               ? declared->type
                               : ptx_passed_type(file, declared->type, declared->is_array));
    return LLVMFunctionType(result, (LLVMTypeRef *)types->pdata, types->len, false);
}

static void declare(struct ptx_file *file, const char *name, struct ptx_function *function)
{
    const struct ptx_function *earlier = g_hash_table_lookup(file->functions, name);
    LLVMTypeRef type = type_of(file, function);
    if (function->results->len > 1)
        return ptx_fail(&file->ptx, "a function with several results");
    if (g_str_has_prefix(name, "__kiln"))
        return ptx_fail(&file->ptx, "the name '%s', which is Kiln's own", name);
    if (earlier ? LLVMGlobalGetValueType(earlier->value) != type ||
                      earlier->is_kernel != function->is_kernel
                : ptx_find_name(&file->ptx, name) || LLVMGetNamedGlobal(file->module, name))
        return ptx_fail(&file->ptx, "two different declarations of '%s'", name);
    function->value = earlier ? earlier->value : LLVMAddFunction(file->module, name, type);
    kiln_add_attribute(function->value, LLVMAttributeFunctionIndex, "convergent", 0);
    kiln_add_attribute(function->value, LLVMAttributeFunctionIndex, "nounwind", 0);
    ptx_declare(
        &file->ptx, name,
        (struct ptx_name){ LLVMInt8TypeInContext(file->ptx.context), .address = function->value });
    g_hash_table_insert(file->functions, (char *)name, function);
}

/* `value` is NULL for a result that is no array. */
static void place_parameter(struct ptx_file *file, const struct ptx_declaration *declared,
                            LLVMValueRef value)
{
    LLVMValueRef place;
    if (g_str_equal(declared->space, "reg")) {
        ptx_declare(&file->ptx, declared->name, (struct ptx_name){ declared->type });
        place = ptx_slot_of(&file->ptx, ptx_find_name(&file->ptx, declared->name));
    } else {
        place = ptx_place_variable(file, declared, declared->is_array ? value : NULL);
    }
    if (value && !declared->is_array)
        LLVMBuildStore(file->ptx.builder, value, place);
}

static void read_statement(struct ptx_file *file)
{
    const char *space = ptx_take_directive(file, "local shared param global const");
    if (space)
        ptx_read_variables(file, space, PTX_PRIVATE);
    else if (ptx_take(file, ".loc"))
        ptx_read_location(file);
    else if (ptx_take(file, ".file"))
        ptx_take_until(file, "\n");
    else if (!ptx_peek(file))
        ptx_fail_here(file, "'}'");
    else if (!ptx_read_control(file))
        file->at += ptx_build_next(&file->ptx, file->at);
}

static void read_body(struct ptx_file *file, struct ptx_function *function)
{
    struct ptx *ptx = &file->ptx;
    file->function = function;
    ptx->carry = NULL;
    g_hash_table_remove_all(file->branch_targets);
    LLVMPositionBuilderAtEnd(ptx->builder,
                             LLVMAppendBasicBlockInContext(ptx->context, function->value, ""));
    ptx_begin_function_lines(file, function->value);
    ptx_open_scope(ptx);
    unsigned next = 0;
    FOR_EACH_DECLARATION(declared, function->results)
    place_parameter(file, declared,
                    declared->is_array ? LLVMGetParam(function->value, next++) : NULL);
    FOR_EACH_DECLARATION(declared, function->parameters)
    place_parameter(file, declared, LLVMGetParam(function->value, next++));

    while (!ptx->problem) {
        ptx_begin_statement(file);
        if (ptx->scopes->len == 2 && ptx_take(file, "}"))
            break;
        read_statement(file);
    }
    if (ptx->problem)
        return;
    ptx_build_return(file);
    ptx_close_labels(ptx, 1);
    ptx_forget_scope(ptx);
    ptx_drop_unread_slots(function->value);
    file->function = NULL;
}

void ptx_read_function(struct ptx_file *file, bool is_kernel, enum ptx_linkage linkage)
{
    struct ptx_function *function = g_new0(struct ptx_function, 1);
    function->is_kernel = is_kernel;
    function->results = read_parameters(file, is_kernel ? "" : "param reg");
    const char *name = ptx_need_word(file);
    function->parameters = read_parameters(file, is_kernel ? "param" : "param reg");
    read_directives(file, function);
    if (!file->ptx.problem)
        declare(file, name, function);
    if (ptx_take(file, ";"))
        return;
    ptx_need(file, "{");
    if (file->ptx.problem)
        return;
    if (!LLVMIsDeclaration(function->value))
        return ptx_fail(&file->ptx, "two definitions of '%s'", name);
    LLVMSetLinkage(function->value,
                   ptx_llvm_linkage(is_kernel && linkage == PTX_PRIVATE ? PTX_VISIBLE : linkage));
    if (is_kernel)
        g_ptr_array_add(file->kernels, function);
    read_body(file, function);
}
