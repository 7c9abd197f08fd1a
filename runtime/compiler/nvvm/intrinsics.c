/* Each of NVVM's intrinsics stands for a PTX instruction, so it becomes inline PTX.
 *
 *   before:  r = llvm.nvvm.shfl.sync.i32(mask, 2, x, delta, 31)      r = llvm.nvvm.add.rz.f(x, y)
 *   after:   r = asm "shfl.sync.down.b32 $0|$1, $4, $5, $6, $2;"     r = asm "add.rz.f32 $0, $1,
 * $2;"
 *
 * One that is not known stays, and is refused if a kernel uses it. */
#include "runtime/compiler/nvvm/nvvm.h"
#include "runtime/compiler/ops.h"

#include <string.h>

#define PREFIX "llvm.nvvm."
#define TO_PREDICATE(number) "{ .reg .pred p; setp.ne.u32 p, $" #number ", 0; "
#define SHUFFLE(mode) "shfl.sync." mode ".b32 $0|$1, $4, $5, $6, $2;"
#define VOTE(mode) "mov.b32 $0, 0; vote.sync." mode ".pred $1, $4, $2;"

/* A name is a regular expression, and "\1" in a text is its first group. The results are numbered
 * first, and then the operands. Of several texts, the second operand chooses. */
static const struct form {
    const char *name, *texts[4];
} forms[] = {
    { "read.ptx.sreg.warpsize", { "mov.u32 $0, 32;" } },
    { "read.ptx.sreg.(clock64|globaltimer)", { "mov.u64 $0, %\\1;" } },
    { "read.ptx.sreg.(cluster|lanemask)\\.(.+)", { "mov.u32 $0, %\\1_\\2;" } },
    { "read.ptx.sreg.(.+)", { "mov.u32 $0, %\\1;" } },
    { "barrier0.popc", { TO_PREDICATE(1) "bar.red.popc.u32 $0, 0, p; }" } },
    { "barrier0.(and|or)",
      { TO_PREDICATE(1) "bar.red.\\1.pred p, 0, p; selp.u32 $0, 1, 0, p; }" } },
    { "barrier.n|bar.sync|barrier.sync", { "barrier.sync $0;" } },
    { "barrier|barrier.sync.cnt", { "barrier.sync $0, $1;" } },
    { "bar.warp.sync", { "bar.warp.sync $0;" } },
    { "(barrier.cluster..+|membar..+|fence..+|exit)", { "\\1;" } },
    { "activemask", { "activemask.b32 $0;" } },
    { "nanosleep", { "nanosleep.u32 $0;" } },
    { "shfl.sync.i32", { SHUFFLE("idx"), SHUFFLE("up"), SHUFFLE("down"), SHUFFLE("bfly") } },
    { "shfl.sync.(\\w+).[if]32", { "shfl.sync.\\1.b32 $0, $2, $3, $4, $1;" } },
    { "shfl.sync.(\\w+).[if]32p", { "shfl.sync.\\1.b32 $0|$1, $3, $4, $5, $2;" } },
    { "vote.sync",
      { VOTE("all"), VOTE("any"), VOTE("uni"),
        "vote.sync.ballot.b32 $0, $4, $2; setp.ne.u32 $1, $0, 0;" } },
    { "vote.ballot.sync", { "vote.sync.ballot.b32 $0, $2, $1;" } },
    { "vote.(all|any|uni).sync", { "vote.sync.\\1.pred $0, $2, $1;" } },
    { "match.any.sync.i(32|64)", { "match.any.sync.b\\1 $0, $2, $1;" } },
    { "match.all.sync.i(32|64)p?", { "match.all.sync.b\\1 $0|$1, $3, $2;" } },
    { "redux.sync.(add|min|max)", { "redux.sync.\\1.s32 $0, $1, $2;" } },
    { "redux.sync.u(min|max)", { "redux.sync.\\1.u32 $0, $1, $2;" } },
    { "redux.sync.(and|or|xor)", { "redux.sync.\\1.b32 $0, $1, $2;" } },
    { "atomic.load.(inc|dec).32.*", { "atom.\\1.u32 $0, [$1], $2;" } },
    { "isspacep.(global|shared|local|const)", { "isspacep.\\1 $0, $1;" } },
    { "prmt", { "prmt.b32 $0, $1, $2, $3;" } },
    { "mulhi.i", { "mul.hi.s32 $0, $1, $2;" } },
    { "mulhi.ui", { "mul.hi.u32 $0, $1, $2;" } },
    { "mulhi.ll", { "mul.hi.s64 $0, $1, $2;" } },
    { "mulhi.ull", { "mul.hi.u64 $0, $1, $2;" } },
    { "sqrt.f", { "sqrt.rn.f32 $0, $1;" } },
#define REALS(letter, type)                                                                        \
    { "f(abs.*)\\." letter, { "\\1." type " $0, $1;" } },                                          \
        { "f((min|max).*)\\." letter, { "\\1." type " $0, $1, $2;" } },                            \
        { "((rcp|r?sqrt|sin|cos|ex2|lg2)\\..+)\\." letter, { "\\1." type " $0, $1;" } },           \
        { "((add|mul|div)\\..+)\\." letter, { "\\1." type " $0, $1, $2;" } },                      \
    {                                                                                              \
        "(fma\\..+)\\." letter, { "\\1." type " $0, $1, $2, $3;" }                                 \
    }
    REALS("f", "f32"),
    REALS("d", "f64"),
};

