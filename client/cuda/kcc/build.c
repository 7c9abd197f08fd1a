/* The steps of a build. A .cu file's device side becomes a Kiln module, which clang embeds in the
 * host side's object file together with the calls that register it. */
#include "client/cuda/image.h"
#include "client/cuda/kcc/job.h"
#include "client/cuda/kcc/toolkit.h"
#include "config.h"
#include "kiln.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/wait.h>

#define FILE_SYMBOL_PREFIX "__kiln_file_"

enum kind { KIND_CUDA, KIND_C, KIND_CXX, KIND_FOR_LINKER };

struct build {
    const struct job *job;
    char *folder; /* Temporary. */
    GPtrArray *temporaries;
    GPtrArray *objects;
    char tag[17]; /* With -rdc, that of the file at hand. */
};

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

static G_GNUC_NULL_TERMINATED void add_words(GPtrArray *list, ...)
{
    va_list words;
    va_start(words, list);
    for (const char *word; (word = va_arg(words, const char *));)
        add_word(list, word);
    va_end(words);
}

static void add_list(GPtrArray *list, const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++)
        add_word(list, words->pdata[i]);
}

static void show(const char *program, const GPtrArray *words)
{
    (void)fprintf(stderr, "#$%s", program);
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *quoted = g_shell_quote(words->pdata[i]);
        bool plain = g_regex_match_simple("^[-+=/.,\\w]+$", words->pdata[i], 0, 0);
        (void)fprintf(stderr, " %s", plain ? (char *)words->pdata[i] : quoted);
    }
    (void)fputc('\n', stderr);
}

static int status_of(const struct job *job, GPtrArray *command)
{
    if (job->verbose)
        show("", command);
    if (job->dry_run)
        return 0;
    g_ptr_array_add(command, NULL);
    g_autoptr(GError) error = NULL;
    int status;
    /* make's job server is among the descriptors. */
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, flags, NULL, NULL, NULL, NULL, &status,
                      &error))
        complain("%s", error->message);
    else if (WIFSIGNALED(status))
        complain("'%s' was ended by a signal: %s", (char *)command->pdata[0],
                 g_strsignal(WTERMSIG(status)));
    else
        return WEXITSTATUS(status);
    return KCC_EXIT_FAILURE;
}

static const char *temporary(struct build *build, const char *extension)
{
    char *path = g_strdup_printf("%s/%u%s", build->folder, build->temporaries->len, extension);
    g_ptr_array_add(build->temporaries, path);
    return path;
}

static enum kind kind_of(const struct job *job, const char *path)
{
    if (g_regex_match_simple("\\.(o|obj|a|so[.0-9]*)$", path, 0, 0))
        return KIND_FOR_LINKER;
    const char *name = job->language ?: strrchr(path, '.') ? strrchr(path, '.') + 1 : "";
    if (g_str_equal(name, "cu"))
        return KIND_CUDA;
    if (g_str_equal(name, "c"))
        return KIND_C;
    bool cxx = g_regex_match_simple("^(cpp|cc|cxx|c\\+\\+|C)$", name, 0, 0);
    return cxx ? KIND_CXX : KIND_FOR_LINKER;
}

static void add_standard(GPtrArray *flags, const struct job *job)
{
    g_ptr_array_add(flags, g_strconcat("-std=", job->standard ?: "gnu++17", NULL));
}

/* For both sides of a .cu file. */
static void add_cuda_flags(GPtrArray *flags, const struct job *job)
{
    add_words(flags, "-include", "kiln/program.h", job->relocatable ? "-D__CUDACC_RDC__" : NULL,
              NULL);
    add_standard(flags, job);
    for (const char *const *flag = lenient_flags; *flag; flag++)
        add_word(flags, *flag);
}

static bool write_image(const struct build *build, const kiln_module *module, const char *path)
{
    const kiln_module_info *info = kiln_module_describe(module);
    struct kiln_image_header header = { KILN_IMAGE_MAGIC, info->byte_count };
    g_strlcpy(header.tag, build->tag, sizeof header.tag);
    g_autoptr(GString) image = g_string_new_len((char *)&header, sizeof header);
    g_string_append_len(image, info->bytes, info->byte_count);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(path, image->str, image->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                    &error) ||
           complain("%s", error->message);
}

