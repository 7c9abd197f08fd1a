/* The instructions that only a whole function has: call, ret and brx. */
#include "runtime/compiler/ptx/file/file.h"

#include <llvm-c/Target.h>

LLVMTypeRef ptx_passed_type(const struct ptx_file *file, LLVMTypeRef type, bool is_array)
{
    if (is_array)
        return LLVMPointerTypeInContext(file->ptx.context, KILN_SPACE_GENERIC);
    return LLVMIntTypeInContext(file->ptx.context,
                                LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(file->module), type));
}

static struct ptx_name *find_parameter(struct ptx_file *file, const char *operand)
{
    struct ptx_name *named = ptx_find_name(&file->ptx, operand);
    return named && named->is_parameter ? named : NULL;
}

static bool fits(struct ptx_file *file, const char *operand, uint64_t bytes)
{
    const struct ptx_name *parameter = find_parameter(file, operand);
    if (parameter && parameter->bytes >= bytes)
        return true;
    ptx_fail(&file->ptx, "a call for which '%s' is no parameter of the right size", operand);
    return false;
}

static uint64_t bytes_of(const struct ptx_file *file, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(file->module), type);
}

static LLVMValueRef read_value(struct ptx_file *file, const char *operand, LLVMTypeRef type)
{
    const struct ptx_name *parameter = find_parameter(file, operand);
    if (!parameter)
        return ptx_read(&file->ptx, operand, type);
    fits(file, operand, bytes_of(file, type));
    return LLVMBuildLoad2(file->ptx.builder, type, parameter->address, "");
}

static void write_value(struct ptx_file *file, const char *operand, LLVMValueRef value)
{
    const struct ptx_name *parameter = find_parameter(file, operand);
    if (!parameter)
        ptx_write(&file->ptx, operand, value, false);
    else if (fits(file, operand, bytes_of(file, LLVMTypeOf(value))))
        LLVMBuildStore(file->ptx.builder, value, parameter->address);
}

void ptx_build_return(struct ptx_file *file)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(file->function->value));
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind) {
        LLVMBuildRetVoid(file->ptx.builder);
        return;
    }
    const char *name = g_array_index(file->function->results, struct ptx_declaration, 0).name;
    LLVMBuildRet(file->ptx.builder, read_value(file, name, type));
}

static void read_list(struct ptx_file *file, GPtrArray *operands)
{
    if (!ptx_take(file, "(") || ptx_take(file, ")"))
        return;
    do
        g_ptr_array_add(operands, (char *)ptx_take_until(file, ",);"));
    while (ptx_take(file, ","));
    ptx_need(file, ")");
}

/* An operand as the callee declares it. Through a pointer, the operand's own declaration must do.
 */
static struct ptx_declaration shape_of(struct ptx_file *file, const char *operand,
                                       const GArray *declarations, unsigned index)
{
    if (declarations)
        return g_array_index(declarations, struct ptx_declaration, index);
    const struct ptx_name *named = ptx_find_name(&file->ptx, operand);
    if (named)
        return (struct ptx_declaration){ .type = named->type, .is_array = named->is_array };
    ptx_fail(&file->ptx, "the PTX operand '%s' in a call through a pointer", operand);
    return (struct ptx_declaration){ .type = LLVMInt32TypeInContext(file->ptx.context) };
}

static LLVMValueRef pass(struct ptx_file *file, const char *operand, struct ptx_declaration shape)
{
    LLVMTypeRef type = ptx_passed_type(file, shape.type, shape.is_array);
    if (!shape.is_array)
        return read_value(file, operand, type);
    return fits(file, operand, ptx_declared_bytes(file, &shape))
               ? find_parameter(file, operand)->address
               : LLVMGetPoison(type);
}

/* `callee` is NULL if `target` is a register. */
static void build_call(struct ptx_file *file, const char *target, const struct ptx_function *callee,
                       const char *result, const GPtrArray *operands)
{
    struct ptx *ptx = &file->ptx;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    LLVMTypeRef result_type = LLVMVoidTypeInContext(ptx->context);
    if (result) {
        struct ptx_declaration shape = shape_of(file, result, callee ? callee->results : NULL, 0);
        if (shape.is_array)
            g_ptr_array_add(values, pass(file, result, shape));
        else
            result_type = ptx_passed_type(file, shape.type, false);
    }
    for (unsigned i = 0; i < operands->len; i++) {
        const char *operand = operands->pdata[i];
        g_ptr_array_add(
            values,
            pass(file, operand, shape_of(file, operand, callee ? callee->parameters : NULL, i)));
    }
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, values->len);
    for (unsigned i = 0; i < values->len; i++)
        types[i] = LLVMTypeOf(values->pdata[i]);
    LLVMValueRef call = LLVMBuildCall2(
        ptx->builder, LLVMFunctionType(result_type, types, values->len, false),
        ptx_read(ptx, target, LLVMPointerTypeInContext(ptx->context, KILN_SPACE_GENERIC)),
        (LLVMValueRef *)values->pdata, values->len, "");
    if (LLVMGetTypeKind(result_type) != LLVMVoidTypeKind)
        write_value(file, result, call);
}

