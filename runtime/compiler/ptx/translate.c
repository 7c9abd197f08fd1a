/* Replaces inline PTX by calls of a library that is written in the dialect.
 *
 *   before:  r = asm "{ .reg .pred p; setp.ne.u32 p, $1, 0; @p add.u32 $0, $1, 1; }" (x)
 *   after:   r = kiln.asm(x)
 *            kiln.asm(x) { if ("ptx setp.ne.u32"(x, 0)) r = "ptx add.u32"(x, 1); return r; }
 *
 * The new function has no lines of its own, so once inlined its faults are the statement's. */
#include "runtime/compiler/module/module.h"
#include "runtime/compiler/ptx/ptx.h"

enum { MAX_STATEMENT_BYTES = 1024, MAX_NUMBERED_REGISTERS = 1024 };

void ptx_fail(struct ptx *ptx, const char *format, ...)
{
    if (ptx->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    ptx->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

bool ptx_is_listed(const char *word, const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, " ", -1);
    return g_strv_contains((const char *const *)words, word);
}

/* The pattern's groups from index 1, or NULL if the whole text does not match it. */
static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

static char *replace(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* "r<3>" declares r0, r1 and r2. */
static void declare_registers(struct ptx *ptx, const char *type_name, const char *list)
{
    unsigned bits = g_str_equal(type_name, "pred")      ? 1
                    : g_str_has_suffix(type_name, "x2") ? 32
                                                        : g_ascii_strtoull(type_name + 1, NULL, 10);
    LLVMTypeRef type = LLVMIntTypeInContext(ptx->context, bits);
    g_auto(GStrv) names = ptx_split_operands(list);
    for (GStrv name = names; *name; name++) {
        g_auto(GStrv) numbered = match("^(.+)<(\\d+)>$", *name);
        if (!numbered)
            ptx_declare(ptx, *name, type);
        uint64_t count = numbered ? g_ascii_strtoull(numbered[2], NULL, 10) : 0;
        for (unsigned i = 0; i < MIN(count, MAX_NUMBERED_REGISTERS); i++) {
            g_autofree char *full = g_strdup_printf("%s%u", numbered[1], i);
            ptx_declare(ptx, full, type);
        }
    }
}

static void build_guarded(struct ptx *ptx, const char *guard, const char *mnemonic,
                          const char *operands)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ptx->builder));
    LLVMBasicBlockRef taken = LLVMAppendBasicBlockInContext(ptx->context, function, "");
    LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(ptx->context, function, "");
    LLVMBuildCondBr(ptx->builder, ptx_read(ptx, guard, LLVMInt1TypeInContext(ptx->context)), taken,
                    after);
    LLVMPositionBuilderAtEnd(ptx->builder, taken);
    ptx_build_instruction(ptx, mnemonic, operands);
    LLVMBuildBr(ptx->builder, after);
    LLVMPositionBuilderAtEnd(ptx->builder, after);
}

static void build_statement(struct ptx *ptx, const char *text)
{
    g_auto(GStrv) declaration =
        match("^\\.reg\\s*\\.(pred|[bsuf](?:8|16|32|64|128)|b?f16x2)\\s+(.+)$", text);
    g_auto(GStrv) instruction =
        match("^(?:@\\s*(\\S+)\\s+)?([a-z][\\w.]*(?:::[\\w.]+)*)(?![\\w.:])\\s*(.*)$", text);
    if (strlen(text) > MAX_STATEMENT_BYTES)
        ptx_fail(ptx, "a PTX statement of more than %d bytes", MAX_STATEMENT_BYTES);
    else if (declaration)
        declare_registers(ptx, declaration[1], declaration[2]);
    else if (instruction && *instruction[1])
        build_guarded(ptx, instruction[1], instruction[2], instruction[3]);
    else if (instruction)
        ptx_build_instruction(ptx, instruction[2], instruction[3]);
    else if (!g_str_has_prefix(text, ".pragma"))
        ptx_fail(ptx, "the PTX statement '%s'", text);
}

static void close_scope(struct ptx *ptx)
{
    if (ptx->depth == 0)
        return ptx_fail(ptx, "braces that span several asm statements");
    unsigned kept = ptx->registers->len;
    while (kept > 0 &&
           g_array_index(ptx->registers, struct ptx_register, kept - 1).depth == ptx->depth)
        kept--;
    g_array_set_size(ptx->registers, kept);
    ptx->depth--;
}

static void build_statements(struct ptx *ptx, LLVMValueRef assembly)
{
    size_t length;
    const char *raw = LLVMGetInlineAsmAsmString(assembly, &length);
    g_autofree char *commented = g_strndup(raw, length);
    g_autofree char *braced = replace("//[^\\n]*|/\\*.*?\\*/", commented, " ");
    g_autofree char *text = replace("\\$\\{(\\d+)\\}", braced, "$\\1");
    for (const char *at = text; *at && !ptx->problem; at += length) {
        length = 1;
        if (*at == '{') {
            ptx->depth++;
        } else if (*at == '}') {
            close_scope(ptx);
        } else if (*at != ';' && !g_ascii_isspace(*at)) {
            length = strcspn(at, ";");
            g_autofree char *statement = g_strstrip(g_strndup(at, length));
            build_statement(ptx, statement);
        }
    }
    if (ptx->depth > 0)
        ptx_fail(ptx, "braces that span several asm statements");
}

