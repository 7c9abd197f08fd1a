/* The pipeline of a PTX file. Each instruction becomes a call of the library, and each register a
 * variable. The simple calls are then inlined, which lays the arithmetic of addresses bare. */
#include "runtime/compiler/ptx/file/file.h"

#include "runtime/compiler/front/front.h"
#include "runtime/compiler/module/module.h"
#include "runtime/compiler/tool.h"

static void read_definition(struct ptx_file *file)
{
    enum ptx_linkage linkage = ptx_take(file, ".visible")                ? PTX_VISIBLE
                               : ptx_take(file, ".extern")               ? PTX_EXTERN
                               : ptx_take_directive(file, "weak common") ? PTX_WEAK
                                                                         : PTX_PRIVATE;
    const char *kind = ptx_take_directive(file, "entry func global const shared");
    if (!kind)
        ptx_fail_here(file, "a function or a variable");
    else if (ptx_is_listed(kind, "entry func"))
        ptx_read_function(file, g_str_equal(kind, "entry"), linkage);
    else
        ptx_read_variables(file, kind, linkage);
}

static void read_directive(struct ptx_file *file)
{
    if (ptx_take(file, ".target")) {
        do
            ptx_need_word(file);
        while (ptx_take(file, ","));
    } else if (ptx_take(file, ".address_size")) {
        if (ptx_need_number(file) != 64)
            ptx_fail(&file->ptx, "PTX whose addresses do not have 64 bits");
    } else if (ptx_take(file, ".file")) {
        ptx_need_number(file);
        ptx_need_string(file);
        while (ptx_take(file, ","))
            ptx_need_number(file);
    } else if (ptx_take(file, ".section")) { /* Debug information. */
        file->at += strcspn(file->at, "}");
        ptx_need(file, "}");
    } else if (ptx_take(file, ".pragma")) {
        ptx_take_until(file, ";");
        ptx_need(file, ";");
    } else {
        read_definition(file);
    }
}

static int parse(struct kiln_build *build, struct ptx_file *file)
{
    ptx_begin_lines(file, build->included);
    ptx_open_scope(&file->ptx);
    ptx_begin_statement(file);
    ptx_need(file, ".version");
    ptx_need_number(file);
    ptx_need(file, ".");
    ptx_need_number(file);
    while (!file->ptx.problem && ptx_peek(file)) {
        ptx_begin_statement(file);
        read_directive(file);
    }
    ptx_forget_scopes(&file->ptx);
    ptx_end_lines(file);
    if (!file->ptx.problem)
        return 0;
    g_autofree char *problem = g_utf8_make_valid(file->ptx.problem, -1);
    g_string_append_printf(build->log, "%s:%u:%td: error: Kiln does not support %s\n", file->path,
                           file->line, file->statement - file->line_start + 1, problem);
    return KILN__CODE__BUILD;
}

/* Zero unless it is the library's function for a division of integers. */
static LLVMOpcode division_of(LLVMValueRef function)
{
    const char *name = kiln_name_of(function);
    return g_str_has_prefix(name, "ptx div.s")   ? LLVMSDiv
           : g_str_has_prefix(name, "ptx div.u") ? LLVMUDiv
           : g_str_has_prefix(name, "ptx rem.s") ? LLVMSRem
           : g_str_has_prefix(name, "ptx rem.u") ? LLVMURem
                                                 : 0;
}

/* For the checker to see. It comes last, since LLVM folds a division by zero to poison. */
static void expose_divisions(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    FOR_EACH_FUNCTION (function, module) {
        g_autoptr(GPtrArray) calls = kiln_calls_of(division_of(function) ? function : NULL);
        FOR_EACH_VALUE (call, calls) {
            LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1);
            if (LLVMIsAConstant(a) && LLVMIsAConstant(b))
                continue;
            kiln_build_before(builder, call);
            kiln_replace_instruction(call,
                                     LLVMBuildBinOp(builder, division_of(function), a, b, ""));
        }
    }
}