/* The texts for an intrinsic, or NULL. */
static GStrv texts_for(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *pattern = g_strconcat("^(?:", forms[i].name, ")$", NULL);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) found = NULL;
        if (!g_regex_match(regex, name, 0, &found))
            continue;
        GStrv texts = g_new0(char *, G_N_ELEMENTS(forms[i].texts) + 1);
        for (size_t k = 0; k < G_N_ELEMENTS(forms[i].texts) && forms[i].texts[k]; k++)
            texts[k] = g_match_info_expand_references(found, forms[i].texts[k], NULL);
        return texts;
    }
    return NULL;
}

static const char *chosen_text(GStrv texts, LLVMValueRef call)
{
    if (!texts[1])
        return texts[0];
    LLVMValueRef mode =
        LLVMGetNumArgOperands(call) > 1 ? LLVMIsAConstantInt(LLVMGetOperand(call, 1)) : NULL;
    return mode && LLVMConstIntGetZExtValue(mode) < g_strv_length(texts)
               ? texts[LLVMConstIntGetZExtValue(mode)]
               : NULL;
}

/* The constraint for an operand in a register. */
static char register_for(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMIntegerTypeKind)
        return kind == LLVMFloatTypeKind ? 'f' : kind == LLVMDoubleTypeKind ? 'd' : 'l';
    unsigned width = LLVMGetIntTypeWidth(type);
    return width == 1 ? 'b' : width <= 16 ? 'h' : width <= 32 ? 'r' : 'l';
}

static LLVMValueRef build_assembly(LLVMBuilderRef builder, LLVMValueRef call, const char *text)
{
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call));
    unsigned results = kind == LLVMStructTypeKind ? LLVMCountStructElementTypes(LLVMTypeOf(call))
                                                  : kind != LLVMVoidTypeKind;
    unsigned count = LLVMGetNumArgOperands(call);
    g_autoptr(GString) constraints = g_string_new(NULL);
    for (unsigned i = 0; i < results; i++)
        g_string_append_printf(constraints, "=%c,",
                               register_for(kind == LLVMStructTypeKind
                                                ? LLVMStructGetTypeAtIndex(LLVMTypeOf(call), i)
                                                : LLVMTypeOf(call)));
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        operands[i] = LLVMGetOperand(call, i);
        g_string_append_printf(constraints, "%c,", register_for(LLVMTypeOf(operands[i])));
    }
    g_string_append(constraints, "~{memory}");
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, text, strlen(text), constraints->str, constraints->len, true, false,
                         LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, assembly, operands, count, "");
}

