#include "tests/cuda/cuda_fixture.h"

#include <glib.h>

enum { MEMORY_BYTES = 1 << 20 };

static const char *kernel_path(const char *file)
{
    g_autofree char *relative = g_build_filename("tests/cuda/kernels", file, NULL);
    return source_path(relative);
}

static kiln_program *load_with_option(kiln_context *context, const char *file, const char *option)
{
    g_auto(GStrv) options = g_strsplit(option ?: "", " ", -1);
    kiln_source source = { .size = sizeof source,
                           .language = g_str_has_suffix(file, ".ptx") ? KILN_LANGUAGE_PTX
                                                                      : KILN_LANGUAGE_CUDA,
                           .path = kernel_path(file),
                           .options = (const char *const *)options,
                           .option_count = g_strv_length(options) };
    kiln_module *module;
    kiln_program *program;
    assert_ok(kiln_module_compile(&source, &module));
    cr_assert_str_empty(kiln_module_describe(module)->log, "%s", kiln_module_describe(module)->log);
    assert_ok(kiln_program_load(context, module, &program));
    kiln_module_release(module);
    return program;
}

kiln_program *load_program(kiln_context *context, const char *file)
{
    return load_with_option(context, file, NULL);
}

kiln_kernel *find_kernel(kiln_program *program, const char *name)
{
    kiln_kernel *kernel;
    assert_ok(kiln_program_kernel(program, name, &kernel));
    return kernel;
}

struct outcome {
    kiln_code code;
    kiln_engine engine;
    uint32_t unfinished;
};

static struct outcome run_case(struct cuda_case what, kiln_engine engine)
{
    bool clustered = what.cluster[0] > 0;
    uint32_t units = 1, finished = 0;
    for (int i = 0; i < 3; i++) {
        units *= (what.grid[i] = what.grid[i] ?: 1) * (what.block[i] = what.block[i] ?: 1);
        what.cluster[i] = what.cluster[i] ?: 1;
    }
    kiln_kernel *kernel =
        find_kernel(load_with_option(fixture.context, what.file, what.option), what.kernel);
    kiln_buffer *counter = make_buffer(NULL, sizeof finished);
    kiln_launch_options options = {
        .size = sizeof options,
        .dimensions = 3,
        .grid = what.grid,
        .block = what.block,
        .cluster = clustered ? what.cluster : NULL,
        .dynamic_shared_bytes = what.dynamic_shared_bytes,
        .placement = what.placement,
        .engine = what.engines == SIMD_IF_FORCED && !engine ? KILN_ENGINE_SIMD : engine,
        ARGUMENTS(BUFFER(make_buffer(NULL, MEMORY_BYTES)), BUFFER(counter)),
    };
    kiln_launch_plan plan = { .size = sizeof plan };
    assert_ok(kiln_plan_launch(kernel, &options, &plan));
    assert_ok(kiln_launch(fixture.stream, kernel, &options));
    kiln_code code = kiln_read(fixture.stream, counter, 0, &finished, sizeof finished);
    return (struct outcome){ code, plan.engine, units - finished };
}

void assert_passes(struct cuda_case what)
{
    FOR_EACH_ENGINE (engine) {
        struct outcome outcome = run_case(what, engine);
        const char *name = outcome.engine == KILN_ENGINE_SIMD ? "simd" : "fibers";
        cr_assert_eq(outcome.code, KILN_OK, "on %s: %s", name, kiln_last_report()->text);
        cr_assert_eq(outcome.unfinished, 0, "on %s: %u units of %s did not finish", name,
                     outcome.unfinished, what.kernel);
        cr_assert(engine == KILN_ENGINE_FIBERS || what.engines == FIBERS_WILL_DO ||
                      outcome.engine == KILN_ENGINE_SIMD,
                  "%s does not run on simd", what.kernel);
    }
}

static bool is_at(kiln_location location, const char *file, uint32_t line)
{
    return location.file && g_str_has_suffix(location.file, file) && location.line == line;
}

static bool blames(const kiln_error *error, const char *file, uint32_t line)
{
    for (size_t i = 0; i < error->note_count; i++)
        if (is_at(error->notes[i].location, file, line))
            return true;
    return is_at(error->location, file, line);
}

static void assert_blames_marked_lines(const kiln_error *error, struct cuda_case what)
{
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(kernel_path(what.file), &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *heading = g_strdup_printf("CASE(%s)", what.kernel);
    uint32_t i = 0, marked = 0;
    while (lines[i] && !g_str_equal(lines[i], heading))
        i++;
    for (; lines[i] && !g_str_equal(lines[i], "}"); i++) {
        if (!g_str_has_suffix(lines[i], "Blamed."))
            continue;
        marked++;
        cr_assert(blames(error, what.file, i + 1), "line %u is missing from: %s", i + 1,
                  error->text);
    }
    cr_assert_gt(marked, 0, "%s marks no line", what.kernel);
}

void assert_fails(struct cuda_case what, kiln_code code, const char *words)
{
    FOR_EACH_ENGINE (engine) {
        kiln_code actual = run_case(what, engine).code;
        cr_assert_neq(actual, KILN_OK, "%s passed with engine %d", what.kernel, engine);
        const kiln_error *error = kiln_last_report()->errors[0];
        cr_assert(actual == code && strstr(error->sentence, words), "%s", error->text);
        assert_blames_marked_lines(error, what);
    }
}

const char *build_errors_of(const char *text)
{
    kiln_source source = {
        .size = sizeof source, .language = KILN_LANGUAGE_CUDA, .path = "refused.cu", .text = text
    };
    kiln_module *module;
    cr_assert_eq(kiln_module_compile(&source, &module), KILN_ERROR_BUILD);
    return kiln_last_report()->text;
}

void assert_error_at(const char *log, size_t line, const char *words)
{
    g_autofree char *quoted = g_regex_escape_string(words, -1);
    g_autofree char *pattern =
        g_strdup_printf("refused.cu:%zu:\\d+: (fatal )?error: .*%s", line, quoted);
    cr_assert(g_regex_match_simple(pattern, log, 0, 0), "no \"%s\" in line %zu:\n%s", words, line,
              log);
}
