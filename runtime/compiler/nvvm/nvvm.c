/* The pipeline, and the module's own properties. */
#include "runtime/compiler/nvvm/nvvm.h"

#include "runtime/compiler/front/foreign.h"
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/module/module.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <string.h>

const char *nvvm_option(const Kiln__SourceTask *task, const char *start)
{
    for (size_t i = task->n_options; i-- > 0;)
        if (g_str_has_prefix(task->options[i], start))
            return task->options[i] + strlen(start);
    return "";
}

static int parse(struct kiln_build *build, const Kiln__SourceTask *task, LLVMModuleRef *ret)
{
    g_autoptr(GBytes) source =
        task->has_text ? g_bytes_new_static(task->text.data, task->text.len) : NULL;
    if (!source)
        KILN_TRY(kiln_read_file(task->path, &source, &build->failure));
    const char *name = *task->path ? task->path : KILN_NAMELESS_SOURCE;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
        g_bytes_get_data(source, NULL), g_bytes_get_size(source), name);
    /* That step would end the process if the module is not valid. */
    LLVMParseCommandLineOptions(2, (const char *[]){ "", "-disable-auto-upgrade-debug-info" }, "");
    char *message;
    if (LLVMParseIRInContext(build->context, buffer, ret, &message)) {
        g_string_append(build->log, message);
        return KILN__CODE__BUILD;
    }
    /* Debug information may be of a kind that only NVIDIA's LLVM takes. */
    if (LLVMVerifyModule(*ret, LLVMReturnStatusAction, NULL))
        LLVMStripModuleDebugInfo(*ret);
    if (LLVMVerifyModule(*ret, LLVMReturnStatusAction, &message))
        return kiln_error_at(build, NULL, "%s is not valid NVVM IR: %s", name, g_strchomp(message));
    return 0;
}

static int set_target(struct kiln_build *build, LLVMModuleRef module)
{
    const char *target = LLVMGetTarget(module);
    if (*target && !g_str_has_prefix(target, "nvptx64"))
        return kiln_error_at(build, NULL, "NVVM IR must be for the target nvptx64, not %s", target);
    if (LLVMGetNamedGlobal(module, "llvm.global_ctors"))
        return kiln_error_at(build, NULL, "Kiln does not run constructors of a module's variables");
    LLVMSetTarget(module, "nvptx64-nvidia-cuda");
    LLVMSetDataLayout(module, "e-i64:64-i128:128-v16:16-v32:32-n16:32:64");
    return 0;
}

/* A module may hold a copy of NVIDIA's libdevice, whose code suits only a GPU. */
static int prefer_own_libdevice(struct kiln_build *build, LLVMModuleRef module)
{
    g_auto(LLVMModuleRef) library = NULL;
    FOR_EACH_FUNCTION (function, module) {
        g_autofree char *name = g_strdup(kiln_name_of(function));
        if (LLVMIsDeclaration(function) || !g_str_has_prefix(name, "__nv_"))
            continue;
        if (!library)
            KILN_TRY(kiln_open_library(build, "cuda.bc", &library));
        LLVMValueRef own = LLVMGetNamedFunction(library, name);
        if (!own || LLVMGlobalGetValueType(own) != LLVMGlobalGetValueType(function))
            continue;
        LLVMSetValueName2(function, "", 0);
        LLVMReplaceAllUsesWith(function,
                               LLVMAddFunction(module, name, LLVMGlobalGetValueType(own)));
        LLVMDeleteFunction(function);
    }
    return 0;
}

/* Messages give a file's name without its folder, since clang puts the whole path there. */
static void join_path(LLVMContextRef context, LLVMMetadataRef file)
{
    enum { NAME };
    unsigned name_length = 0, folder_length = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
    if (!name_length || !folder_length || *name == '/' || *folder != '/')
        return;
    g_autofree char *path =
        g_strdup_printf("%.*s/%.*s", (int)folder_length, folder, (int)name_length, name);
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context, file), NAME,
                                 LLVMMDStringInContext2(context, path, strlen(path)));
}

static void join_paths(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_IN_FUNCTION (instruction, function)
            for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
                 at = LLVMDILocationGetInlinedAt(at)) {
                LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(at));
                if (file)
                    join_path(LLVMGetModuleContext(module), file);
            }
}

static void conform_symbols(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        /* NVVM takes it that any function may reach a barrier. */
        kiln_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
        kiln_add_attribute(function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);
        kiln_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    }
    FOR_EACH_GLOBAL (variable, module) {
        if (kiln_space_of(variable) == KILN_SPACE_CONSTANT && !LLVMIsGlobalConstant(variable))
            kiln_mark_declared_constant(variable);
        /* Numba numbers its shared arrays anew in each process. */
        if (kiln_space_of(variable) == KILN_SPACE_SHARED && !LLVMIsDeclaration(variable) &&
            g_str_has_prefix(kiln_name_of(variable), "_cudapy_smem"))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
}

/* Numba puts a digest of its options into a kernel's symbol. */
static void shorten_name(Kiln__Signature *kernel)
{
    g_autoptr(GRegex) noise = g_regex_new("^__main__::|\\[abi:[^]]*\\]", G_REGEX_RAW, 0, NULL);
    kernel->name = g_regex_replace_literal(noise, kernel->name, -1, 0, "", 0, NULL);
}

static int conform(struct kiln_build *build, const Kiln__SourceTask *task, LLVMModuleRef module,
                   Kiln__Module *message)
{
    bool lack_lines;
    /* First, since types in debug information need not be those of the parameters. */
    KILN_TRY(kiln_keep_only_lines(module, &build->failure));
    join_paths(module);
    KILN_TRY(nvvm_annotate_kernels(build, module, &lack_lines));
    kiln_give_all_a_place(module, lack_lines);
    kiln_read_signatures(module, message);
    for (size_t i = 0; i < message->n_kernels; i++) {
        nvvm_read_cluster(module, message->kernels[i]);
        shorten_name(message->kernels[i]);
    }
    conform_symbols(module);
    nvvm_replace_intrinsics(module, task, true);
    kiln_mark_cuda_declarations(module);
    nvvm_conform_instructions(module, !g_str_equal(nvvm_option(task, "--fmad="), "false"));
    kiln_apply_fast_math(task, module);
    kiln_flush_denormals(task, module);
    return 0;
}

int kiln_read_nvvm(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                   LLVMModuleRef *ret)
{
    struct kiln_options options = { g_ptr_array_new() };
    KILN_TRY(kiln_translate_options(task, &options, &build->failure));
    LLVMModuleRef module;
    KILN_TRY(parse(build, task, &module));
    KILN_TRY(set_target(build, module));
    KILN_TRY(prefer_own_libdevice(build, module));
    struct kiln_tool lister = { 0 };
    if (g_str_equal(nvvm_option(task, "--list-"), "ptx")) {
        nvvm_replace_intrinsics(module, task, false);
        KILN_TRY(nvvm_start_listing(build, task, module, &lister));
    }
    KILN_TRY(conform(build, task, module, message));
    if (lister.pid)
        nvvm_finish_listing(build, &lister);
    *ret = module;
    return 0;
}