/* The others stay built-ins, which have no lines and are trusted with their own memory. */
static bool is_simple(LLVMValueRef function)
{
    FOR_EACH_IN_FUNCTION (instruction, function)
        if (LLVMIsAAllocaInst(instruction) || LLVMIsABranchInst(instruction) ||
            (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)))
            return false;
    return !division_of(function);
}

/* Inlining it costs nothing, and shows what it does with a kernel's pointers. */
static bool is_used_once(LLVMValueRef function)
{
    LLVMUseRef use = LLVMGetFirstUse(function);
    return use && !LLVMGetNextUse(use);
}

static int simplify(struct kiln_build *build, struct ptx_file *file)
{
    LLVMValueRef shared_origin = ptx_choose_shared_origin(file);
    FOR_EACH_FUNCTION (function, file->module) {
        const struct ptx_function *own =
            g_hash_table_lookup(file->functions, kiln_name_of(function));
        if (!LLVMIsDeclaration(function) &&
            (own ? !own->is_kernel && is_used_once(function) : is_simple(function)))
            kiln_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    KILN_TRY(kiln_run_passes(file->module, NULL,
                             "function(simplifycfg),always-inline,function(mem2reg,sroa)",
                             &build->failure));
    for (unsigned i = 0; i < file->kernels->len; i++)
        ptx_type_parameters(file->kernels->pdata[i]);
    if (shared_origin)
        ptx_add_shared_origin(file->module, shared_origin);
    FOR_EACH_FUNCTION (function, file->module) {
        if (LLVMGetSubprogram(function)) {
            ptx_recover_pointers(function);
            kiln_set_text_attribute(function, PTX_FUNCTION_MARK, "");
        }
    }
    return 0;
}

static int read_text(struct kiln_build *build, const Kiln__SourceTask *task, char **ret)
{
    g_autoptr(GBytes) bytes = NULL;
    if (task->has_text) {
        bytes = g_bytes_new_static(task->text.data, task->text.len);
    } else {
        KILN_TRY(kiln_read_file(task->path, &bytes, &build->failure));
        g_ptr_array_add(build->included, task->path);
    }
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    while (size > 0 && !data[size - 1])
        size--;
    if (size > 0 && memchr(data, 0, size))
        return KILN_FAIL(&build->failure, BUILD, "the PTX is not text: it has a NUL in it");
    *ret = g_strndup(size ? data : "", size);
    ptx_blank_comments(*ret);
    return 0;
}

int kiln_read_ptx(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                  LLVMModuleRef *ret)
{
    if (task->n_options > 0)
        return KILN_FAIL(&build->failure, INVALID, "PTX takes no option such as %s",
                         task->options[0]);
    g_autofree char *text = NULL;
    KILN_TRY(read_text(build, task, &text));
    LLVMModuleRef library, module = LLVMModuleCreateWithNameInContext("", build->context);
    KILN_TRY(kiln_open_library(build, "ptx.bc", &library));
    LLVMSetTarget(module, LLVMGetTarget(library));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(library));

    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GPtrArray) scopes = g_ptr_array_new();
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GStringChunk) words = g_string_chunk_new(4096);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) branch_targets =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    struct ptx_file file = {
        .ptx = { build->context, library, builder, scopes, .is_file = true },
        .module = module,
        .is_whole = task->kind == KILN__MODULE_KIND__MODULE_KIND_EXECUTABLE,
        .path = *task->path ? task->path : KILN_NAMELESS_SOURCE,
        .at = text,
        .words = words,
        .functions = functions,
        .kernels = kernels,
        .branch_targets = branch_targets,
    };
    KILN_TRY(parse(build, &file));
    KILN_TRY(kiln_after_pass(module, "ptx", &build->failure));
    kiln_mark_cuda_declarations(module);
    KILN_TRY(kiln_link_into(module, library));
    KILN_TRY(simplify(build, &file));
    ptx_describe_kernels(&file, message); /* While casts still tell the types of registers. */
    KILN_TRY(kiln_run_passes(module, NULL, "function(instsimplify,adce)", &build->failure));
    expose_divisions(module);
    kiln_keep_sources(build, task, module, message);
    *ret = module;
    return 0;
}
