/* Modules and libraries. */
#include "client/cuda/core/code.h"
#include "client/cuda/core/library.h"
#include "client/cuda/driver/layer.h"

/* Of the options, only those matter that ask for a report. */
static cudaError_t answer_options(unsigned count, const CUjit_option *options, void **values,
                                  struct code *code)
{
    cudaError_t error = count ? REQUIRE_POINTER(options) ?: REQUIRE_POINTER(values) : cudaSuccess;
    for (unsigned i = 0; i < count && !error; i++) {
        bool is_log = options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER;
        for (unsigned k = 0; k < count && is_log; k++)
            if (options[k] == options[i] + 1 && values[k] && values[i]) {
                if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
                    *code = (struct code){ .log = values[i],
                                           .log_room = (unsigned)(uintptr_t)values[k],
                                           .log_length = &values[k] };
                *(char *)values[i] = 0;
                values[k] = NULL;
            }
        if (options[i] == CU_JIT_WALL_TIME)
            values[i] = NULL;
    }
    return error;
}

static cudaError_t load_module(const struct code *code, CUmodule *ret)
{
    CUcontext context;
    cudaError_t error =
        context_current(&context) ?: module_load(context, code->module, code->architecture, ret);
    kiln_module_release(code->module);
    return error;
}

/* `opening` fills in `code`. */
#define AS_MODULE(opening)                                                                         \
    ({                                                                                             \
        struct code code = { 0 };                                                                  \
        (opening) ?: load_module(&code, module);                                                   \
    })
#define AS_LIBRARY(opening)                                                                        \
    ({                                                                                             \
        struct code code = { 0 };                                                                  \
        cudaError_t error =                                                                        \
            answer_options(jit_count, jit_options, jit_values, &code) ?: (opening);                \
        error ?: library_create(code.module, code.architecture, library);                          \
    })
#define LIBRARY_OPTIONS                                                                            \
    CUjit_option *jit_options, void **jit_values, unsigned jit_count, CUlibraryOption *options,    \
        void **values, unsigned count

static size_t kernel_count(const kiln_module *code)
{
    return kiln_module_describe(code)->kernel_count;
}

static cudaError_t list_functions(CUmodule module, CUfunction *functions, unsigned count)
{
    cudaError_t error = module_check(module) ?: REQUIRE_POINTER(functions);
    for (size_t i = 0; !error && i < count && i < kernel_count(module->code); i++)
        error = module_function_at(module, i, &functions[i]);
    return error;
}

static cudaError_t require_open(CUlibrary library)
{
    return library_check(library) ?: library_open(library);
}

static cudaError_t list_kernels(CUlibrary library, CUkernel *kernels, unsigned count)
{
    cudaError_t error = require_open(library) ?: REQUIRE_POINTER(kernels);
    for (size_t i = 0; !error && i < count && i < kernel_count(library->code); i++)
        error = library_kernel_at(library, i, &kernels[i]);
    return error;
}

static cudaError_t find_global(CUlibrary library, const char *name, CUdeviceptr *ret_pointer,
                               size_t *ret_size)
{
    CUmodule module;
    return library_check(library)
               ?: library_module(library, NULL, &module)
               ?: module_global(module, name, (void **)ret_pointer, ret_size);
}

ENTRY(cuModuleLoad, (CUmodule * module, const char *path), AS_MODULE(code_from_file(path, &code)))
ENTRY(cuModuleLoadData, (CUmodule * module, const void *image),
      AS_MODULE(code_from_memory(image, &code)))
ENTRY(cuModuleLoadDataEx,
      (CUmodule * module, const void *image, unsigned count, CUjit_option *options, void **values),
      AS_MODULE(answer_options(count, options, values, &code) ?: code_from_memory(image, &code)))
ALIAS(cuModuleLoadFatBinary, cuModuleLoadData)
ENTRY(cuModuleUnload, (CUmodule module), module_unload(module))
LOCAL_ENTRY(cuModuleGetLoadingMode, (CUmoduleLoadingMode * mode),
            ANSWER(mode, CU_MODULE_LAZY_LOADING))
ENTRY(cuModuleGetFunction, (CUfunction * function, CUmodule module, const char *name),
      module_function(module, name, function))
ENTRY(cuModuleGetFunctionCount, (unsigned *count, CUmodule module),
      module_check(module) ?: ANSWER(count, kernel_count(module->code)))
ENTRY(cuModuleEnumerateFunctions, (CUfunction * functions, unsigned count, CUmodule module),
      list_functions(module, functions, count))
ENTRY(cuModuleGetGlobal_v2,
      (CUdeviceptr * pointer, size_t *size, CUmodule module, const char *name),
      module_global(module, name, (void **)pointer, size))

ENTRY(cuLibraryLoadData, (CUlibrary * library, const void *image, LIBRARY_OPTIONS),
      AS_LIBRARY(code_from_memory(image, &code)))
ENTRY(cuLibraryLoadFromFile, (CUlibrary * library, const char *path, LIBRARY_OPTIONS),
      AS_LIBRARY(code_from_file(path, &code)))
ENTRY(cuLibraryUnload, (CUlibrary library),
      library_check(library)
          ?: REQUIRE(!library->images, "that library is a part of the program")
          ?: library_destroy(library))
ENTRY(cuLibraryGetModule, (CUmodule * module, CUlibrary library),
      library_check(library) ?: library_module(library, NULL, module))
ENTRY(cuLibraryGetKernel, (CUkernel * kernel, CUlibrary library, const char *name),
      library_kernel(library, name, kernel))
ENTRY(cuLibraryGetKernelCount, (unsigned *count, CUlibrary library),
      require_open(library) ?: ANSWER(count, kernel_count(library->code)))
ENTRY(cuLibraryEnumerateKernels, (CUkernel * kernels, unsigned count, CUlibrary library),
      list_kernels(library, kernels, count))
ENTRY(cuLibraryGetGlobal,
      (CUdeviceptr * pointer, size_t *size, CUlibrary library, const char *name),
      find_global(library, name, pointer, size))
/* The program can reach any variable by that address. */
ALIAS(cuLibraryGetManaged, cuLibraryGetGlobal)
