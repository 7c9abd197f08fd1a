/* The pipeline of a module. It leaves the user's code as clang made it, for the checker's sake. */
#include "runtime/compiler/module/module.h"

#include "proto/device_limits.h"
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/nvvm/nvvm.h"
#include "runtime/compiler/ptx/file/file.h"
#include "runtime/compiler/spirv/spirv.h"

#include <llvm-c/Comdat.h>

static void set_kernel_linkage(LLVMModuleRef module, const Kiln__Module *message,
                               LLVMLinkage linkage)
{
    for (size_t i = 0; i < message->n_kernels; i++)
        LLVMSetLinkage(LLVMGetNamedFunction(module, message->kernels[i]->symbol), linkage);
}

/* Drops every function that no kernel reaches. */
static int keep_kernels(struct kiln_build *build, LLVMModuleRef module, const Kiln__Module *message)
{
    FOR_EACH_FUNCTION (function, module) {
        if (!LLVMIsDeclaration(function)) {
            LLVMSetLinkage(function, LLVMInternalLinkage);
            LLVMSetComdat(function, NULL);
        }
    }
    set_kernel_linkage(module, message, LLVMExternalLinkage);
    return kiln_run_passes(module, NULL, "globaldce", &build->failure);
}

static int check_sub_groups(struct kiln_build *build, const Kiln__Module *message)
{
    for (size_t i = 0; i < message->n_kernels; i++) {
        uint32_t units = message->kernels[i]->required_sub_group;
        if (units && !KILN_IS_SUB_GROUP_SIZE(units))
            return kiln_error_at(
                build, NULL,
                "kernel '%s' requires sub-groups of %u, and they can have 8, 16 or 32 work-items",
                message->kernels[i]->name, units);
    }
    return 0;
}

static int make_executable(struct kiln_build *build, LLVMModuleRef module, Kiln__Module *message)
{
    KILN_TRY(keep_kernels(build, module, message));
    KILN_TRY(kiln_lower_variadic_functions(build, module));
    KILN_TRY(kiln_adapt_ptx_calls(build, module));
    KILN_TRY(kiln_translate_ptx(build, module));
    KILN_TRY(kiln_link_builtins(build, module, message->language));
    KILN_TRY(keep_kernels(build, module, message));
    kiln_lower_library_calls(module);
    KILN_TRY(kiln_require_definitions(build, module));
    kiln_number_functions(module);
    KILN_TRY(kiln_lay_out_globals(build, module, message));
    for (size_t i = 0; i < message->n_kernels; i++)
        kiln_measure_kernel(LLVMGetNamedFunction(module, message->kernels[i]->symbol),
                            message->kernels[i]);
    /* So a variant's build reads only the functions that its kernel needs. */
    set_kernel_linkage(module, message, LLVMLinkOnceODRLinkage);
    return kiln_after_pass(module, "module", &build->failure);
}

static Kiln__Module *new_message(Kiln__Language language, Kiln__ModuleKind kind)
{
    Kiln__Module *message = KILN_NEW(Kiln__Module, KILN__MODULE__INIT);
    message->format = KILN__MODULE_FORMAT__MODULE_FORMAT_CURRENT;
    message->language = language;
    message->kind = kind;
    return message;
}

static int finish(struct kiln_build *build, LLVMModuleRef module, Kiln__Module *message,
                  Kiln__Module **ret)
{
    KILN_TRY(check_sub_groups(build, message));
    if (message->kind == KILN__MODULE_KIND__MODULE_KIND_EXECUTABLE)
        KILN_TRY(make_executable(build, module, message));
    /* It may name a descriptor of this process, which would make equal modules differ. */
    LLVMSetSourceFileName(module, "", 0);
    message->bitcode = kiln_write_bitcode(module);
    *ret = message;
    return 0;
}

static int read_text(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                     LLVMModuleRef *ret)
{
    LLVMModuleRef module;
    KILN_TRY(kiln_run_clang(build, task, message, &module));
    kiln_keep_sources(build, task, module, message);
    kiln_read_signatures(module, message);
    KILN_TRY(kiln_keep_only_lines(module, &build->failure));
    kiln_apply_file_tag(task, module, message);
    if (task->language == KILN__LANGUAGE__LANGUAGE_CUDA) {
        kiln_mark_cuda_declarations(module);
        kiln_apply_fast_math(task, module);
        kiln_flush_denormals(task, module);
        KILN_TRY(kiln_read_named_symbols(build, module, message));
    } else {
        kiln_keep_exits_in_loops(module);
    }
    *ret = module;
    return 0;
}

static int read_source(struct kiln_build *build, const Kiln__SourceTask *task,
                       Kiln__Module *message, LLVMModuleRef *ret)
{
    switch (task->form) {
    case KILN__FORM__FORM_TEXT:
        return read_text(build, task, message, ret);
    case KILN__FORM__FORM_NVVM:
        return kiln_read_nvvm(build, task, message, ret);
    case KILN__FORM__FORM_PTX:
        return kiln_read_ptx(build, task, message, ret);
    case KILN__FORM__FORM_SPIRV:
        return kiln_read_spirv(build, task, message, ret);
    default:
        return KILN_FAIL(&build->failure, INVALID, "the source's language is not known");
    }
}

int kiln_compile_source(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module **ret)
{
    Kiln__Module *message = new_message(task->language, task->kind);
    LLVMModuleRef module;
    KILN_TRY(read_source(build, task, message, &module));
    KILN_TRY(kiln_after_pass(module, "clang", &build->failure));
    return finish(build, module, message, ret);
}

int kiln_link_modules(struct kiln_build *build, const Kiln__LinkTask *task, Kiln__Module **ret)
{
    Kiln__Module *message = new_message(task->parts[0]->language, task->kind);
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *kernels = g_ptr_array_new(), *sources = g_ptr_array_new();
    LLVMModuleRef module = NULL;
    for (size_t i = 0; i < task->n_parts; i++) {
        const Kiln__Module *part = task->parts[i];
        LLVMModuleRef code;
        KILN_TRY(kiln_read_bitcode(build, part->bitcode.data, part->bitcode.len, &code));
        if (module)
            KILN_TRY(kiln_link_into(module, code));
        else
            module = code;
        for (size_t k = 0; k < part->n_sources; k++)
            g_ptr_array_add(sources, part->sources[k]);
        /* Several parts may hold one instance of a template. */
        for (size_t k = 0; k < part->n_kernels; k++) {
            if (!LLVMGetNamedFunction(module, part->kernels[k]->symbol))
                return KILN_FAIL(&build->failure, BUILD, "the module is damaged: it lacks %s",
                                 part->kernels[k]->name);
            if (g_hash_table_add(symbols, part->kernels[k]->symbol))
                g_ptr_array_add(kernels, part->kernels[k]);
        }
    }
    message->kernels = (Kiln__Signature **)kernels->pdata;
    message->n_kernels = kernels->len;
    message->sources = (Kiln__SourceText **)sources->pdata;
    message->n_sources = sources->len;
    return finish(build, module, message, ret);
}
