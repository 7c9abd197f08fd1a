#include "client/cuda/core/library.h"

#include "client/cuda/core/capability.h"
#include "client/cuda/core/host_range.h"

#include <stdio.h>
#include <utlist.h>

static CUlibrary libraries;

/* NULL stands for all contexts. */
static void unload_from(CUlibrary library, CUcontext context)
{
    for (CUmodule *place = &library->modules, module; (module = *place);) {
        if (context && module->handle.owner != context) {
            place = &module->next;
            continue;
        }
        *place = module->next;
        for (const struct managed *variable = library->managed; variable; variable = variable->next)
            host_range_forget(variable->shadow);
        handle_destroy(module);
    }
}

static size_t count_kernel_places(CUlibrary library)
{
    return library->kernels ? kiln_module_describe(library->code)->kernel_count : 0;
}

static void close_code(CUlibrary library)
{
    unload_from(library, NULL);
    for (size_t i = 0; i < count_kernel_places(library); i++)
        if (library->kernels[i])
            handle_destroy(library->kernels[i]);
    free(library->kernels);
    kiln_module_release(library->code);
    library->kernels = NULL;
    library->code = NULL;
}

static void clear(void *object)
{
    CUlibrary library = object;
    close_code(library);
    for (struct managed *variable; (variable = library->managed); free(variable))
        library->managed = variable->next;
    free(library->images);
    DL_DELETE(libraries, library);
}

static const struct handle_kind library_kind = { "library", sizeof(struct CUlib_st), clear,
                                                 cudaErrorInvalidResourceHandle };
static const struct handle_kind kernel_kind = { "kernel", sizeof(struct CUkern_st), NULL,
                                                cudaErrorInvalidResourceHandle };

cudaError_t library_create(kiln_module *code, int architecture, CUlibrary *ret)
{
    cudaError_t error = handle_new(&library_kind, NULL, ret);
    if (error) {
        kiln_module_release(code);
        return error;
    }
    (*ret)->code = code;
    (*ret)->architecture = architecture;
    DL_APPEND(libraries, *ret);
    return cudaSuccess;
}

cudaError_t library_check(CUlibrary library)
{
    return handle_check(library, &library_kind);
}

cudaError_t library_destroy(CUlibrary library)
{
    return handle_check_and_destroy(library, &library_kind);
}

cudaError_t library_add_image(CUlibrary library, const struct kiln_image_header *image)
{
    close_code(library);
    void *images = reallocarray(library->images, library->image_count + 1, sizeof *library->images);
    if (!images)
        return refuse_for_lack_of_memory();
    library->images = images;
    library->images[library->image_count++] = image;
    library->architecture = image->architecture;
    capability_require(library->architecture);
    return cudaSuccess;
}

cudaError_t library_add_managed(CUlibrary library, struct managed variable)
{
    struct managed *copy = malloc(sizeof *copy);
    if (!copy)
        return refuse_for_lack_of_memory();
    *copy = variable;
    LL_PREPEND(library->managed, copy);
    return cudaSuccess;
}

static kiln_code make_code(CUlibrary library)
{
    kiln_module *parts[library->image_count], *made = NULL;
    memset(parts, 0, sizeof parts);
    kiln_code code = KILN_OK;
    size_t count = 0;
    while (count < library->image_count && !code) {
        const struct kiln_image_header *image = library->images[count];
        code = kiln_module_open(image + 1, image->module_bytes, &parts[count]);
        count += !code;
    }
    if (!code && !library->links)
        made = parts[--count];
    else if (!code)
        code = SESSION_UNLOCKED(kiln_module_link(parts, count, KILN_MODULE_EXECUTABLE, &made));
    while (count > 0)
        kiln_module_release(parts[--count]);
    /* Another thread may have been quicker. */
    if (library->code)
        kiln_module_release(made);
    else
        library->code = made;
    return code;
}

cudaError_t library_open(CUlibrary library)
{
    if (!library->code && !library->error && make_code(library) != KILN_OK) {
        (void)fputs(kiln_last_report()->text, stderr);
        library->error = cudaErrorInvalidKernelImage;
    }
    return library->error;
}

static const char *name_on_device(const struct kiln_image_header *image, const char *name)
{
    const char *alias = (const char *)(image + 1) + image->module_bytes;
    for (const char *end = alias + image->alias_bytes; alias < end;) {
        const char *own = alias + strlen(alias) + 1;
        if (strcmp(alias, name) == 0)
            return own;
        alias = own + strlen(own) + 1;
    }
    return name;
}

/* Declares the symbol that a name has if it is private to its file. */
#define TAGGED_NAME(tagged, image, name)                                                           \
    const char *untagged = name_on_device(image, name);                                            \
    char tagged[strlen(untagged) + 1 + sizeof(image)->tag];                                        \
    (void)snprintf(tagged, sizeof tagged, "%s%s%s", untagged, *(image)->tag ? "." : "",            \
                   (image)->tag)

cudaError_t module_host_global(CUmodule module, const struct kiln_image_header *image,
                               const char *name, void **ret_address, size_t *ret_size)
{
    TAGGED_NAME(tagged, image, name);
    if (module_global(module, tagged, ret_address, ret_size) &&
        module_global(module, name, ret_address, ret_size))
        return REFUSE(cudaErrorInvalidSymbol, "the device code has no variable '%s'", name);
    return cudaSuccess;
}

