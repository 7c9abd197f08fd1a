#include "client/cuda/libraries/nvrtc/compile.h"

#include "client/cuda/image.h"
#include "client/cuda/libraries/nvrtc/options.h"

#include <stdio.h>
#include <string.h>

#define VARIABLES_ON_DEVICE                                                                        \
    "#pragma clang attribute kiln.push(__attribute__((device)), apply_to = "                       \
    "variable(is_global))\n#line 1\n"

void program_clear_results(nvrtcProgram program)
{
    words_clear(&program->symbols);
    for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
        free(program->outputs[kind].bytes);
        program->outputs[kind] = (struct output){ 0 };
    }
}

static nvrtcResult with_log(nvrtcProgram program, nvrtcResult result, const char *text)
{
    char *copy = strdup(text);
    program->outputs[OUTPUT_LOG] = (struct output){ copy, copy ? strlen(copy) : 0 };
    return copy ? result : NVRTC_ERROR_OUT_OF_MEMORY;
}

/* The source, with its name expressions as kiln_module_info.named_symbols wants them. */
static char *whole_text(nvrtcProgram program, bool moves_variables)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    (void)fprintf(out,
                  moves_variables ? VARIABLES_ON_DEVICE "%s\n\n#pragma clang attribute kiln.pop\n"
                                  : "%s\n\n",
                  program->texts.items[0]);
    for (size_t i = 0; i < program->expressions.count; i++)
        (void)fprintf(
            out,
            "#line %zu \"name expressions\"\nextern \"C\" { __attribute__((device)) const void *"
            "__kiln_name_%zu = (const void *)(%s); }\n",
            i + 1, i, program->expressions.items[i]);
    bool is_whole = !ferror(out);
    if (fclose(out) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

static kiln_code compile_text(nvrtcProgram program, const struct options *options,
                              bool moves_variables, kiln_module **ret)
{
    size_t header_count = program->names.count - 1;
    kiln_header *headers = calloc(header_count + 1, sizeof *headers);
    for (size_t i = 0; headers && i < header_count; i++)
        headers[i] = (kiln_header){ program->names.items[i + 1], program->texts.items[i + 1] };
    char *text = whole_text(program, moves_variables);
    kiln_source source = {
        .size = sizeof source,
        .language = KILN_LANGUAGE_CUDA,
        .kind = options->is_relocatable || options->is_for_lto ? KILN_MODULE_OBJECT
                                                               : KILN_MODULE_EXECUTABLE,
        .path = program->names.items[0],
        .text = text,
        .options = (const char *const *)options->flags.items,
        .option_count = options->flags.count,
        .headers = headers,
        .header_count = header_count,
    };
    kiln_code code = headers && text ? kiln_module_compile(&source, ret) : KILN_ERROR_NO_MEMORY;
    free(text);
    free(headers);
    return code;
}

static bool add_image(nvrtcProgram program, enum output_kind kind, const kiln_module *module,
                      const struct options *options)
{
    struct output *output = &program->outputs[kind];
    struct image_recipe recipe = { options->architecture, .as_text = kind == OUTPUT_PTX };
    output->bytes = image_write(module, &recipe, &output->size);
    return output->bytes != NULL;
}

static nvrtcResult keep_results(nvrtcProgram program, const kiln_module *module,
                                const struct options *options)
{
    const kiln_module_info *info = kiln_module_describe(module);
    if (info->named_symbol_count < program->expressions.count)
        return with_log(program, NVRTC_ERROR_COMPILATION,
                        "nvrtc: error: a name expression is not one expression\n");
    for (size_t i = 0; i < program->expressions.count; i++)
        words_add(&program->symbols, "%s", info->named_symbols[i]);
    bool is_whole = options->is_for_lto ? add_image(program, OUTPUT_LTO_IR, module, options)
                                        : add_image(program, OUTPUT_PTX, module, options) &&
                                              (!options->is_for_real_gpu ||
                                               add_image(program, OUTPUT_CUBIN, module, options));
    return is_whole && !program->symbols.lacks_memory ? with_log(program, NVRTC_SUCCESS, info->log)
                                                      : NVRTC_ERROR_OUT_OF_MEMORY;
}

static bool is_cancelled(nvrtcProgram program)
{
    return program->cancels && program->cancels(program->callback_data, NULL) == 1;
}

static nvrtcResult compile(nvrtcProgram program, const struct options *options)
{
    if (is_cancelled(program))
        return NVRTC_ERROR_CANCELLED;
    kiln_module *module = NULL;
    kiln_code code = compile_text(program, options, false, &module);
    /* Only at need, since constants that are the device's can no longer be folded. */
    if (code == KILN_ERROR_BUILD && options->is_device_default &&
        strstr(kiln_last_report()->text, "reference to __host__ variable"))
        code = compile_text(program, options, true, &module);
    if (code == KILN_ERROR_NO_MEMORY)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    if (code)
        return with_log(program,
                        code == KILN_ERROR_SYSTEM ? NVRTC_ERROR_INTERNAL_ERROR
                                                  : NVRTC_ERROR_COMPILATION,
                        kiln_last_report()->text);
    nvrtcResult result =
        is_cancelled(program) ? NVRTC_ERROR_CANCELLED : keep_results(program, module, options);
    kiln_module_release(module);
    return result;
}

static nvrtcResult refuse_options(nvrtcProgram program, const char *complaint)
{
    char text[512];
    (void)snprintf(text, sizeof text, "nvrtc: error: %.400s\n", complaint);
    return with_log(program, NVRTC_ERROR_INVALID_OPTION, text);
}

nvrtcResult program_compile(nvrtcProgram program, const char *const *options, size_t count)
{
    program_clear_results(program);
    program->has_been_compiled = true;
    struct options parsed;
    options_parse(options, count, &parsed);
    nvrtcResult result = parsed.flags.lacks_memory ? NVRTC_ERROR_OUT_OF_MEMORY
                         : parsed.complaints.count
                             ? refuse_options(program, parsed.complaints.items[0])
                             : compile(program, &parsed);
    options_clear(&parsed);
    return result;
}
