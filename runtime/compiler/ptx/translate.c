/* Replaces inline PTX by calls of a library that is written in the dialect.
 *
 *   before:  r = asm "{ .reg .pred p; setp.ne.u32 p, $1, 0; @p add.u32 $0, $1, 1; }" (x)
 *   after:   r = kiln.asm(x)
 *            kiln.asm(x) { if ("ptx setp.ne.u32"(x, 0)) r = "ptx add.u32"(x, 1); return r; }
 *
 * Statements may hand each other a carry or registers, even across functions. All of a module's are
 * then inlined into their kernels first, and share a frame there.
 *
 * The new function has no lines of its own, so once inlined its faults are the statement's. */
#include "runtime/compiler/module/module.h"
#include "runtime/compiler/ptx/ptx.h"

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

/* Without comments. Labels are private to their statement, so `%=` need not make them differ. */
static char *text_of(LLVMValueRef call)
{
    size_t length;
    const char *raw = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    g_autofree char *braced = g_strndup(raw, length);
    ptx_blank_comments(braced);
    g_autofree char *numbered = replace("\\$\\{:uid\\}", braced, "0");
    return replace("\\$\\{(\\d+)\\}", numbered, "$\\1");
}

static void build_statements(struct ptx *ptx, const char *text)
{
    for (const char *at = text; *at && !ptx->problem;)
        at += g_ascii_isspace(*at) ? 1 : ptx_build_next(ptx, at);
    ptx_close_labels(ptx, 0);
}

/* Whether a statement leaves braces or a register to later ones, or takes a carry from earlier. */
static bool reaches_out(LLVMValueRef call)
{
    g_autofree char *text = text_of(call);
    g_auto(GStrv) carry = match("\\b(addc|subc|madc)\\.|\\.cc\\.", text);
    int depth = 0;
    for (const char *at = text; *at && depth >= 0; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 0 && g_str_has_prefix(at, ".reg"))
            return true;
    }
    return depth != 0 || (carry && carry[0][0] != '.');
}

static void declare_operand(struct ptx *ptx, unsigned number, LLVMTypeRef type)
{
    g_autofree char *name = g_strdup_printf("$%u", number);
    ptx_declare(ptx, name, (struct ptx_name){ type });
}

static void forget_operands(struct ptx *ptx, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("$%u", i);
        ptx_forget_operand(ptx, name);
    }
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
            declare_operand(ptx, outputs,
                            several ? LLVMStructGetTypeAtIndex(result, outputs) : result);
            outputs++;
            continue;
        }
        LLVMValueRef input = LLVMGetParam(function, inputs++);
        if (strpbrk(*constraint, "ni"))
            input = widen_immediate(ptx, input);
        g_autofree char *own = g_strdup_printf("$%u", outputs + inputs - 1);
        g_autofree char *tied = g_strconcat("$", *constraint, NULL);
        declare_operand(ptx, outputs + inputs - 1, LLVMTypeOf(input));
        ptx_write(ptx, own, input, false);
        if (g_ascii_isdigit(**constraint))
            ptx_write(ptx, tied, input, false);
    }
    return outputs;
}

static void build_return(struct ptx *ptx, unsigned outputs)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ptx->builder));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    g_autofree LLVMValueRef *values = g_new0(LLVMValueRef, outputs + 1);
    for (unsigned i = 0; i < outputs; i++) {
        g_autofree char *name = g_strdup_printf("$%u", i);
        values[i] = ptx_read(ptx, name, outputs > 1 ? LLVMStructGetTypeAtIndex(result, i) : result);
    }
    if (outputs > 1)
        LLVMBuildAggregateRet(ptx->builder, values, outputs);
    else
        LLVMBuildRet(ptx->builder, values[0]);
}

