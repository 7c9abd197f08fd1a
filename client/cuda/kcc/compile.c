/* A .cu file's device side becomes a Kiln module, which clang embeds in the host side's object file
 * together with the calls that register it. */
#include "client/cuda/image.h"
#include "client/cuda/kcc/build.h"
#include "client/cuda/kcc/chevrons.h"
#include "client/cuda/kcc/toolkit.h"
#include "config.h"
#include "kiln.h"

#include <stdio.h>

/* What nvcc lets pass with at most a warning. */
static const char *const lenient_flags[] = {
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-unknown-pragmas",
    "-Wno-pass-failed",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-vla-extension",
    "-Wno-enum-constexpr-conversion",
    NULL,
};

static void add_standard(GPtrArray *flags, const struct job *job)
{
    g_ptr_array_add(flags, g_strconcat("-std=", job->standard ?: "gnu++17", NULL));
}

/* For both sides of a .cu file. */
static void add_cuda_flags(GPtrArray *flags, const struct job *job)
{
    add_words(flags, "-include", "kiln/program.h", job->relocatable ? "-D__CUDACC_RDC__" : NULL,
              NULL);
    g_ptr_array_add(flags, g_strdup_printf("-D__CUDA_ARCH_LIST__=%u0", job->architecture));
    add_standard(flags, job);
    for (const char *const *flag = lenient_flags; *flag; flag++)
        add_word(flags, *flag);
}

static bool write_image(const struct build *build, const kiln_module *module, const char *path)
{
    const kiln_module_info *info = kiln_module_describe(module);
    struct kiln_image_header header = { KILN_IMAGE_MAGIC, info->byte_count,
                                        build->job->architecture };
    g_strlcpy(header.tag, build->tag, sizeof header.tag);
    g_autoptr(GString) image = g_string_new_len((char *)&header, sizeof header);
    g_string_append_len(image, info->bytes, info->byte_count);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(path, image->str, image->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                    &error) ||
           complain("%s", error->message);
}

static kiln_code compile_module(kiln_source source, GHashTable *mended, kiln_module **ret)
{
    g_autofree kiln_header *headers = g_new(kiln_header, g_hash_table_size(mended));
    GHashTableIter files;
    g_hash_table_iter_init(&files, mended);
    for (void *path, *text; g_hash_table_iter_next(&files, &path, &text);)
        headers[source.header_count++] = (kiln_header){ path, text };
    source.headers = headers;
    return kiln_module_compile(&source, ret);
}

/* The host side reads the whole file too, and gives its warnings. */
static bool compile_device_side(const struct build *build, const char *input, const char *image,
                                GHashTable *mended)
{
    const struct job *job = build->job;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    add_cuda_flags(flags, job);
    add_word(flags, "-w");
    g_ptr_array_add(flags, g_strdup_printf("-arch=sm_%u", job->architecture));
    add_list(flags, job->source_flags);
    add_list(flags, job->device_flags);
    if (job->relocatable)
        g_ptr_array_add(flags, g_strconcat("--file-tag=", build->tag, NULL));
    if (job->verbose) {
        g_autofree char *step = g_strdup_printf(" (device code of %s)", input);
        show_step(step, flags);
    }
    if (job->dry_run)
        return true;

    kiln_source source = {
        .size = sizeof source,
        .language = KILN_LANGUAGE_CUDA,
        .kind = job->relocatable ? KILN_MODULE_OBJECT : KILN_MODULE_EXECUTABLE,
        .path = input,
        .options = (const char *const *)flags->pdata,
        .option_count = flags->len,
    };
    kiln_module *module;
    while (compile_module(source, mended, &module) != KILN_OK) {
        if (mend_chevrons(kiln_last_report()->text, mended))
            continue;
        (void)fputs(kiln_last_report()->text, stderr);
        return false;
    }
    bool written = write_image(build, module, image);
    kiln_module_release(module);
    return written;
}

