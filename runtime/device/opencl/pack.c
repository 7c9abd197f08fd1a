/* Makes the archive of built-ins at build time: pack ARCHIVE MODULE...
 *
 * Links the modules and cuts the result into shards. Loading a module costs time for each function
 * in it, used or not, so shards are small. */
#include "runtime/device/opencl/archive.h"

#include <err.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXPORTS_PER_SHARD = 48 };

/* Only what keeps the code small and free of branches: kernels are optimised after inlining. */
static const char tidy_pipeline[] =
    "function(sroa,lower-expect,simplifycfg,loop-unroll<O1>,instsimplify,simplifycfg),"
    "always-inline,globaldce,"
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),cgscc(function-attrs)";

struct archive {
    GVariantBuilder index, shards;
    guint32 shard_count;
};

static void run_passes(LLVMModuleRef module, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, NULL, options);
    if (error)
        errx(EXIT_FAILURE, "%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

static void link_file(LLVMModuleRef library, const char *path)
{
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
        errx(EXIT_FAILURE, "%s: %s", path, message);

    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(library), buffer, &module) ||
        LLVMLinkModules2(library, module))
        errx(EXIT_FAILURE, "cannot link %s", path);
}

static const char *name_of(LLVMValueRef value)
{
    return LLVMGetValueName2(value, &(size_t){ 0 });
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* In the order of the index. */
static GPtrArray *list_exports(LLVMModuleRef library)
{
    GPtrArray *exports = g_ptr_array_new_with_free_func(g_free);
    for (LLVMValueRef function = LLVMGetFirstFunction(library); function;
         function = LLVMGetNextFunction(function)) {
        const char *name = name_of(function);
        if (LLVMIsDeclaration(function)) {
            if (!LLVMGetIntrinsicID(function) && !g_str_has_prefix(name, "__kiln_"))
                errx(EXIT_FAILURE, "%s is called but not defined", name);
        } else if (LLVMGetLinkage(function) != LLVMInternalLinkage) {
            g_ptr_array_add(exports, g_strdup(name));
        }
    }
    g_ptr_array_sort(exports, compare_names);
    return exports;
}

static void set_linkage(LLVMModuleRef module, char **names, size_t count, LLVMLinkage linkage)
{
    for (size_t i = 0; i < count; i++)
        LLVMSetLinkage(LLVMGetNamedFunction(module, names[i]), linkage);
}

static void add_shard(struct archive *archive, LLVMModuleRef shard, char **exports, size_t count)
{
    /* So that the linker takes only what a kernel calls. */
    set_linkage(shard, exports, count, LLVMLinkOnceODRLinkage);
    for (size_t i = 0; i < count; i++)
        g_variant_builder_add(&archive->index, "(su)", exports[i], archive->shard_count);

    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(shard);
    g_variant_builder_add_value(&archive->shards,
                                g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE,
                                                          LLVMGetBufferStart(bitcode),
                                                          LLVMGetBufferSize(bitcode), 1));
    LLVMDisposeMemoryBuffer(bitcode);
    archive->shard_count++;
}

/* Consumes `module`. Halving copies each function only a few times; a half keeps its own copy of
 * what it calls in the other. */
static void cut(struct archive *archive, LLVMModuleRef module, char **exports, size_t count)
{
    run_passes(module, "globaldce");
    if (count <= MAX_EXPORTS_PER_SHARD) {
        add_shard(archive, module, exports, count);
        LLVMDisposeModule(module);
        return;
    }

    size_t half = count / 2;
    LLVMModuleRef first = LLVMCloneModule(module);
    set_linkage(first, exports + half, count - half, LLVMInternalLinkage);
    cut(archive, first, exports, half);
    set_linkage(module, exports, half, LLVMInternalLinkage);
    cut(archive, module, exports + half, count - half);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: pack ARCHIVE MODULE...");

    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef library = LLVMModuleCreateWithNameInContext("builtins", context);
    for (int i = 2; i < argc; i++)
        link_file(library, argv[i]);
    g_autoptr(GPtrArray) exports = list_exports(library);
    run_passes(library, tidy_pipeline);

    struct archive archive = { 0 };
    g_variant_builder_init(&archive.index, G_VARIANT_TYPE("a(su)"));
    g_variant_builder_init(&archive.shards, G_VARIANT_TYPE("aay"));
    cut(&archive, library, (char **)exports->pdata, exports->len);
    LLVMContextDispose(context);

    g_autoptr(GVariant) contents = g_variant_ref_sink(
        g_variant_new((const char *)KILN_ARCHIVE_TYPE, &archive.index, &archive.shards));
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(argv[1], g_variant_get_data(contents),
                             (gssize)g_variant_get_size(contents), &error))
        errx(EXIT_FAILURE, "%s", error->message);
    return EXIT_SUCCESS;
}
