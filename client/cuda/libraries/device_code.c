#include "client/cuda/libraries/device_code.h"

#include "client/cuda/core/refusal.h"
#include "client/cuda/image.h"
#include "cuda.h"
#include "kiln.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ARCHITECTURE = 90 }; /* The compiler's default. */

/* The driver API tells why it fails. */
static cudaError_t load_module(const kiln_module *module, struct device_code *code)
{
    size_t size;
    char *image = image_write(module, &(struct image_recipe){ ARCHITECTURE }, &size);
    if (!image)
        return refuse_for_lack_of_memory();
    CUlibrary library = NULL;
    CUresult result = cuInit(0) ?: cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0);
    free(image);
    code->library = library;
    return result ? cudaErrorInvalidKernelImage : cudaSuccess;
}

static cudaError_t load(struct device_code *code)
{
    char text[128];
    (void)snprintf(text, sizeof text, "#include <%s>\n", code->header);
    kiln_source source = { sizeof source, KILN_LANGUAGE_CUDA, .path = "library.cu", .text = text };
    kiln_module *module;
    if (kiln_module_compile(&source, &module))
        return REFUSE(cudaErrorInvalidKernelImage, "%s() cannot compile its kernels: %s",
                      current_call->name, kiln_last_report()->text);
    cudaError_t error = load_module(module, code);
    kiln_module_release(module);
    return error;
}

static cudaError_t require_library(struct device_code *code)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (code->library)
        return cudaSuccess;
    pthread_mutex_lock(&lock);
    cudaError_t error = code->library ? cudaSuccess : load(code);
    pthread_mutex_unlock(&lock);
    return error;
}

cudaError_t device_code_launch(struct device_code *code, const char *name, dim3 grid, dim3 block,
                               void **arguments, cudaStream_t stream)
{
    CUkernel kernel;
    return require_library(code)
               ?: cuLibraryGetKernel(&kernel, code->library, name)
                  ? cudaErrorInvalidDeviceFunction
                  : cudaLaunchKernel(kernel, grid, block, arguments, 0, stream);
}

cudaError_t count_workers(int *ret)
{
    return cudaDeviceGetAttribute(ret, cudaDevAttrMultiProcessorCount, 0);
}
