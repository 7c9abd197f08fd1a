/* Modules from sources, and from other modules. */
#include "client/lib/module/compiler.h"
#include "client/lib/module/files.h"
#include "client/lib/module/handle.h"
#include "client/lib/module/translator.h"
#include "client/lib/report.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

static kiln_code ask(const Kiln__CompileRequest *request, XXH128_hash_t digest,
                     Kiln__CompileReply **ret)
{
    XXH128_hash_t key;
    KILN_AUTO(kiln_builder) struct kiln_builder *builder = kiln_builder_new();
    if (!builder || !kiln_cache_key(&request->base, digest, &key))
        return kiln_report_no_memory();
    return kiln_ask_compiler(builder, request, key, ret, &(enum kiln_compiler_end){ 0 });
}

static kiln_code refuse_size(const char *name)
{
    return kiln_report_fail(KILN_ERROR_LIMIT,
                            "%s is over the limit of %" PRIu64 " bytes for a source",
                            *name ? name : "the text", KILN_MAX_SOURCE_BYTES);
}

static kiln_code digest_file(const char *path, XXH128_hash_t *ret)
{
    KILN_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size;
    KILN_AUTO_FREE uint8_t *text =
        fd < 0 ? NULL : kiln_read_whole(fd, KILN_MAX_SOURCE_BYTES, &size);
    if (!text)
        return errno == EFBIG ? refuse_size(path) : kiln_report_errno("cannot read %s", path);
    *ret = XXH3_128bits(text, size);
    return KILN_OK;
}

static const struct {
    Kiln__Language language;
    Kiln__Form form;
} languages[] = {
    [KILN_LANGUAGE_OPENCL] = { KILN__LANGUAGE__LANGUAGE_OPENCL, KILN__FORM__FORM_TEXT },
    [KILN_LANGUAGE_CUDA] = { KILN__LANGUAGE__LANGUAGE_CUDA, KILN__FORM__FORM_TEXT },
    [KILN_LANGUAGE_SPIRV] = { KILN__LANGUAGE__LANGUAGE_OPENCL, KILN__FORM__FORM_SPIRV },
    [KILN_LANGUAGE_PTX] = { KILN__LANGUAGE__LANGUAGE_CUDA, KILN__FORM__FORM_PTX },
    [KILN_LANGUAGE_NVVM] = { KILN__LANGUAGE__LANGUAGE_CUDA, KILN__FORM__FORM_NVVM },
};

static kiln_code check_source(const kiln_source *source)
{
    if ((unsigned)source->language >= sizeof languages / sizeof *languages ||
        (unsigned)source->kind > KILN_MODULE_LIBRARY)
        return kiln_report_fail(KILN_ERROR_INVALID, "the source's language or kind is not known");
    if (!source->text && !source->path)
        return kiln_report_fail(KILN_ERROR_INVALID, "a source needs a path or a text");
    if (source->language == KILN_LANGUAGE_SPIRV && source->text && !source->length)
        return kiln_report_fail(KILN_ERROR_INVALID, "SPIR-V in memory needs a length");
    for (size_t i = 0; i < source->option_count; i++)
        KILN_REQUIRE(source->options && source->options[i]);
    for (size_t i = 0; i < source->header_count; i++) {
        KILN_REQUIRE(source->headers && source->headers[i].name && source->headers[i].text);
        if (strlen(source->headers[i].text) > KILN_MAX_SOURCE_BYTES)
            return refuse_size(source->headers[i].name);
    }
    return KILN_OK;
}

/* One allocation holds the list and its entries. */
static Kiln__SourceText **list_headers(const kiln_source *source)
{
    size_t count = source->header_count;
    Kiln__SourceText **list = calloc(count + 1, sizeof *list + sizeof **list);
    for (size_t i = 0; list && i < count; i++) {
        const kiln_header *header = &source->headers[i];
        list[i] = (Kiln__SourceText *)(list + count) + i;
        kiln__source_text__init(list[i]);
        list[i]->name = (char *)header->name;
        list[i]->text = (ProtobufCBinaryData){ strlen(header->text), (uint8_t *)header->text };
    }
    return list;
}

/* What the translator makes may change with its file. */
static kiln_code add_translator(Kiln__SourceTask *task, struct kiln_translator *translator,
                                XXH128_hash_t *digest)
{
    kiln_code code = kiln_find_translator(translator);
    if (code)
        return code;
    task->translator = translator->path;
    digest->low64 ^= XXH3_64bits(&translator->status.st_mtim, sizeof(struct timespec));
    return KILN_OK;
}

