#include "client/cuda/core/module.h"

#include "client/cuda/core/device.h"
#include "client/cuda/core/exit.h"
#include "client/cuda/core/texture_table.h"

#include <sys/param.h>

static void clear(void *object)
{
    CUmodule module = object;
    size_t count = module->functions ? kiln_module_describe(module->code)->kernel_count : 0;
    for (size_t i = 0; i < count; i++)
        if (module->functions[i])
            handle_destroy(module->functions[i]);
    free(module->functions);
    kiln_program_release(module->program);
    textures_revoke_freed();
}

static void clear_function(void *object)
{
    free(((CUfunction)object)->staged);
}

static const struct handle_kind module_kind = { "module", sizeof(struct CUmod_st), clear,
                                                cudaErrorInvalidResourceHandle };
static const struct handle_kind function_kind = { "function", sizeof(struct CUfunc_st),
                                                  clear_function };

static cudaError_t load(CUmodule module, kiln_module *code)
{
    kiln_code failure = kiln_program_load(session_context, code, &module->program);
    if (failure)
        return SESSION_REFUSE(failure, cudaErrorInvalidKernelImage, "cannot load device code");
    module->code = code;
    module->functions = calloc(kiln_module_describe(code)->kernel_count + 1, sizeof(CUfunction));
    return module->functions ? cudaSuccess : refuse_for_lack_of_memory();
}

cudaError_t module_load(CUcontext context, kiln_module *code, int architecture, CUmodule *ret)
{
    CUmodule module;
    cudaError_t error = REQUIRE_RESULT(ret) ?: handle_new(&module_kind, context, &module);
    if (error)
        return error;
    module->architecture = architecture;
    if ((error = load(module, code)))
        handle_destroy(module);
    else
        *ret = module;
    return error;
}

cudaError_t module_check(CUmodule module)
{
    return handle_check(module, &module_kind);
}

cudaError_t module_unload(CUmodule module)
{
    cudaError_t error = module_check(module);
    if (!error && module->is_of_library)
        return REFUSE(cudaErrorNotPermitted, "that module is unloaded with its library");
    return error ?: (handle_destroy(module), cudaSuccess);
}

bool is_function(const void *handle)
{
    return handle_is(handle, &function_kind) &&
           ((const struct CUfunc_st *)handle)->module->handle.self;
}

void function_reset_attributes(CUfunction function)
{
    function->max_dynamic_shared_bytes =
        DEVICE_SHARED_BYTES - MIN(function->signature->shared_bytes, DEVICE_SHARED_BYTES);
    function->carveout = cudaSharedmemCarveoutDefault;
    function->large_clusters = false;
    function->own_attributes = 0;
}

static cudaError_t add_function(CUmodule module, size_t index)
{
    const kiln_signature *signature = kiln_module_describe(module->code)->kernels[index];
    kiln_kernel *kernel;
    cudaError_t error =
        session_check(kiln_program_kernel(module->program, signature->symbol, &kernel))
            ?: handle_new(&function_kind, NULL, &module->functions[index]);
    if (error)
        return error;
    CUfunction function = module->functions[index];
    function->module = module;
    function->kernel = kernel;
    function->signature = signature;
    for (size_t i = 0; i < signature->parameter_count; i++)
        function->argument_bytes =
            signature->parameters[i]->offset + signature->parameters[i]->size;
    function_reset_attributes(function);
    exit_watch();
    return cudaSuccess;
}

cudaError_t module_function_at(CUmodule module, size_t index, CUfunction *ret)
{
    return (module->functions[index] ? cudaSuccess : add_function(module, index))
               ?: ANSWER(ret, module->functions[index]);
}

bool code_has_kernel(const kiln_module *code, const char *symbol, size_t *ret_index)
{
    return kiln_module_find(code, symbol, ret_index) == KILN_OK &&
           strcmp(kiln_module_describe(code)->kernels[*ret_index]->symbol, symbol) == 0;
}

cudaError_t module_function(CUmodule module, const char *name, CUfunction *ret)
{
    size_t index;
    return module_check(module)
               ?: REQUIRE_POINTER(name)
               ?: code_has_kernel(module->code, name, &index) ? module_function_at(module, index,
                       ret) : cudaErrorSymbolNotFound;
}

cudaError_t module_global(CUmodule module, const char *name, void **ret_address, size_t *ret_size)
{
    kiln_buffer *buffer;
    uint64_t offset, size;
    cudaError_t error = module_check(module) ?: REQUIRE_POINTER(name);
    if (error)
        return error;
    if (kiln_program_global(module->program, name, &buffer, &offset, &size))
        return cudaErrorSymbolNotFound;
    return OFFER(ret_address, (char *)kiln_buffer_address(buffer) + offset)
               ?: OFFER(ret_size, size);
}
