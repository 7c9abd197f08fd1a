#include "proto/opencl_extensions.h"
#include "proto/paths.h"
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/location.h"
#include "runtime/compiler/tool.h"

#include <string.h>

#define ADD(words, ...) add_words(words, (const char *const[]){ __VA_ARGS__, NULL })
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void add_words(GPtrArray *words, const char *const *more)
{
    for (; *more; more++)
        g_ptr_array_add(words, (char *)*more);
}

/* Kernels are written against GPU compilers, which make little of what C leaves undefined. So
 * types may be punned, loops may be endless, values may be unset, and a null pointer faults. */
static void add_common_flags(GPtrArray *words)
{
    ADD(words, "--no-default-config", "-c", "-emit-llvm", "-fno-crash-diagnostics",
        "-fno-color-diagnostics", "-O2", "-Xclang", "-disable-llvm-passes", "-Xclang",
        "-no-emit-llvm-uselists", "-fno-discard-value-names", "-Xclang", "-debug-info-kind=limited",
        "-Xclang", "-dwarf-version=4", "-fdebug-compilation-dir=.", "-fno-ident",
        "-fno-strict-aliasing", "-fno-finite-loops", "-fno-delete-null-pointer-checks", "-Xclang",
        "-no-enable-noundef-analysis", "-Wno-null-dereference", "-fno-math-errno",
        "-fno-strict-float-cast-overflow", "-ffp-contract=on");
    /* Even for OpenCL C, clang would look for NVIDIA's toolkit and read from it. */
    ADD(words, "--cuda-path=/nonexistent");
}

/* clang knows only some extensions, and some of those only in later versions of the language. It
 * declares their functions by their macros, but would warn of their pragmas. */
static void add_extensions(GPtrArray *words, const char *standard)
{
    static const struct {
        const char *name;
        enum kiln_extension_kind kind;
    } extensions[] = {
#define X(name, kind, major) { #name, KILN_EXTENSION_##kind },
        KILN_OPENCL_EXTENSIONS(X)
#undef X
    };
    GString *known = g_string_new("-cl-ext=-all");
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        if (extensions[i].kind == KILN_EXTENSION_API)
            continue;
        g_string_append_printf(known, ",+%s", extensions[i].name);
        if (extensions[i].kind == KILN_EXTENSION_LANGUAGE || g_str_equal(standard, "-cl-std=CL3.0"))
            ADD(words, g_strconcat("-D", extensions[i].name, NULL));
    }
    ADD(words, "-Xclang", g_string_free(known, false), "-Wno-ignored-pragmas");
}

static void add_opencl_flags(GPtrArray *words, const char *standard)
{
    ADD(words, "-x", "cl", "-target", "nvptx64--", standard, "-cl-kernel-arg-info", "-nostdlibinc",
        "-U__NVPTX__", "-U__PTX__", "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__",
        "-D__KILN__");
    add_extensions(words, standard);
}

static void add_cuda_flags(GPtrArray *words, const char *standard)
{
    char *headers = kiln_data_path("include/cuda");
    ADD(words, "-x", "cuda", standard, "--cuda-device-only", "-nocudainc", "-nocudalib",
        "--cuda-gpu-arch=sm_90", "--cuda-feature=+ptx80", "-cuid=kiln", "-Xclang",
        "-target-sdk-version=12.5", "-Xclang", "-fcuda-allow-variadic-functions",
        "-fno-strict-return", "-Wno-c++11-narrowing", "-Wno-register", "-D__KILN__", "-isystem",
        headers, "-include", "kiln_device.h",
        g_strconcat("-fdebug-prefix-map=", headers, "=" KILN_HEADER_FOLDER, NULL));
}

static int hide_toolkit(GPtrArray *words, struct kiln_failure *failure)
{
    char *overlay;
    KILN_TRY(kiln_memory_file(NULL, 0, &overlay, failure));
    ADD(words, "-ivfsoverlay", overlay);
    g_autofree char *script = kiln_data_path("hide-toolkit");
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GBytes) output = NULL;
    if (kiln_run_tool((const char *[]){ script, overlay, NULL }, log, &output, failure) && log->len)
        return KILN_FAIL(failure, SYSTEM, "%s failed: %s", script, log->str);
    return output ? 0 : failure->code;
}

/* nvcc includes the runtime's header in every file. It is slow to parse, and only host code needs
 * it. */
static bool has_host_code(const Kiln__SourceTask *task)
{
    g_autoptr(GBytes) text =
        task->has_text ? g_bytes_new_static(task->text.data, task->text.len) : NULL;
    if (!text && kiln_read_file(task->path, &text, &(struct kiln_failure){ 0 }))
        return false;
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    g_autoptr(GRegex) sign = g_regex_new("<<<|\\bcuda[A-Z]", G_REGEX_RAW, 0, NULL);
    return size > 0 && g_regex_match_full(sign, bytes, (gssize)size, 0, 0, NULL, NULL);
}

static void append_line_marker(GString *text, const char *name)
{
    g_string_append(text, "#line 1 \"");
    for (const char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at) || strchr("\"\\?", *at))
            g_string_append_printf(text, "\\%03o", *at);
        else
            g_string_append_c(text, *at);
    g_string_append(text, "\"\n");
}

/* Has clang find `text` at `path`, or with NULL compile it, and call it `name` unless that is NULL.
 */