static kiln_code ask_about(const kiln_source *source, bool lists_constants,
                           Kiln__CompileReply **ret)
{
    kiln_source given;
    kiln_code code = kiln_copy_options(&given, sizeof given, source, "kiln_source");
    if (code || (code = check_source(&given)))
        return code;

    KILN_AUTO_FREE Kiln__SourceText **headers = list_headers(&given);
    if (!headers)
        return kiln_report_no_memory();
    Kiln__SourceTask task = KILN__SOURCE_TASK__INIT;
    task.language = languages[given.language].language;
    task.form = languages[given.language].form;
    task.kind = (Kiln__ModuleKind)given.kind;
    task.path = (char *)(given.path ? given.path : "");
    task.options = (char **)given.options;
    task.n_options = given.option_count;
    task.headers = headers;
    task.n_headers = given.header_count;
    task.has_text = given.text != NULL;
    if (task.has_text)
        task.text = (ProtobufCBinaryData){ given.length ? given.length : strlen(given.text),
                                           (uint8_t *)given.text };
    if (task.text.len > KILN_MAX_SOURCE_BYTES)
        return refuse_size(task.path);
    XXH128_hash_t digest = { 0 };
    if (!task.has_text && (code = digest_file(task.path, &digest)))
        return code;
    struct kiln_translator translator;
    if (given.language == KILN_LANGUAGE_SPIRV &&
        (code = add_translator(&task, &translator, &digest)))
        return code;
    task.lists_constants = lists_constants;

    Kiln__CompileRequest request = KILN__COMPILE_REQUEST__INIT;
    request.task_case = KILN__COMPILE_REQUEST__TASK_SOURCE;
    request.source = &task;
    return ask(&request, digest, ret);
}

kiln_code kiln_module_compile(const kiln_source *source, kiln_module **ret)
{
    KILN_REQUIRE(ret);
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply = NULL;
    return ask_about(source, false, &reply)
               ?: kiln_module_adopt(KILN_STEAL(reply->module), reply->text, ret);
}

kiln_code kiln_spirv_constants(const void *bytes, size_t byte_count, kiln_constant **ret,
                               size_t *ret_count)
{
    KILN_REQUIRE(ret);
    KILN_REQUIRE(ret_count);
    kiln_source source = { sizeof source, KILN_LANGUAGE_SPIRV, .text = bytes,
                           .length = byte_count };
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply = NULL;
    kiln_code code = ask_about(&source, true, &reply);
    if (code)
        return code;
    kiln_constant *constants = calloc(reply->n_constants + 1, sizeof *constants);
    if (!constants)
        return kiln_report_no_memory();
    for (size_t i = 0; i < reply->n_constants; i++)
        constants[i] = (kiln_constant){ reply->constants[i]->id, reply->constants[i]->size };
    *ret = constants;
    *ret_count = reply->n_constants;
    return KILN_OK;
}

kiln_code kiln_module_link(kiln_module *const *parts, size_t count, kiln_module_kind kind,
                           kiln_module **ret)
{
    KILN_REQUIRE(parts);
    KILN_REQUIRE(ret);
    if (count == 0 || (kind != KILN_MODULE_EXECUTABLE && kind != KILN_MODULE_LIBRARY))
        return kiln_report_fail(KILN_ERROR_INVALID,
                                "a link makes an executable or a library out of one part or more");
    KILN_AUTO_FREE Kiln__Module **messages = calloc(count, sizeof *messages);
    if (!messages)
        return kiln_report_no_memory();
    for (size_t i = 0; i < count; i++) {
        KILN_REQUIRE(parts[i]);
        messages[i] = parts[i]->message;
        if (parts[i]->info.kind == KILN_MODULE_EXECUTABLE)
            return kiln_report_fail(KILN_ERROR_INVALID, "part %zu is already an executable", i);
        if (messages[i]->language != messages[0]->language)
            return kiln_report_fail(KILN_ERROR_INVALID,
                                    "OpenCL C and CUDA cannot be linked together");
    }

    Kiln__LinkTask task = KILN__LINK_TASK__INIT;
    task.parts = messages;
    task.n_parts = count;
    task.kind = (Kiln__ModuleKind)kind;
    Kiln__CompileRequest request = KILN__COMPILE_REQUEST__INIT;
    request.task_case = KILN__COMPILE_REQUEST__TASK_LINK;
    request.link = &task;
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply = NULL;
    return ask(&request, (XXH128_hash_t){ 0 }, &reply)
               ?: kiln_module_adopt(KILN_STEAL(reply->module), reply->text, ret);
}
