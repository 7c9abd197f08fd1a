/* nvJitLink. All kinds of input hold the same kind of module, so their types need not be told. */
#include "client/cuda/image.h"
#include "client/cuda/link.h"
#include "cuda.h"
#include "nvJitLink.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum output { CUBIN, PTX, LTO_IR, OUTPUTS };

struct nvJitLink {
    struct link link;
    unsigned architecture;
    bool makes_ptx, is_relocatable, has_lto, is_complete;
    struct {
        char *data;
        size_t size;
    } outputs[OUTPUTS];
};

static bool matches(const char *option, const char *pattern)
{
    return fnmatch(pattern, option, FNM_EXTMATCH) == 0;
}

static nvJitLinkResult read_option(nvJitLinkHandle handle, const char *option)
{
    /* They tune NVIDIA's code generator, or ask for what Kiln always or never does. */
    static const char ignored[] =
        "-@(maxrregcount=*|time|verbose|O[0-9]|g|lineinfo|@(ftz|prec-div|prec-sqrt|fma)=*|"
        "@(kernels|variables)-used=*|optimize-unused-variables|Xptxas=*|Xnvvm=*|split-compile*|"
        "jump-table-density=*|no-cache|device-stack-protector*)";
    if (!option)
        return NVJITLINK_ERROR_NULL_INPUT;
    if (matches(option, "-arch=@(sm|compute|lto)_[1-9][0-9]?([0-9])?([af])"))
        handle->architecture = strtoul(strchr(option, '_') + 1, NULL, 10);
    else if (matches(option, "-ptx"))
        handle->makes_ptx = true;
    else if (matches(option, "-lto"))
        handle->has_lto = true;
    else if (matches(option, "-r?(elocatable)"))
        handle->is_relocatable = true;
    else if (!matches(option, ignored)) {
        link_fail(&handle->link, LINK_FAILED, "error: the option %s is not known", option);
        return NVJITLINK_ERROR_UNRECOGNIZED_OPTION;
    }
    return NVJITLINK_SUCCESS;
}

static nvJitLinkResult result_of(enum link_outcome outcome)
{
    switch (outcome) {
    case LINK_DONE:
        return NVJITLINK_SUCCESS;
    case LINK_NO_FILE:
    case LINK_FOREIGN:
    case LINK_DAMAGED:
        return NVJITLINK_ERROR_INVALID_INPUT;
    case LINK_BAD_SOURCE:
        return NVJITLINK_ERROR_PTX_COMPILE;
    default:
        return NVJITLINK_ERROR_INTERNAL;
    }
}

nvJitLinkResult nvJitLinkVersion(unsigned int *major, unsigned int *minor)
{
    if (!major || !minor)
        return NVJITLINK_ERROR_NULL_INPUT;
    *major = CUDA_VERSION / 1000;
    *minor = CUDA_VERSION % 1000 / 10;
    return NVJITLINK_SUCCESS;
}

/* There is a handle after a wrong option too, for the sake of its log. */
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle *handle, uint32_t count, const char **options)
{
    if (!handle || (count > 0 && !options))
        return NVJITLINK_ERROR_NULL_INPUT;
    *handle = calloc(1, sizeof **handle);
    nvJitLinkResult result = *handle ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INTERNAL;
    for (uint32_t i = 0; i < count && !result; i++)
        result = read_option(*handle, options[i]);
    return result || (*handle)->architecture ? result : NVJITLINK_ERROR_MISSING_ARCH;
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle *handle)
{
    if (!handle || !*handle)
        return NVJITLINK_ERROR_NULL_INPUT;
    link_clear(&(*handle)->link);
    for (size_t i = 0; i < OUTPUTS; i++)
        free((*handle)->outputs[i].data);
    free(*handle);
    *handle = NULL;
    return NVJITLINK_SUCCESS;
}

static nvJitLinkResult check_input(nvJitLinkHandle handle, nvJitLinkInputType type,
                                   const void *input)
{
    if (!handle || !input)
        return NVJITLINK_ERROR_NULL_INPUT;
    if (handle->is_complete) {
        link_fail(&handle->link, LINK_FAILED, "error: the link is already complete");
        return NVJITLINK_ERROR_INTERNAL;
    }
    bool is_known = (type >= NVJITLINK_INPUT_CUBIN && type <= NVJITLINK_INPUT_LIBRARY) ||
                    type == NVJITLINK_INPUT_ANY;
    return is_known ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INVALID_INPUT;
}

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle handle, nvJitLinkInputType type, const void *data,
                                 size_t size, const char *name)
{
    return check_input(handle, type, data)
               ?: result_of(link_add_data(&handle->link, data, size, name));
}

nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle handle, nvJitLinkInputType type, const char *path)
{
    return check_input(handle, type, path) ?: result_of(link_add_file(&handle->link, path));
}

static nvJitLinkResult make(nvJitLinkHandle handle, enum output output)
{
    if (handle->outputs[output].data)
        return NVJITLINK_SUCCESS;
    kiln_module_kind kind =
        output == CUBIN && !handle->is_relocatable ? KILN_MODULE_EXECUTABLE : KILN_MODULE_LIBRARY;
    struct image_recipe recipe = { handle->architecture, .as_text = output == PTX };
    enum link_outcome outcome = link_write(
        &handle->link, kind, &recipe, &handle->outputs[output].data, &handle->outputs[output].size);
    handle->outputs[output].size += !outcome && output == PTX; /* Its NUL. */
    return result_of(outcome);
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle handle)
{
    if (!handle)
        return NVJITLINK_ERROR_NULL_INPUT;
    nvJitLinkResult result = make(handle, handle->makes_ptx ? PTX : CUBIN);
    handle->is_complete = !result;
    return result;
}

static nvJitLinkResult require_output(nvJitLinkHandle handle, enum output output, const void *place)
{
    if (!handle || !place)
        return NVJITLINK_ERROR_NULL_INPUT;
    if (!handle->is_complete) {
        link_fail(&handle->link, LINK_FAILED, "error: the link is not complete");
        return NVJITLINK_ERROR_INTERNAL;
    }
    return output != CUBIN && !handle->has_lto ? NVJITLINK_ERROR_LTO_NOT_ENABLED
                                               : make(handle, output);
}

#define GETTERS(name, type, check, text, bytes)                                                    \
    nvJitLinkResult nvJitLinkGet##name##Size(nvJitLinkHandle handle, size_t *place)                \
    {                                                                                              \
        return (check) ?: (*place = (bytes), NVJITLINK_SUCCESS);                                   \
    }                                                                                              \
    nvJitLinkResult nvJitLinkGet##name(nvJitLinkHandle handle, type *place)                        \
    {                                                                                              \
        return (check) ?: (memcpy(place, text, bytes), NVJITLINK_SUCCESS);                         \
    }
#define OUTPUT(name, type, output)                                                                 \
    GETTERS(Linked##name, type, require_output(handle, output, place),                             \
            handle->outputs[output].data, handle->outputs[output].size)
#define LOG(name, text)                                                                            \
    GETTERS(name##Log, char, handle &&place ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_NULL_INPUT,      \
            text, strlen(text) + 1)
OUTPUT(Cubin, void, CUBIN)
OUTPUT(Ptx, char, PTX)
OUTPUT(LTOIR, void, LTO_IR)
LOG(Error, handle->link.log ?: "")
LOG(Info, "")

/* NVIDIA's header has programs call each function by a name with the toolkit's version. */
#define ALIAS(name, version)                                                                       \
    KILN_API __typeof__(nvJitLink##name) __nvJitLink##name##_##version                             \
        __attribute__((alias("nvJitLink" #name)));
#define GETTER_ALIASES(name, version) ALIAS(Get##name, version) ALIAS(Get##name##Size, version)
#define ALIASES(version)                                                                           \
    ALIAS(Create, version)                                                                         \
    ALIAS(Destroy, version)                                                                        \
    ALIAS(AddData, version)                                                                        \
    ALIAS(AddFile, version)                                                                        \
    ALIAS(Complete, version)                                                                       \
    GETTER_ALIASES(LinkedCubin, version)                                                           \
    GETTER_ALIASES(LinkedPtx, version)                                                             \
    GETTER_ALIASES(ErrorLog, version) GETTER_ALIASES(InfoLog, version)
ALIASES(12_0)
ALIASES(12_1)
ALIASES(12_2)
ALIASES(12_3)
ALIASES(12_4) ALIASES(12_5) ALIASES(12_6) ALIASES(12_8) ALIASES(12_9) ALIASES(13_0) ALIASES(13_1)
