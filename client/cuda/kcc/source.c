#include "client/cuda/kcc/source.h"

#include "client/cuda/kcc/toolkit.h"
#include "config.h"

void add_standard(GPtrArray *flags, const struct invocation *invocation)
{
    g_ptr_array_add(flags, g_strconcat("-std=", invocation->standard ?: "gnu++17", NULL));
}

/* For both sides of a .cu file. */
static void add_cuda_flags(GPtrArray *flags, const struct invocation *invocation)
{
    g_autofree char *ahead = installed_path(KILN_DATADIR "/include/cuda/kiln/ahead");
    add_words(flags, "-I", ahead, "-include", "kiln/program.h",
              invocation->relocatable ? "-D__CUDACC_RDC__" : NULL, NULL);
    g_ptr_array_add(flags, g_strdup_printf("-D__CUDA_ARCH_LIST__=%u0", invocation->architecture));
    add_standard(flags, invocation);
    for (const char *const *flag = lenient_flags; *flag; flag++)
        add_word(flags, *flag);
}

static void add_folders_of(GPtrArray *flags, const char *variable, const char *option)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv(variable) ?: "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        add_words(flags, option, **folder ? *folder : ".", NULL);
}

/* libkiln's compiler reads no folders from the environment, as the host's does. */
static void add_preprocessor_flags(GPtrArray *flags, const struct source *source)
{
    const struct invocation *invocation = source->build->invocation;
    add_cuda_flags(flags, invocation);
    add_list(flags, source->as_host);
    add_list(flags, invocation->source_flags);
    add_folders_of(flags, "CPATH", "-I");
    add_folders_of(flags, "CPLUS_INCLUDE_PATH", "-isystem");
}

/* The host side reads the whole file too, and gives its warnings. bodies.h says why one is wanted.
 */
void add_device_flags(GPtrArray *flags, const struct source *source)
{
    const struct invocation *invocation = source->build->invocation;
    add_words(flags, "-Wno-everything", "-Werror=non-pod-varargs", "-Wreturn-type", NULL);
    g_ptr_array_add(flags, g_strdup_printf("-arch=sm_%u", invocation->architecture));
    add_preprocessor_flags(flags, source);
    add_list(flags, invocation->device_flags);
    if (invocation->relocatable)
        g_ptr_array_add(flags, g_strconcat("--file-tag=", source->build->tag, NULL));
}

static bool add_mended_files(struct source *source)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, source->mended);
    for (void *path, *text; g_hash_table_iter_next(&files, &path, &text);) {
        const char *copy = temporary(source->build, ".cu");
        if (!write_text(copy, text, -1))
            return false;
        add_words(source->files, "-Xclang", "-remap-file", "-Xclang", NULL);
        g_ptr_array_add(source->files, g_strconcat(path, ";", copy, NULL));
    }
    return true;
}

/* Kiln's own headers, and none of a toolkit in the system's folders. */
bool prepare_files(struct source *source)
{
    g_ptr_array_set_size(source->files, 0);
    const char *overlay = temporary(source->build, ".yaml");
    g_autofree char *headers = installed_path(KILN_DATADIR "/include/cuda");
    add_words(source->files, "-isystem", headers, "-ivfsoverlay", overlay, NULL);
    g_autoptr(GPtrArray) script = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(script, installed_path(KILN_DATADIR "/hide-toolkit"));
    add_word(script, overlay);
    return status_of(source->build->invocation, script) == 0 && add_mended_files(source);
}

/* The host's code suits a library too, and GCC links position-independent executables by default.
 * The device's flags are those of libkiln's compiler that define macros. */
GPtrArray *new_cuda_command(enum side side)
{
    GPtrArray *command = new_clang_command(true);
    add_words(command, "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_90", "-Xclang",
              "-target-sdk-version=12.5", "-Xclang", "-fcuda-allow-variadic-functions", NULL);
    if (side == SIDE_HOST)
        add_words(command, "--cuda-host-only", "-fPIC", NULL);
    else
        add_words(command, "--cuda-device-only", "--cuda-feature=+ptx80", "-O2", "-fno-math-errno",
                  NULL);
    return command;
}

static void add_host_side(GPtrArray *command, const struct build *build, const char *image)
{
    if (image)
        add_words(command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", image, NULL);
    g_ptr_array_add(command,
                    g_strconcat("-D__KILN_FILE_SYMBOL=" FILE_SYMBOL_PREFIX, build->tag, NULL));
    add_cuda_flags(command, build->invocation);
}

/* Programs are written against GCC, which lets more pass. */
static GPtrArray *new_plain_command(const struct source *source)
{
    GPtrArray *command = new_clang_command(source->kind == KIND_CXX);
    add_words(command, "-fPIC", "-D__NVCC__", NULL);
    if (source->kind == KIND_CXX) {
        add_words(command, "-x", "c++", "-Wno-c++11-narrowing", "-Wno-register", NULL);
        add_standard(command, source->build->invocation);
    } else {
        add_words(command, "-x", "c", "-Wno-error=implicit-function-declaration",
                  "-Wno-error=implicit-int", "-Wno-error=int-conversion",
                  "-Wno-error=return-mismatch", "-Wno-error=incompatible-function-pointer-types",
                  NULL);
    }
    return command;
}

GPtrArray *new_source_command(const struct source *source, enum side side, const char *image)
{
    const struct invocation *invocation = source->build->invocation;
    bool cuda = source->kind == KIND_CUDA;
    GPtrArray *command = cuda ? new_cuda_command(side) : new_plain_command(source);
    add_words(command, "-fno-strict-return", source->path, NULL);
    add_list(command, source->files);
    if (cuda)
        add_words(command, "-D__KILN__", "-include", "kiln_device.h", NULL);
    if (side == SIDE_DEVICE) {
        add_word(command, "-U__CUDA_ARCH__");
        g_ptr_array_add(command, g_strdup_printf("-D__CUDA_ARCH__=%u0", invocation->architecture));
        add_preprocessor_flags(command, source);
        return command;
    }
    if (cuda)
        add_host_side(command, source->build, image);
    /* A .cu file's messages are held back, so clang cannot tell where they go. */
    if (invocation->has_terminal)
        add_word(command, "-fcolor-diagnostics");
    add_list(command, invocation->source_flags);
    add_list(command, invocation->host_flags);
    /* kiln/program.h names a local function in assembly, which a link-time optimiser may rename. */
    if (cuda)
        add_word(command, "-fno-lto");
    return command;
}

GStrv outputs_of(struct build *build, GPtrArray *const *commands, size_t count)
{
    const char *paths[count];
    GPid children[count];
    for (size_t i = 0; i < count; i++) {
        paths[i] = temporary(build, ".txt");
        add_words(commands[i], "-w", "-o", paths[i], NULL);
        children[i] = start_command(build->invocation, commands[i]);
    }
    g_auto(GStrv) texts = g_new0(char *, count + 1);
    bool made = true;
    for (size_t i = 0; i < count; i++)
        made = await_command(build->invocation, commands[i], children[i]) == 0 && made &&
               (texts[i] = build->invocation->dry_run ? g_strdup("") : read_text(paths[i]));
    return made ? g_steal_pointer(&texts) : NULL;
}
