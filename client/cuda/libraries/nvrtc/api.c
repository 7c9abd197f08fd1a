/* NVRTC's functions. None needs a daemon. */
#include "client/cuda/libraries/nvrtc/compile.h"
#include "cuda.h"

#include <string.h>

#define NEED(condition, error) ((condition) ? NVRTC_SUCCESS : NVRTC_ERROR_##error)
#define GIVE(place, value) (NEED(place, INVALID_INPUT) ?: (*(place) = (value), NVRTC_SUCCESS))

static const int architectures[] = { 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90 };

static _Atomic size_t pch_heap_bytes = 256 << 20;

const char *nvrtcGetErrorString(nvrtcResult result)
{
#define NAME(name) , "NVRTC_ERROR_" #name
    static const char *const names[] = { "NVRTC_SUCCESS" __KILN_NVRTC_ERRORS(NAME) };
    return (size_t)result < sizeof names / sizeof *names ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    return GIVE(major, CUDA_VERSION / 1000) ?: GIVE(minor, CUDA_VERSION % 1000 / 10);
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    return GIVE(count, sizeof architectures / sizeof *architectures);
}

nvrtcResult nvrtcGetSupportedArchs(int *list)
{
    if (list)
        memcpy(list, architectures, sizeof architectures);
    return NEED(list, INVALID_INPUT);
}

static bool is_list(const char *const *words, int count)
{
    for (int i = 0; i < count; i++)
        if (!words || !words[i])
            return false;
    return count >= 0;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names)
{
    if (!program)
        return NVRTC_ERROR_INVALID_PROGRAM;
    if (!source || !is_list(headers, header_count) || !is_list(header_names, header_count))
        return NVRTC_ERROR_INVALID_INPUT;
    nvrtcProgram made = calloc(1, sizeof *made);
    if (!made)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    words_add(&made->names, "%s", name && *name ? name : "default_program");
    words_add(&made->texts, "%s", source);
    for (int i = 0; i < header_count; i++) {
        words_add(&made->names, "%s", header_names[i]);
        words_add(&made->texts, "%s", headers[i]);
    }
    if (made->names.lacks_memory || made->texts.lacks_memory)
        (void)nvrtcDestroyProgram(&made);
    return NEED(made, OUT_OF_MEMORY) ?: GIVE(program, made);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    if (!program || !*program)
        return NVRTC_ERROR_INVALID_PROGRAM;
    program_clear_results(*program);
    words_clear(&(*program)->names);
    words_clear(&(*program)->texts);
    words_clear(&(*program)->expressions);
    free(*program);
    return GIVE(program, NULL);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression)
{
    nvrtcResult result = NEED(program, INVALID_PROGRAM) ?: NEED(expression, INVALID_INPUT) ?: NEED(!program->has_been_compiled, NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    if (!result)
        words_add(&program->expressions, "%s", expression);
    return result ?: NEED(!program->expressions.lacks_memory, OUT_OF_MEMORY);
}

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*cancels)(void *, void *), void *data)
{
    nvrtcResult result = NEED(program, INVALID_PROGRAM) ?: NEED(cancels, INVALID_INPUT);
    if (!result) {
        program->cancels = cancels;
        program->callback_data = data;
    }
    return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options)
{
    return NEED(program, INVALID_PROGRAM) ?: NEED(is_list(options, option_count), INVALID_INPUT) ?: program_compile(program, options, option_count);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **symbol)
{
    nvrtcResult result = NEED(program, INVALID_PROGRAM) ?: NEED(expression && symbol, INVALID_INPUT) ?: NEED(program->has_been_compiled && program->symbols.count == program->expressions.count, NO_LOWERED_NAMES_BEFORE_COMPILATION);
    for (size_t i = 0; !result && i < program->symbols.count; i++)
        if (strcmp(program->expressions.items[i], expression) == 0)
            return GIVE(symbol, program->symbols.items[i]);
    return result ?: NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

static size_t output_size(nvrtcProgram program, enum output_kind kind)
{
    return program->outputs[kind].size + (kind == OUTPUT_LOG || kind == OUTPUT_PTX);
}

static nvrtcResult copy_output(nvrtcProgram program, enum output_kind kind, char *bytes)
{
    size_t size = output_size(program, kind);
    if (bytes)
        memcpy(bytes, program->outputs[kind].bytes ?: "", size);
    return NEED(bytes || size == 0, INVALID_INPUT);
}

#define OUTPUT(name, kind)                                                                         \
    nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t *size)                           \
    {                                                                                              \
        return NEED(program, INVALID_PROGRAM) ?: GIVE(size, output_size(program, kind));           \
    }                                                                                              \
    nvrtcResult nvrtcGet##name(nvrtcProgram program, char *bytes)                                  \
    {                                                                                              \
        return NEED(program, INVALID_PROGRAM) ?: copy_output(program, kind, bytes);                \
    }
OUTPUT(ProgramLog, OUTPUT_LOG)
OUTPUT(PTX, OUTPUT_PTX)
OUTPUT(CUBIN, OUTPUT_CUBIN)
OUTPUT(LTOIR, OUTPUT_LTO_IR)
OUTPUT(NVVM, OUTPUT_LTO_IR)
OUTPUT(OptiXIR, OUTPUT_OPTIX_IR)

nvrtcResult nvrtcGetPCHHeapSize(size_t *size)
{
    return GIVE(size, pch_heap_bytes);
}

nvrtcResult nvrtcSetPCHHeapSize(size_t size)
{
    pch_heap_bytes = size;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program)
{
    return NEED(program, INVALID_PROGRAM) ?: NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED;
}

nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t *size)
{
    return NEED(program, INVALID_PROGRAM) ?: GIVE(size, 0);
}