static void add_host_side(GPtrArray *command, const struct build *build, const char *image)
{
    add_words(command, "-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
              "--cuda-gpu-arch=sm_90", "-Xclang", "-target-sdk-version=12.5", "-Xclang",
              "-fcuda-allow-variadic-functions", "-include", "kiln_device.h", NULL);
    if (image)
        add_words(command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", image, NULL);
    g_ptr_array_add(command,
                    g_strconcat("-D__KILN_FILE_SYMBOL=" FILE_SYMBOL_PREFIX, build->tag, NULL));
    add_cuda_flags(command, build->job);
}

/* clang keeps the host's stand-in for a device variable local, but with -rdc other files may name
 * it. Every variable that is really private to its file says so in its mangled name. */
static bool export_variables(const struct job *job, const char *object)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, "objcopy", object, NULL);
    add_for_symbols(command, object, " [bd] (?!.*_GLOBAL__N)((?!__|_Z)\\w+|_ZN(?!.*L\\d)\\w+)$",
                    "--globalize-symbol=\\1");
    return status_of(job, command) == 0;
}

/* One source may be compiled twice, with other macros. */
static void choose_tag(struct build *build, const char *input)
{
    g_autofree char *path = g_canonicalize_filename(input, NULL);
    g_autoptr(GString) identity = g_string_new(path);
    for (guint i = 0; i < build->job->source_flags->len; i++)
        g_string_append_printf(identity, "\n%s", (char *)build->job->source_flags->pdata[i]);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
    g_strlcpy(build->tag, digest, sizeof build->tag);
}

static bool add_mended_files(GPtrArray *command, struct build *build, GHashTable *mended)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, mended);
    for (void *path, *text; g_hash_table_iter_next(&files, &path, &text);) {
        const char *copy = temporary(build, ".cu");
        g_autoptr(GError) error = NULL;
        if (!g_file_set_contents(copy, text, -1, &error))
            return complain("%s", error->message);
        add_words(command, "-Xclang", "-remap-file", "-Xclang", NULL);
        g_ptr_array_add(command, g_strconcat(path, ";", copy, NULL));
    }
    return true;
}

/* Kiln's own, and none of a toolkit in the system's folders. */
static bool add_headers(GPtrArray *command, struct build *build)
{
    const char *overlay = temporary(build, ".yaml");
    g_autofree char *headers = installed_path(KILN_DATADIR "/include/cuda");
    add_words(command, "-isystem", headers, "-ivfsoverlay", overlay, NULL);
    g_autoptr(GPtrArray) script = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(script, installed_path(KILN_DATADIR "/hide-toolkit"));
    add_word(script, overlay);
    return status_of(build->job, script) == 0;
}

/* Programs are written against GCC, which lets more pass. It also links position-independent
 * executables by default, and such code suits a library too. */
static void add_language(GPtrArray *command, const struct build *build, enum kind kind,
                         const char *image)
{
    add_words(command, "-fPIC", "-fno-strict-return", NULL);
    if (kind == KIND_CUDA) {
        add_host_side(command, build, image);
    } else if (kind == KIND_CXX) {
        add_words(command, "-x", "c++", "-D__NVCC__", "-Wno-c++11-narrowing", "-Wno-register",
                  NULL);
        add_standard(command, build->job);
    } else {
        add_words(command, "-x", "c", "-D__NVCC__", "-Wno-error=implicit-function-declaration",
                  "-Wno-error=implicit-int", "-Wno-error=int-conversion",
                  "-Wno-error=return-mismatch", "-Wno-error=incompatible-function-pointer-types",
                  NULL);
    }
}

bool compile(struct build *build, const char *input, enum kind kind, const char *output)
{
    const struct job *job = build->job;
    bool preprocess = job->goal == GOAL_PREPROCESS;
    const char *image = kind == KIND_CUDA && !preprocess ? temporary(build, ".kiln") : NULL;
    if (job->relocatable)
        choose_tag(build, input);
    g_autoptr(GHashTable) mended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (image && !compile_device_side(build, input, image, mended))
        return false;

    g_autoptr(GPtrArray) command = new_clang_command(kind != KIND_C);
    if (!add_headers(command, build))
        return false;
    add_language(command, build, kind, image);
    add_list(command, job->source_flags);
    add_list(command, job->host_flags);
    add_list(command, job->dependency_flags);
    add_words(command, preprocess ? "-E" : "-c", input, output ? "-o" : NULL, output, NULL);
    if (!add_mended_files(command, build, mended) || status_of(job, command) != 0)
        return false;
    return !image || !job->relocatable || job->dry_run || export_variables(job, output);
}
