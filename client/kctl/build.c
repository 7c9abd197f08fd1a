/* kctl build: compiles a source, and shows or stores what comes of it. */
#include "client/kctl/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const struct usage usage = {
    "FILE",
    "Compiles a .cl, .cu, .ptx or .spv FILE, or opens a module. No daemon is needed.\n"
    "With nothing to write or explain, lists its kernels.",
    COMPILER_OPTIONS_HELP "\nExamples:\n"
                          "  kctl build sgemm.cl -DTILE=16 -o sgemm.kiln\n"
                          "  kctl build sgemm.cl --explain --block 16,16\n",
};

static struct {
    char *output, *variant, *kernel, *block, *engine;
    gboolean explain;
} flags;

static const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.output,
      "Write a module, which runs on any CPU", "MODULE" },
    { "explain", 0, 0, G_OPTION_ARG_NONE, &flags.explain,
      "Say by source line how kernels are vectorised, or why not", NULL },
    { "variant", 0, 0, G_OPTION_ARG_FILENAME, &flags.variant,
      "Write one kernel's code for this CPU, as a Variant of kiln.proto", "FILE" },
    { "kernel", 0, 0, G_OPTION_ARG_FILENAME, &flags.kernel, "Only this kernel", "NAME" },
    { "block", 0, 0, G_OPTION_ARG_FILENAME, &flags.block,
      "The block to build for (default: the required one, or 256)", "X[,Y[,Z]]" },
    { "engine", 0, 0, G_OPTION_ARG_FILENAME, &flags.engine, "Insist on an engine", "simd|fibers" },
    { NULL },
};

static bool parse_variant_options(kiln_variant_options *options)
{
    struct extents block = { .sizes = { 1, 1, 1 } };
    if (!parse_engine(flags.engine, &options->engine) ||
        !parse_extents("--block", flags.block, &block))
        return false;
    for (size_t i = 0; block.count && i < G_N_ELEMENTS(block.sizes); i++) {
        if (block.sizes[i] == 0 || block.sizes[i] > UINT32_MAX) {
            complain(EXIT_USAGE, "no block has an extent of %" PRIu64, block.sizes[i]);
            return false;
        }
        options->block[i] = block.sizes[i];
    }
    return true;
}

static bool check_result_path(const char *path, const char *input)
{
    struct stat to, from;
    if (!path || stat(path, &to) < 0 || stat(input, &from) < 0 || to.st_dev != from.st_dev ||
        to.st_ino != from.st_ino)
        return check_output(path);
    complain(EXIT_USAGE, "cannot write %s: it is the file to build", path);
    return false;
}

static int store(const char *path, const void *bytes, size_t count)
{
    g_autoptr(GError) error = NULL;
    if (path && !write_file(path, bytes, count, &error))
        return complain(EXIT_FAILURE, "%s", error->message);
    return EXIT_SUCCESS;
}

static int build_kernel(kiln_module *module, size_t index, const kiln_variant_options *options)
{
    const kiln_signature *signature = kiln_module_describe(module)->kernels[index];
    g_autofree char *text = signature_text(signature);
    if (!flags.explain && !flags.variant && !flags.engine && !flags.block) {
        if (!flags.output)
            puts(text);
        return EXIT_SUCCESS;
    }
    g_autofree kiln_variant *variant = NULL;
    if (kiln_module_build_variant(module, index, options, &variant) != KILN_OK)
        return complain_of_kiln();
    if (flags.explain || (!flags.output && !flags.variant))
        printf("%s runs on %s\n", text, engine_name(variant->engine));
    if (flags.explain && variant->explanation)
        fputs(variant->explanation, stdout);
    return store(flags.variant, variant->bytes, variant->byte_count);
}

int command_build(char **words)
{
    g_auto(GStrv) operands = NULL;
    g_auto(GStrv) compiler_options = NULL;
    kiln_variant_options options = { .size = sizeof options };
    split_compiler_options(words, &operands, &compiler_options);
    if (!parse_options(&operands, &usage, entries) || !parse_variant_options(&options))
        return EXIT_USAGE;
    if (g_strv_length(operands) != 2)
        return complain(EXIT_USAGE, "build takes one FILE; see 'kctl build --help'");
    if (!check_result_path(flags.output, operands[1]) ||
        !check_result_path(flags.variant, operands[1]))
        return EXIT_USAGE;

    g_autoptr(kiln_module) module = NULL;
    int status = source_open(operands[1], compiler_options, &module);
    if (status != EXIT_SUCCESS)
        return status;
    const kiln_module_info *info = kiln_module_describe(module);
    size_t first = 0, end = info->kernel_count;
    if (flags.kernel || flags.variant || end == 0) {
        status = source_find_kernel(module, flags.kernel, &first);
        end = first + 1;
    }
    for (size_t i = first; status == EXIT_SUCCESS && i < end; i++)
        status = build_kernel(module, i, &options);
    return status == EXIT_SUCCESS ? store(flags.output, info->bytes, info->byte_count) : status;
}