static void declare_operand(struct ptx *ptx, LLVMTypeRef type)
{
    g_autofree char *name = g_strdup_printf("$%u", ptx->registers->len);
    ptx_declare(ptx, name, type);
}

/* nvcc writes an immediate into the text as a signed number, whatever its type. */
static LLVMValueRef widen_immediate(struct ptx *ptx, LLVMValueRef input)
{
    LLVMTypeRef type = LLVMTypeOf(input);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return input;
    return LLVMBuildIntCast2(ptx->builder, input, LLVMInt64TypeInContext(ptx->context),
                             LLVMGetIntTypeWidth(type) > 1, "");
}

/* Outputs come first. An input whose constraint is a number also starts that output's value. */
static unsigned declare_operands(struct ptx *ptx, LLVMValueRef function, LLVMValueRef assembly)
{
    size_t length;
    const char *raw = LLVMGetInlineAsmConstraintString(assembly, &length);
    g_autofree char *text = g_strndup(raw, length);
    g_auto(GStrv) constraints = g_strsplit(text, ",", -1);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    bool several = LLVMGetTypeKind(result) == LLVMStructTypeKind;
    unsigned outputs = 0, inputs = 0;
    for (GStrv constraint = constraints; *constraint && **constraint != '~'; constraint++) {
        if (strchr(*constraint, '*')) {
            ptx_fail(ptx, "an asm operand in memory");
            break;
        }
        if (**constraint == '=') {
            declare_operand(ptx, several ? LLVMStructGetTypeAtIndex(result, outputs) : result);
            outputs++;
            continue;
        }
        LLVMValueRef input = LLVMGetParam(function, inputs++);
        if (strpbrk(*constraint, "ni"))
            input = widen_immediate(ptx, input);
        g_autofree char *own = g_strdup_printf("$%u", ptx->registers->len);
        g_autofree char *tied = g_strconcat("$", *constraint, NULL);
        declare_operand(ptx, LLVMTypeOf(input));
        ptx_write(ptx, own, input, false);
        if (g_ascii_isdigit(**constraint))
            ptx_write(ptx, tied, input, false);
    }
    return outputs;
}

static void build_return(struct ptx *ptx, unsigned outputs)
{
    g_autofree LLVMValueRef *values = g_new0(LLVMValueRef, outputs + 1);
    for (unsigned i = 0; i < outputs; i++) {
        const struct ptx_register *output = &g_array_index(ptx->registers, struct ptx_register, i);
        values[i] = LLVMBuildLoad2(ptx->builder, output->type, output->slot, "");
    }
    if (outputs > 1)
        LLVMBuildAggregateRet(ptx->builder, values, outputs);
    else
        LLVMBuildRet(ptx->builder, values[0]);
}

static void clear_register(void *data)
{
    g_free(((struct ptx_register *)data)->name);
}

static int translate_call(struct kiln_build *build, LLVMModuleRef library, LLVMValueRef call)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kiln_function_of(call));
    LLVMValueRef assembly = LLVMGetCalledValue(call);
    LLVMValueRef function = LLVMAddFunction(module, "kiln.asm", LLVMGetCalledFunctionType(call));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GArray) registers = g_array_new(false, false, sizeof(struct ptx_register));
    g_array_set_clear_func(registers, clear_register);
    struct ptx ptx = { build->context, library, builder, registers };

    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(build->context, function, ""));
    unsigned outputs = declare_operands(&ptx, function, assembly);
    build_statements(&ptx, assembly);
    g_autofree char *problem = ptx.problem;
    if (problem)
        return kiln_error_at(build, call, "Kiln does not support %s", problem);
    build_return(&ptx, outputs);

    /* A new call, since clang marks an asm that is not volatile as touching no memory. */
    g_autofree LLVMValueRef *inputs = g_new(LLVMValueRef, LLVMCountParams(function));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        inputs[i] = LLVMGetOperand(call, i);
    kiln_build_before(builder, call);
    kiln_replace_instruction(call, LLVMBuildCall2(builder, LLVMGlobalGetValueType(function),
                                                  function, inputs, LLVMCountParams(function), ""));
    return 0;
}

int kiln_translate_ptx(struct kiln_build *build, LLVMModuleRef module)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_IN_FUNCTION (call, function)
            if ((LLVMIsACallInst(call) || LLVMIsACallBrInst(call)) &&
                LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
                g_ptr_array_add(calls, call);
    if (calls->len == 0)
        return 0;

    LLVMModuleRef library;
    KILN_TRY(kiln_open_library(build, "ptx.bc", &library));
    int code = 0;
    FOR_EACH_VALUE (call, calls) {
        if (LLVMIsACallBrInst(call))
            code = kiln_error_at(build, call, "Kiln does not support asm goto");
        else
            code = translate_call(build, library, call) ?: code;
    }
    code = code ?: ptx_lower_exits(build, module);
    if (code) {
        LLVMDisposeModule(library);
        return code;
    }
    return kiln_link_into(module, library);
}