static bool has_pointer_first(LLVMValueRef call)
{
    return LLVMGetNumArgOperands(call) > 0 &&
           LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, 0))) == LLVMPointerTypeKind;
}

/* Code asks by a string what it is being compiled for. */
static LLVMValueRef reflect(LLVMValueRef call, const Kiln__SourceTask *task)
{
    LLVMValueRef variable = LLVMIsAGlobalVariable(kiln_pointer_root(LLVMGetOperand(call, 0)));
    LLVMValueRef text = variable ? LLVMGetInitializer(variable) : NULL;
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text) ||
        LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMIntegerTypeKind)
        return NULL;
    size_t length;
    const char *bytes = LLVMGetAsString(text, &length);
    g_autofree char *question = g_strndup(bytes, length);
    int64_t answer = 0;
    if (g_str_equal(question, "__CUDA_ARCH"))
        answer = 10 * g_ascii_strtoll(nvvm_option(task, "-arch=sm_"), NULL, 10);
    else if (g_str_equal(question, "__CUDA_FTZ"))
        answer = g_str_equal(nvvm_option(task, "--ftz="), "true");
    return kiln_constant(LLVMTypeOf(call), answer);
}

/* For those that are no instruction, or mean more than theirs. NULL for the others. */
static LLVMValueRef build_directly(LLVMBuilderRef builder, LLVMValueRef call, const char *name,
                                   const Kiln__SourceTask *task)
{
    /* As with __syncthreads(), units at different calls are an error. */
    if (g_str_equal(name, PREFIX "barrier0"))
        return kiln_build_dialect_op(builder, KILN_OP_SYNC_BLOCK, NULL);
    if (!has_pointer_first(call))
        return NULL;
    LLVMValueRef pointer = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMTypeOf(call);
    if (g_str_equal(name, PREFIX "reflect") || g_str_equal(name, "__nvvm_reflect"))
        return reflect(call, task);
    if (g_str_has_prefix(name, PREFIX "ptr.") && LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildPointerCast(builder, pointer, type, "");
    if (g_pattern_match_simple(PREFIX "ld?.global.*", name) && LLVMTypeIsSized(type))
        return LLVMBuildLoad2(builder, type, pointer, "");
    return NULL;
}

static void replace_calls(LLVMBuilderRef builder, LLVMValueRef function,
                          const Kiln__SourceTask *task)
{
    const char *name = kiln_name_of(function);
    g_auto(GStrv) texts = g_str_has_prefix(name, PREFIX) ? texts_for(name + strlen(PREFIX)) : NULL;
    g_autoptr(GPtrArray) calls = kiln_calls_of(function);
    FOR_EACH_VALUE (call, calls) {
        kiln_build_before(builder, call);
        LLVMValueRef value = build_directly(builder, call, name, task);
        const char *text = !value && texts ? chosen_text(texts, call) : NULL;
        if (text)
            value = build_assembly(builder, call, text);
        if (value)
            kiln_replace_instruction(call, value);
    }
}

/* CUDA's headers give these other symbols. */
static void rename_system_call(LLVMValueRef function)
{
    const char *name = kiln_name_of(function);
    if (!g_strv_contains((const char *[]){ "malloc", "free", NULL }, name))
        return;
    g_autofree char *symbol = g_strconcat("__kiln_", name, NULL);
    LLVMSetValueName2(function, symbol, strlen(symbol));
}

void nvvm_replace_intrinsics(LLVMModuleRef module, const Kiln__SourceTask *task, bool all)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    FOR_EACH_FUNCTION (function, module) {
        if (!LLVMIsDeclaration(function) || (!all && LLVMGetIntrinsicID(function)))
            continue;
        if (all)
            rename_system_call(function);
        if (strstr(kiln_name_of(function), "nvvm"))
            replace_calls(builder, function, task);
        if (!LLVMGetFirstUse(function) && g_str_has_prefix(kiln_name_of(function), PREFIX))
            LLVMDeleteFunction(function);
    }
}
