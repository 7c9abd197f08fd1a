/* libnvvm. Its "PTX" and LTO-IR are images of a module that is still to be linked. */
#include "client/cuda/image.h"
#include "client/cuda/libraries/nvvm/options.h"
#include "client/cuda/link.h"
#include "nvvm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BITCODE_MAGIC "BC\xc0\xde"

struct source {
    char *data, *name;
    size_t size;
};

struct _nvvmProgram {
    struct source *sources;
    size_t source_count;
    struct link link;
    char *result;
    size_t result_size;
};

const char *nvvmGetErrorString(nvvmResult result)
{
#define NAME(name) #name,
    static const char *const names[] = { __KILN_NVVM_RESULTS(NAME) };
    return (unsigned)result < sizeof names / sizeof *names ? names[result] : NULL;
}

static void offer(int *place, int value)
{
    if (place)
        *place = value;
}

nvvmResult nvvmVersion(int *major, int *minor)
{
    offer(major, 2);
    offer(minor, 0);
    return NVVM_SUCCESS;
}

nvvmResult nvvmIRVersion(int *major, int *minor, int *debug_major, int *debug_minor)
{
    offer(debug_major, 3);
    offer(debug_minor, 1);
    return nvvmVersion(major, minor);
}

/* Kiln reads later dialects too, but this is the one that is documented for its architectures. */
nvvmResult nvvmLLVMVersion(const char *architecture, int *major)
{
    offer(major, 7);
    return architecture && major ? NVVM_SUCCESS : NVVM_ERROR_INVALID_INPUT;
}

nvvmResult nvvmCreateProgram(nvvmProgram *program)
{
    if (!program)
        return NVVM_ERROR_INVALID_PROGRAM;
    *program = calloc(1, sizeof **program);
    return *program ? NVVM_SUCCESS : NVVM_ERROR_OUT_OF_MEMORY;
}

nvvmResult nvvmDestroyProgram(nvvmProgram *program)
{
    if (!program || !*program)
        return NVVM_ERROR_INVALID_PROGRAM;
    for (size_t i = 0; i < (*program)->source_count; i++) {
        free((*program)->sources[i].data);
        free((*program)->sources[i].name);
    }
    free((*program)->sources);
    link_clear(&(*program)->link);
    free((*program)->result);
    free(*program);
    *program = NULL;
    return NVVM_SUCCESS;
}

nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *data, size_t size,
                                  const char *name)
{
    if (!program)
        return NVVM_ERROR_INVALID_PROGRAM;
    if (!data || size == 0)
        return NVVM_ERROR_INVALID_INPUT;
    struct source *sources =
        reallocarray(program->sources, program->source_count + 1, sizeof *sources);
    if (!sources)
        return NVVM_ERROR_OUT_OF_MEMORY;
    program->sources = sources;
    struct source source = { calloc(size + 1, 1), strdup(name && *name ? name : "<unnamed>"),
                             size };
    if (!source.data || !source.name) {
        free(source.data);
        free(source.name);
        return NVVM_ERROR_OUT_OF_MEMORY;
    }
    memcpy(source.data, data, size);
    sources[program->source_count++] = source;
    return NVVM_SUCCESS;
}

static bool is_bitcode(const char *data, size_t size)
{
    return size >= strlen(BITCODE_MAGIC) && memcmp(data, BITCODE_MAGIC, strlen(BITCODE_MAGIC)) == 0;
}

/* Kiln has libdevice's functions built in, so reading that library would only cost time. It is
 * known by one of its rarest names. */
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *data, size_t size,
                                      const char *name)
{
    static const char mark[] = "__nv_ull2double_ru";
    if (program && data && is_bitcode(data, size) && memmem(data, size, mark, strlen(mark)))
        return NVVM_SUCCESS;
    return nvvmAddModuleToProgram(program, data, size, name);
}

static nvvmResult result_of(enum link_outcome outcome, nvvmResult failure)
{
    return outcome == LINK_NO_MEMORY ? NVVM_ERROR_OUT_OF_MEMORY : outcome ? failure : NVVM_SUCCESS;
}