static cudaError_t share_managed(CUlibrary library, CUmodule module)
{
    cudaError_t error = cudaSuccess;
    for (const struct managed *each = library->managed; each && !error; each = each->next) {
        void *mirror;
        size_t size, offset;
        if (!host_range_at(each->shadow, &offset))
            error = module_host_global(module, each->image, each->name, &mirror, &size)
                        ?: host_range_manage(each->shadow, size, mirror);
    }
    return error;
}

static cudaError_t pass_attributes(CUkernel kernel, CUmodule module)
{
    if (!kernel || !kernel->attributes.set)
        return cudaSuccess;
    CUfunction function;
    cudaError_t error = module_function_at(module, kernel->index, &function);
    if (!error)
        function_inherit(function, &kernel->attributes);
    return error;
}

cudaError_t library_module(CUlibrary library, CUcontext context, CUmodule *ret)
{
    cudaError_t error = REQUIRE_RESULT(ret)
            ?: library_open(library)
            ?: context_or_current(library->managed ? &primary_context : context, &context);
    if (error)
        return error;
    LL_SEARCH_SCALAR(library->modules, *ret, handle.owner, context);
    if (*ret || (error = module_load(context, library->code, library->architecture, ret)))
        return error;
    (*ret)->is_of_library = true;
    LL_PREPEND(library->modules, *ret);
    for (size_t i = 0; i < count_kernel_places(library) && !error; i++)
        error = pass_attributes(library->kernels[i], *ret);
    return library->error = error ?: share_managed(library, *ret);
}

cudaError_t library_load_managed(CUlibrary library, bool is_complete)
{
    if (!library->managed || library->error)
        return library->error;
    cudaError_t error = session_open();
    if (error || (!is_complete && !library->code && make_code(library) != KILN_OK))
        return error;
    CUmodule module;
    return library_module(library, &primary_context, &module);
}

cudaError_t libraries_load_managed(void)
{
    cudaError_t error = cudaSuccess;
    for (CUlibrary library = libraries; library; library = library->next)
        if (library->managed)
            error = library_load_managed(library, true) ?: error;
    return error;
}

void libraries_unload_from(CUcontext context)
{
    for (CUlibrary library = libraries; library; library = library->next)
        unload_from(library, context);
}

cudaError_t library_kernel_at(CUlibrary library, size_t index, CUkernel *ret)
{
    size_t count = kiln_module_describe(library->code)->kernel_count;
    if (!library->kernels && !(library->kernels = calloc(count, sizeof(CUkernel))))
        return refuse_for_lack_of_memory();
    CUkernel *kernel = &library->kernels[index];
    cudaError_t error = *kernel ? cudaSuccess : handle_new(&kernel_kind, NULL, kernel);
    if (error)
        return error;
    (*kernel)->library = library;
    (*kernel)->index = index;
    return ANSWER(ret, *kernel);
}

cudaError_t library_kernel(CUlibrary library, const char *name, CUkernel *ret)
{
    size_t index;
    return library_check(library)
               ?: REQUIRE_POINTER(name)
               ?: library_open(library)
               ?: code_has_kernel(library->code, name, &index) ? library_kernel_at(library, index,
                       ret) : cudaErrorSymbolNotFound;
}

cudaError_t library_host_kernel(CUlibrary library, const struct kiln_image_header *image,
                                const char *name, CUkernel *ret)
{
    if (library->error)
        return library->error;
    TAGGED_NAME(tagged, image, name);
    cudaError_t error = library_kernel(library, tagged, ret);
    if (error != cudaErrorSymbolNotFound)
        return error;
    return REFUSE(
        cudaErrorInvalidDeviceFunction,
        "the device code has no kernel '%s'; is it, or its launch, under an #if on __CUDA_ARCH__?",
        name);
}

bool is_kernel(const void *handle)
{
    return handle_is(handle, &kernel_kind);
}

cudaError_t kernel_check(CUkernel kernel)
{
    return handle_check(kernel, &kernel_kind);
}

cudaError_t kernel_function(CUkernel kernel, CUcontext context, CUfunction *ret)
{
    CUmodule module;
    return library_module(kernel->library, context, &module)
               ?: module_function_at(module, kernel->index, ret);
}

cudaError_t kernel_view(CUkernel kernel, struct CUfunc_st *ret)
{
    CUfunction function;
    cudaError_t error = kernel_function(kernel, context_top() ?: &primary_context, &function);
    if (error)
        return error;
    *ret = *function;
    function_reset_attributes(ret);
    function_inherit(ret, &kernel->attributes);
    return cudaSuccess;
}

cudaError_t kernel_set_attribute(CUkernel kernel, int attribute, int value)
{
    struct CUfunc_st trial;
    cudaError_t error =
        kernel_view(kernel, &trial) ?: function_set_attribute(&trial, attribute, value);
    if (error)
        return error;
    kernel->attributes.set |= 1U << attribute;
    kernel->attributes.values[attribute] = value;
    for (CUmodule module = kernel->library->modules; module && !error; module = module->next)
        error = pass_attributes(kernel, module);
    return error;
}

cudaError_t function_find(const void *handle, CUcontext context, CUfunction *ret)
{
    if (is_function(handle))
        return ANSWER(ret, (CUfunction)handle);
    if (is_kernel(handle))
        return kernel_function((CUkernel)handle, context, ret);
    return REFUSE(cudaErrorInvalidResourceHandle,
                  "%s(): %p is no function or kernel, or one that was unloaded", current_call->name,
                  handle);
}