/* The host side reads the whole file too, and gives its warnings. */
static bool compile_device_side(const struct build *build, const char *input, const char *image)
{
    const struct job *job = build->job;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    add_cuda_flags(flags, job);
    add_list(flags, job->source_flags);
    add_list(flags, job->device_flags);
    if (job->relocatable)
        g_ptr_array_add(flags, g_strconcat("--file-tag=", build->tag, NULL));
    if (job->verbose) {
        g_autofree char *step = g_strdup_printf(" (device code of %s)", input);
        show(step, flags);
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
    if (kiln_module_compile(&source, &module) != KILN_OK) {
        (void)fputs(kiln_last_report()->text, stderr);
        return false;
    }
    bool written = write_image(build, module, image);
    kiln_module_release(module);
    return written;
}

/* Flags that were meant for GCC are no reason to fail. */
static GPtrArray *new_clang_command(bool cxx)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, KILN_CLANG, cxx ? "--driver-mode=g++" : "--driver-mode=gcc",
              "--cuda-path=/nonexistent", "-Qunused-arguments", "-Wno-unknown-warning-option",
              "-Wno-ignored-optimization-argument", NULL);
    return command;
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

/* Adds `form`, with the pattern's group in it, for each line of nm's that matches. */
static void add_for_symbols(GPtrArray *command, const char *file, const char *pattern,
                            const char *form)
{
    g_autofree char *symbols = NULL;
    g_spawn_sync(NULL, (char *[]){ "nm", "--", (char *)file, NULL }, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &symbols, NULL, NULL,
                 NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, symbols ?: "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(command, g_match_info_expand_references(match, form, NULL));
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

/* A NULL `output` is standard output. */
static bool compile(struct build *build, const char *input, enum kind kind, const char *output)
{
    const struct job *job = build->job;
    bool preprocess = job->goal == GOAL_PREPROCESS;
    const char *image = kind == KIND_CUDA && !preprocess ? temporary(build, ".kiln") : NULL;
    if (job->relocatable)
        choose_tag(build, input);
    if (image && !compile_device_side(build, input, image))
        return false;

    g_autoptr(GPtrArray) command = new_clang_command(kind != KIND_C);
    g_autofree char *headers = installed_path(KILN_DATADIR "/include/cuda");
    g_autofree char *hidden = g_build_filename(headers, "hidden.yaml", NULL);
    add_words(command, "-isystem", headers, "-ivfsoverlay", hidden, NULL);
    if (kind == KIND_CUDA)
        add_host_side(command, build, image);
    else
        add_words(command, "-D__NVCC__", "-x", kind == KIND_C ? "c" : "c++", NULL);
    if (kind == KIND_CXX) {
        add_standard(command, job);
        add_word(command, "-Wno-c++11-narrowing");
    }
    /* GCC links position-independent executables by default, and such code suits a library too. */
    add_word(command, "-fPIC");
    add_list(command, job->source_flags);
    add_list(command, job->host_flags);
    add_list(command, job->dependency_flags);
    add_words(command, preprocess ? "-E" : "-c", input, output ? "-o" : NULL, output, NULL);
    if (status_of(job, command) != 0)
        return false;
    return !image || !job->relocatable || job->dry_run || export_variables(job, output);
}

/* Where a result goes that the command line may not have named. */
static char *output_path(const struct job *job, const char *default_name)
{
    if (job->output)
        return g_strdup(job->output);
    return g_build_filename(job->output_folder ?: ".", default_name, NULL);
}

static char *object_path(const struct job *job, const char *input)
{
    g_autofree char *name = g_path_get_basename(input);
    *(strrchr(name, '.') ?: name + strlen(name)) = '\0';
    g_autofree char *object = g_strconcat(name, ".o", NULL);
    return job->output || job->output_folder ? output_path(job, object) : g_steal_pointer(&object);
}

static bool take_input(struct build *build, const char *input)
{
    const struct job *job = build->job;
    enum kind kind = kind_of(job, input);
    if (!job->dry_run && access(input, R_OK) < 0)
        return complain("cannot read '%s': %m", input);
    if (kind == KIND_FOR_LINKER) {
        if (job->goal == GOAL_COMPILE || job->goal == GOAL_PREPROCESS)
            return complain("'%s' is not a .cu, .c or .cpp file; name its language with -x", input);
        add_word(build->objects, input);
        return true;
    }
    if (job->goal == GOAL_PREPROCESS)
        return compile(build, input, kind, job->output);
    g_ptr_array_add(build->objects, job->goal == GOAL_COMPILE ? object_path(job, input)
                                                              : g_strdup(temporary(build, ".o")));
    return compile(build, input, kind, build->objects->pdata[build->objects->len - 1]);
}

static void require_device_files(GPtrArray *command, const char *archive)
{
    if (g_str_has_suffix(archive, ".a"))
        add_for_symbols(command, archive, " V (" FILE_SYMBOL_PREFIX "\\w+)$", "-u\\1");
}

/* Only device code may need an archive's member, which the host's linker cannot know. */
static void require_all_device_files(GPtrArray *command, const struct job *job)
{
    for (guint i = 0; i < job->inputs->len; i++)
        require_device_files(command, job->inputs->pdata[i]);
    char **flags = (char **)job->link_flags->pdata;
    for (guint library = 0; library < job->link_flags->len; library++)
        for (guint i = 0; i < job->link_flags->len && g_str_has_prefix(flags[library], "-l"); i++) {
            g_autofree char *path = g_strdup_printf("%s/lib%s.a", flags[i] + 2, flags[library] + 2);
            if (g_str_has_prefix(flags[i], "-L") && g_file_test(path, G_FILE_TEST_EXISTS))
                require_device_files(command, path);
        }
}

static bool link_program(const struct build *build, const char *output)
{
    g_autoptr(GPtrArray) command = new_clang_command(true);
    g_autofree char *folder = installed_path(KILN_LIBDIR);
    g_autofree char *runtime = g_build_filename(folder, "libkiln-cudart.so", NULL);
    require_all_device_files(command, build->job);
    add_list(command, build->objects);
    /* Before the user's libraries, so that none of them can stand in for it. */
    add_words(command, runtime, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
    add_list(command, build->job->link_flags);
    add_list(command, build->job->host_flags);
    add_words(command, "-o", output, NULL);
    return status_of(build->job, command) == 0;
}

static int link_and_run(const struct build *build)
{
    const struct job *job = build->job;
    g_autofree char *output = output_path(job, "a.out");
    if (!link_program(build, output))
        return KCC_EXIT_FAILURE;
    if (job->goal != GOAL_RUN)
        return 0;
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_canonicalize_filename(output, NULL));
    add_list(command, job->run_arguments);
    return status_of(job, command);
}

static bool archive(const struct build *build)
{
    g_autofree char *output = output_path(build->job, "a.a");
    if (!build->job->dry_run)
        g_remove(output);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, "ar", "qcs", output, NULL);
    add_list(command, build->objects);
    return status_of(build->job, command) == 0;
}

/* The runtime links device code when the program starts, so this step's object only asks for files.
 */
static bool link_device_code(const struct job *job)
{
    g_autofree char *output = output_path(job, "a_dlink.o");
    g_autoptr(GPtrArray) command = new_clang_command(false);
    add_words(command, "-r", "-x", "c", "/dev/null", "-o", output, NULL);
    require_all_device_files(command, job);
    return status_of(job, command) == 0;
}

static int run_steps(struct build *build)
{
    const struct job *job = build->job;
    if (job->goal == GOAL_DEVICE_LINK)
        return link_device_code(job) ? 0 : KCC_EXIT_FAILURE;
    for (guint i = 0; i < job->inputs->len; i++)
        if (!take_input(build, job->inputs->pdata[i]))
            return KCC_EXIT_FAILURE;
    if (job->goal == GOAL_ARCHIVE)
        return archive(build) ? 0 : KCC_EXIT_FAILURE;
    return job->goal == GOAL_LINK || job->goal == GOAL_RUN ? link_and_run(build) : 0;
}

static bool check_files(const struct job *job)
{
    if (job->inputs->len == 0)
        return complain("no input files; see kcc --help");
    if (job->output && job->inputs->len > 1 &&
        (job->goal == GOAL_COMPILE || job->goal == GOAL_PREPROCESS))
        return complain("-o names one file, but %u are compiled", job->inputs->len);
    GStatBuf output, input;
    for (guint i = 0; job->output && i < job->inputs->len; i++)
        if (g_stat(job->output, &output) == 0 && g_stat(job->inputs->pdata[i], &input) == 0 &&
            output.st_dev == input.st_dev && output.st_ino == input.st_ino)
            return complain("the output '%s' would overwrite an input", job->output);
    return true;
}

int job_run(const struct job *job)
{
    if (!check_files(job))
        return KCC_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("kcc-XXXXXX", &error);
    if (!folder) {
        complain("%s", error->message);
        return KCC_EXIT_FAILURE;
    }
    g_autoptr(GPtrArray) temporaries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
    int status = run_steps(&(struct build){ job, folder, temporaries, objects });
    for (guint i = 0; i < temporaries->len; i++)
        g_remove(temporaries->pdata[i]);
    g_rmdir(folder);
    return status;
}