/* After a verification, the cache answers for a compilation. */
static nvvmResult read_sources(nvvmProgram program, int count, const char **words,
                               struct nvvm_options *options, nvvmResult failure)
{
    if (!program)
        return NVVM_ERROR_INVALID_PROGRAM;
    link_clear(&program->link);
    if (count < 0 || (count > 0 && !words))
        return NVVM_ERROR_INVALID_INPUT;
    const char *unknown = nvvm_read_options(words, count, options);
    if (unknown) {
        link_fail(&program->link, LINK_FAILED, "libnvvm : error: %s is an unsupported option",
                  unknown);
        return NVVM_ERROR_INVALID_OPTION;
    }
    if (program->source_count == 0)
        return NVVM_ERROR_NO_MODULE_IN_PROGRAM;
    enum link_outcome outcome = LINK_DONE;
    for (size_t i = 0; i < program->source_count && !outcome; i++) {
        const struct source *given = &program->sources[i];
        kiln_source source = { sizeof source,
                               KILN_LANGUAGE_NVVM,
                               .path = given->name,
                               .text = given->data,
                               .length = given->size,
                               .options = options->words,
                               .option_count = options->word_count };
        outcome = link_add_source(&program->link, &source);
    }
    return result_of(outcome, failure);
}

nvvmResult nvvmVerifyProgram(nvvmProgram program, int count, const char **options)
{
    struct nvvm_options read;
    return read_sources(program, count, options, &read, NVVM_ERROR_INVALID_IR);
}

/* After the image come the listings of its modules. The size counts the NUL. */
static nvvmResult finish_text(nvvmProgram program)
{
    char *text = NULL;
    size_t length;
    FILE *ptx = open_memstream(&text, &length);
    if (!ptx)
        return NVVM_ERROR_OUT_OF_MEMORY;
    (void)fputs(program->result, ptx);
    for (size_t i = 0; i < program->link.part_count; i++)
        (void)fputs(kiln_module_describe(program->link.parts[i])->log, ptx);
    bool failed = ferror(ptx);
    failed |= fclose(ptx) != 0;
    free(program->result);
    program->result = text;
    program->result_size = failed ? 0 : length + 1;
    return failed ? NVVM_ERROR_OUT_OF_MEMORY : NVVM_SUCCESS;
}

nvvmResult nvvmCompileProgram(nvvmProgram program, int count, const char **options)
{
    if (program) {
        free(program->result);
        program->result = NULL;
        program->result_size = 0;
    }
    struct nvvm_options read;
    nvvmResult result = read_sources(program, count, options, &read, NVVM_ERROR_COMPILATION);
    if (result)
        return result;
    struct image_recipe recipe = { read.architecture, .as_text = !read.makes_lto };
    result = result_of(link_write(&program->link, KILN_MODULE_LIBRARY, &recipe, &program->result,
                                  &program->result_size),
                       NVVM_ERROR_COMPILATION);
    return result || read.makes_lto ? result : finish_text(program);
}

nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *size)
{
    if (!program || !size)
        return program ? NVVM_ERROR_INVALID_INPUT : NVVM_ERROR_INVALID_PROGRAM;
    *size = program->result_size ?: 1;
    return NVVM_SUCCESS;
}

nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *result)
{
    if (!program || !result)
        return program ? NVVM_ERROR_INVALID_INPUT : NVVM_ERROR_INVALID_PROGRAM;
    memcpy(result, program->result_size ? program->result : "", program->result_size ?: 1);
    return NVVM_SUCCESS;
}

nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *size)
{
    if (!program || !size)
        return program ? NVVM_ERROR_INVALID_INPUT : NVVM_ERROR_INVALID_PROGRAM;
    *size = strlen(program->link.log ?: "") + 1;
    return NVVM_SUCCESS;
}

nvvmResult nvvmGetProgramLog(nvvmProgram program, char *log)
{
    if (!program || !log)
        return program ? NVVM_ERROR_INVALID_INPUT : NVVM_ERROR_INVALID_PROGRAM;
    stpcpy(log, program->link.log ?: "");
    return NVVM_SUCCESS;
}