/* vprintf and the others that a GPU's driver supplies. */
static bool build_system_call(struct ptx_file *file, const char *target, const char *result,
                              const GPtrArray *operands)
{
    g_autofree char *name = g_strconcat("call ", target, NULL);
    LLVMValueRef function = ptx_find(&file->ptx, name);
    if (!function || LLVMCountParams(function) != operands->len)
        return false;
    g_autofree LLVMValueRef *values = g_new(LLVMValueRef, operands->len);
    for (unsigned i = 0; i < operands->len; i++)
        values[i] = read_value(file, operands->pdata[i], LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMValueRef call = ptx_call(&file->ptx, function, values);
    if (result && LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMVoidTypeKind)
        write_value(file, result, call);
    return true;
}

static void read_call(struct ptx_file *file)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    read_list(file, results);
    if (results->len > 0)
        ptx_need(file, ",");
    const char *target = ptx_need_word(file);
    if (ptx_take(file, ","))
        read_list(file, operands);
    ptx_take_until(file, ";}"); /* The prototype. */
    const struct ptx_name *named = ptx_find_name(&file->ptx, target);
    const struct ptx_function *callee =
        named && named->address ? g_hash_table_lookup(file->functions, target) : NULL;
    if (!named || (named->address && (!callee || callee->value != named->address)))
        return ptx_fail(&file->ptx, "a call of '%s', which is not declared as a function", target);
    if (callee && callee->is_kernel)
        return ptx_fail(&file->ptx, "a call of the kernel '%s'", target);
    if (callee ? results->len != callee->results->len || operands->len != callee->parameters->len
               : results->len > 1)
        return ptx_fail(&file->ptx, "a call of '%s' with the wrong number of operands", target);
    const char *result = results->len ? results->pdata[0] : NULL;
    if (!callee || !LLVMIsDeclaration(callee->value) ||
        !build_system_call(file, target, result, operands))
        build_call(file, target, callee, result, operands);
}

static void read_indexed_branch(struct ptx_file *file)
{
    struct ptx *ptx = &file->ptx;
    LLVMTypeRef word = LLVMInt32TypeInContext(ptx->context);
    LLVMValueRef index = ptx_read(ptx, ptx_take_until(file, ",;"), word);
    ptx_need(file, ",");
    const char *name = ptx_need_word(file);
    const GPtrArray *labels = g_hash_table_lookup(file->branch_targets, name);
    if (!labels)
        return ptx_fail(ptx, "a branch through '%s', which is no list of targets", name);
    LLVMValueRef choice = LLVMBuildSwitch(ptx->builder, index, LLVMGetInsertBlock(ptx->builder), 0);
    for (unsigned i = 0; i < labels->len; i++)
        LLVMAddCase(choice, kiln_constant(word, i), ptx_label_block(ptx, labels->pdata[i]));
    ptx_begin_block(ptx);
    LLVMSetSuccessor(choice, 0, LLVMGetInsertBlock(ptx->builder));
    ptx_build_instruction(ptx, "trap", "");
}

/* "name: .branchtargets a, b;" and its kin look like labels. */
static bool read_named_list(struct ptx_file *file)
{
    const char *start = file->at;
    size_t length = ptx_word_length(start);
    file->at += length;
    const char *kind = length && ptx_take(file, ":")
                           ? ptx_take_directive(file, "branchtargets calltargets callprototype")
                           : NULL;
    if (!kind)
        return false;
    if (!g_str_equal(kind, "branchtargets")) {
        ptx_take_until(file, ";");
        return true;
    }
    GPtrArray *labels = g_ptr_array_new();
    do
        g_ptr_array_add(labels, (char *)ptx_need_word(file));
    while (ptx_take(file, ","));
    if (labels->len > KILN_MAX_PTX_BRANCH_TARGETS)
        ptx_fail(&file->ptx, "more than %d targets of a branch", KILN_MAX_PTX_BRANCH_TARGETS);
    g_hash_table_insert(file->branch_targets, g_strndup(start, length), labels);
    return true;
}

static void read_return(struct ptx_file *file)
{
    ptx_build_return(file);
    ptx_begin_block(&file->ptx);
}

static bool read_instruction(struct ptx_file *file)
{
    const char *guard = NULL;
    if (ptx_take(file, "@") && ptx_peek(file))
        guard = ptx_take_until(file, " \t\r\n;");
    void (*read)(struct ptx_file *) =
        ptx_take(file, "call")      ? read_call
        : ptx_take(file, "brx.idx") ? read_indexed_branch
        : ptx_take(file, "ret") || (file->function->is_kernel && ptx_take(file, "exit"))
            ? read_return
            : NULL;
    if (!read || ptx_peek(file) == ':')
        return false;
    ptx_take(file, ".uni");
    LLVMBasicBlockRef after = guard ? ptx_begin_guard(&file->ptx, guard) : NULL;
    read(file);
    if (after)
        ptx_end_guard(&file->ptx, after);
    return true;
}

bool ptx_read_control(struct ptx_file *file)
{
    const char *start = file->at;
    bool is_read = read_named_list(file);
    if (!is_read) {
        file->at = start;
        is_read = read_instruction(file);
    }
    if (is_read)
        ptx_need(file, ";");
    else
        file->at = start;
    return is_read;
}
