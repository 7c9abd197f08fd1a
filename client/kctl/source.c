#include "client/kctl/source.h"

#include "client/cuda/image.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The compiler has the list, and names an option that it does not know. */
static bool is_compiler_option(const char *word)
{
    if (g_str_equal(word, "-o") || g_str_equal(word, "-h"))
        return false;
    return (word[0] == '-' && g_ascii_isalpha(word[1])) || g_str_equal(word, "--use_fast_math") ||
           g_regex_match_simple("^--(fmad|prec-div|ftz)=", word, G_REGEX_RAW, 0);
}

void split_compiler_options(char **words, char ***ret_rest, char ***ret_options)
{
    static const char *const with_value[] = { "-D",      "-U",         "-I",       "-isystem",
                                              "-iquote", "-idirafter", "-include", NULL };
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (; *words; words++) {
        if (words[1] && g_strv_contains(with_value, *words)) {
            g_autofree char *joined = g_strconcat(words[0], words[1], NULL);
            g_strv_builder_add(options, joined);
            words++;
        } else {
            g_strv_builder_add(is_compiler_option(*words) ? options : rest, *words);
        }
    }
    *ret_rest = g_strv_builder_end(rest);
    *ret_options = g_strv_builder_end(options);
}

static int compile(const char *path, kiln_language language, char **options, kiln_module **ret)
{
    kiln_source source = { .size = sizeof source,
                           .language = language,
                           .path = path,
                           .options = (const char *const *)options,
                           .option_count = g_strv_length(options) };
    kiln_code code = kiln_module_compile(&source, ret);
    if (code != KILN_OK) {
        complain_of_kiln();
        return code == KILN_ERROR_INVALID ? EXIT_USAGE : EXIT_FAILURE;
    }
    const char *warnings = kiln_module_describe(*ret)->log;
    fputs(warnings ? warnings : "", stderr);
    return EXIT_SUCCESS;
}

static int open_module(const char *path, char **options, kiln_module **ret)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return complain(EXIT_USAGE,
                        "%s is not a .cl, .cu, .ptx or .spv source, nor a module's file", path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);
    if (!file)
        return complain(EXIT_FAILURE, "%s", error->message);
    size_t length = g_mapped_file_get_length(file);
    unsigned architecture;
    enum image_outcome outcome =
        image_open(length ? g_mapped_file_get_contents(file) : "", length, ret, &architecture);
    /* What kcc -ptx writes has that ending too. */
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (outcome == IMAGE_FOREIGN && g_str_has_suffix(lower, ".ptx"))
        return compile(path, KILN_LANGUAGE_PTX, options, ret);
    if (outcome != IMAGE_OPENED)
        return complain(EXIT_FAILURE,
                        "%s does not end in .cl, .cu, .ptx or .spv, and is no usable module: %s",
                        path,
                        outcome == IMAGE_DAMAGED     ? kiln_last_report()->errors[0]->sentence
                        : outcome == IMAGE_FOREIGN   ? "it does not start as a Kiln module does"
                        : outcome == IMAGE_CUT_SHORT ? "it has been cut short"
                                                     : g_strerror(ENOMEM));
    if (options[0])
        return complain(EXIT_USAGE, "%s is already built, so %s cannot apply", path, options[0]);
    return EXIT_SUCCESS;
}

int source_open(const char *path, char **options, kiln_module **ret)
{
    if (access(path, R_OK) != 0)
        return complain(EXIT_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".cl"))
        return compile(path, KILN_LANGUAGE_OPENCL, options, ret);
    if (g_str_has_suffix(lower, ".cu"))
        return compile(path, KILN_LANGUAGE_CUDA, options, ret);
    if (g_str_has_suffix(lower, ".spv"))
        return compile(path, KILN_LANGUAGE_SPIRV, options, ret);
    return open_module(path, options, ret);
}

int source_find_kernel(const kiln_module *module, const char *name, size_t *ret_index)
{
    const kiln_module_info *info = kiln_module_describe(module);
    if (info->kernel_count == 0)
        return complain(EXIT_FAILURE, "the file defines no kernel");
    if (name && kiln_module_find(module, name, ret_index) != KILN_OK)
        return complain(EXIT_USAGE, "%s", kiln_last_report()->errors[0]->sentence);
    if (name)
        return EXIT_SUCCESS;
    *ret_index = 0;
    if (info->kernel_count == 1)
        return EXIT_SUCCESS;

    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < info->kernel_count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", info->kernels[i]->name);
    return complain(EXIT_USAGE, "choose one of %zu kernels with --kernel: %s", info->kernel_count,
                    names->str);
}

char *signature_text(const kiln_signature *signature)
{
    g_autoptr(GString) text = g_string_new(signature->name);
    g_string_append_c(text, '(');
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const kiln_parameter *parameter = signature->parameters[i];
        g_string_append_printf(text, "%s%s%s %s", i ? ", " : "",
                               parameter->kind == KILN_PARAMETER_SHARED ? "__local " : "",
                               parameter->type_name, parameter->name);
    }
    return plain_text(g_string_append_c(text, ')')->str);
}