static int add_text(GPtrArray *words, const char *path, const char *name, ProtobufCBinaryData text,
                    struct kiln_failure *failure)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (text.len < mark || memcmp(text.data, BYTE_ORDER_MARK, mark) != 0)
        mark = 0;
    g_autoptr(GString) marked = g_string_new(NULL);
    if (name)
        append_line_marker(marked, name);
    if (text.len > mark)
        g_string_append_len(marked, (char *)text.data + mark, (gssize)(text.len - mark));

    char *file;
    KILN_TRY(kiln_memory_file(marked->str, marked->len, &file, failure));
    if (path)
        ADD(words, "-Xclang", "-remap-file", "-Xclang", g_strconcat(path, ";", file, NULL));
    else
        ADD(words, file);
    return 0;
}

static int add_headers(GPtrArray *words, const Kiln__SourceTask *task, struct kiln_failure *failure)
{
    if (task->n_headers > 0)
        ADD(words, "-I" KILN_TEXT_FOLDER);
    /* Of two with one name the first counts, and clang takes the last. */
    for (size_t i = task->n_headers; i-- > 0;) {
        const char *name = task->headers[i]->name;
        if (!*name || strchr(name, ';'))
            return KILN_FAIL(failure, INVALID, "a header cannot have the name '%s'", name);
        g_autofree char *path = g_strconcat(*name == '/' ? "" : KILN_TEXT_FOLDER "/", name, NULL);
        /* What stands in for a file has the name by which that is included. */
        KILN_TRY(
            add_text(words, path, *name == '/' ? NULL : name, task->headers[i]->text, failure));
    }
    return 0;
}

static int add_source(struct kiln_options *options, const Kiln__SourceTask *task,
                      struct kiln_failure *failure)
{
    if (!task->has_text) {
        ADD(options->words,
            strchr("-@", *task->path) ? g_strconcat("./", task->path, NULL) : task->path);
        return 0;
    }
    g_autofree char *folder = g_path_get_dirname(task->path);
    if (!options->skips_source_folder)
        ADD(options->words, g_strconcat("-I", folder, NULL));
    return add_text(options->words, NULL, *task->path ? task->path : KILN_NAMELESS_SOURCE,
                    task->text, failure);
}

static int make_command(const Kiln__SourceTask *task, struct kiln_options *options,
                        GPtrArray *words, struct kiln_failure *failure)
{
    KILN_TRY(kiln_translate_options(task, options, failure));
    KILN_TRY(add_source(options, task, failure));
    add_common_flags(words);
    if (task->language == KILN__LANGUAGE__LANGUAGE_CUDA)
        add_cuda_flags(words, options->standard ? options->standard : "-std=c++17");
    else
        add_opencl_flags(words, options->standard ? options->standard : "-cl-std=CL1.2");
    if (task->language == KILN__LANGUAGE__LANGUAGE_CUDA)
        KILN_TRY(hide_toolkit(words, failure));
    if (options->is_run_time)
        ADD(words, "-nostdinc", "-D__CUDACC_RTC__", "-include", "kiln/rtc.h");
    else if (task->language == KILN__LANGUAGE__LANGUAGE_CUDA && has_host_code(task))
        ADD(words, "-include", "cuda_runtime.h");
    KILN_TRY(add_headers(words, task, failure));
    g_ptr_array_extend(words, options->words, NULL, NULL);
    return 0;
}

/* Whether clang has missed a name that runtime/device/opencl/extensions.h declares. */
static bool misses_extension(const char *log)
{
    return g_regex_match_simple(
        "(undeclared identifier|unknown type name) "
        "'(intel_sub_group_|get_enqueued_num_sub_groups|memory_(scope|order)|"
        "work_group_\\w+_(mul|and|x?or)'|"
        "atomic_(half|float|double|fetch_|load|store|exchange))",
        log, G_REGEX_RAW, 0);
}

static int compile(struct kiln_build *build, const Kiln__SourceTask *task, GPtrArray *words,
                   GBytes **ret)
{
    int code = kiln_start_clang(build, words, ret);
    if (code != KILN__CODE__BUILD || task->language != KILN__LANGUAGE__LANGUAGE_OPENCL ||
        !misses_extension(build->log->str))
        return code;
    g_string_truncate(build->log, 0);
    /* Ahead of any that the user's options include. */
    g_ptr_array_insert(words, 0, "-include");
    g_ptr_array_insert(words, 1, kiln_data_path("include/opencl/extensions.h"));
    return kiln_start_clang(build, words, ret);
}

int kiln_run_clang_once(struct kiln_build *build, const Kiln__SourceTask *task, LLVMModuleRef *ret)
{
    struct kiln_failure *failure = &build->failure;
    struct kiln_options options = { g_ptr_array_new() };
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autofree char *rule_path = NULL;
    KILN_TRY(kiln_memory_file(NULL, 0, &rule_path, failure));
    KILN_TRY(make_command(task, &options, words, failure));
    ADD(words, "-o", "-", "-Xclang", "-dependency-file", "-Xclang", rule_path, "-Xclang", "-MT",
        "-Xclang", "module", "-Xclang", "-sys-header-deps");

    g_autoptr(GBytes) bitcode = NULL;
    g_autoptr(GBytes) rule = NULL;
    KILN_TRY(compile(build, task, words, &bitcode));
    KILN_TRY(kiln_read_file(rule_path, &rule, failure));
    g_autofree char *rule_text = g_strndup(g_bytes_get_data(rule, NULL), g_bytes_get_size(rule));
    kiln_note_included(build, rule_text);
    return kiln_read_bitcode(build, g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode),
                             ret);
}