/* `frame` is the caller's, or NULL. It is the last argument. */
static int translate_call(struct kiln_build *build, struct ptx *ptx, LLVMValueRef call,
                          LLVMValueRef frame)
{
    if (LLVMIsACallBrInst(call))
        return kiln_error_at(build, call, "Kiln does not support asm goto");
    unsigned count = LLVMGetNumArgOperands(call) + (frame != NULL);
    g_autofree LLVMValueRef *inputs = g_new(LLVMValueRef, count);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        inputs[i] = frame && i + 1 == count ? frame : LLVMGetOperand(call, i);
        types[i] = LLVMTypeOf(inputs[i]);
    }
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, count, false);
    LLVMValueRef function =
        LLVMAddFunction(LLVMGetGlobalParent(kiln_function_of(call)), KILN_ASM_FUNCTION, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ptx->frame = frame ? LLVMGetLastParam(function) : NULL;
    ptx->carry = NULL;

    LLVMSetCurrentDebugLocation2(ptx->builder, NULL);
    LLVMPositionBuilderAtEnd(ptx->builder,
                             LLVMAppendBasicBlockInContext(build->context, function, ""));
    unsigned outputs = declare_operands(ptx, function, LLVMGetCalledValue(call));
    g_autofree char *text = text_of(call);
    build_statements(ptx, text);
    if (!ptx->problem)
        build_return(ptx, outputs);
    forget_operands(ptx, outputs + count);
    g_autofree char *problem = g_steal_pointer(&ptx->problem);
    if (problem) {
        ptx_forget_scopes(ptx);
        ptx_open_scope(ptx);
        return kiln_error_at(build, call, "Kiln does not support %s", problem);
    }

    /* A new call, since clang marks an asm that is not volatile as touching no memory. */
    kiln_build_before(ptx->builder, call);
    kiln_replace_instruction(call, LLVMBuildCall2(ptx->builder, type, function, inputs, count, ""));
    return 0;
}

static void add_statements(LLVMValueRef function, GPtrArray *calls)
{
    FOR_EACH_IN_FUNCTION (call, function)
        if ((LLVMIsACallInst(call) || LLVMIsACallBrInst(call)) &&
            LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
            g_ptr_array_add(calls, call);
}

static LLVMValueRef build_frame(struct ptx *ptx, LLVMValueRef function)
{
    LLVMPositionBuilderBefore(ptx->builder, kiln_first_instruction(function));
    LLVMSetCurrentDebugLocation2(ptx->builder, NULL);
    LLVMValueRef frame = LLVMBuildAlloca(
        ptx->builder, LLVMArrayType2(LLVMInt8TypeInContext(ptx->context), ptx->frame_bytes), "");
    LLVMSetAlignment(frame, PTX_SLOT_BYTES);
    return frame;
}

/* In the order of the source, which is that of the blocks. */
static int translate_function(struct kiln_build *build, LLVMModuleRef library,
                              LLVMValueRef function, bool has_frame)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    add_statements(function, calls);
    if (calls->len == 0)
        return 0;
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(LLVMGetGlobalParent(function));
    g_autoptr(GPtrArray) scopes = g_ptr_array_new();
    struct ptx ptx = { build->context, library, builder, scopes, .frame_bytes = PTX_SLOT_BYTES };
    ptx_open_scope(&ptx);
    LLVMValueRef frame = has_frame ? build_frame(&ptx, function) : NULL;
    int code = 0;
    FOR_EACH_VALUE (call, calls)
        code = translate_call(build, &ptx, call, frame) ?: code;
    ptx_forget_scopes(&ptx);
    if (frame) { /* Only now is its size known. */
        LLVMValueRef sized = build_frame(&ptx, function);
        LLVMBuildMemSet(builder, sized, LLVMConstNull(LLVMInt8TypeInContext(ptx.context)),
                        kiln_constant(LLVMInt32TypeInContext(ptx.context), ptx.frame_bytes),
                        PTX_SLOT_BYTES);
        kiln_replace_instruction(frame, sized);
    }
    return code;
}

int kiln_translate_ptx(struct kiln_build *build, LLVMModuleRef module)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    FOR_EACH_FUNCTION (function, module)
        add_statements(function, calls);
    if (calls->len == 0)
        return ptx_lower_exits(build, module); /* A file of PTX may have left some. */
    bool has_frames = false;
    FOR_EACH_VALUE (call, calls)
        has_frames = has_frames || reaches_out(call);
    if (has_frames)
        KILN_TRY(ptx_inline_into_kernels(build, module, calls));

    LLVMModuleRef library;
    KILN_TRY(kiln_open_library(build, "ptx.bc", &library));
    int code = 0;
    FOR_EACH_FUNCTION (function, module)
        code = translate_function(build, library, function, has_frames) ?: code;
    code = code ?: ptx_lower_exits(build, module);
    if (code) {
        LLVMDisposeModule(library);
        return code;
    }
    return kiln_link_into(module, library);
}
