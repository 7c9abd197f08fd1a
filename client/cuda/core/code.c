#include "client/cuda/core/code.h"

#include "client/cuda/core/device.h"
#include "client/cuda/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* PTX says nothing of whether it will be linked with more, so libnvvm leaves that open. */
static cudaError_t make_executable(kiln_module **module)
{
    kiln_module *part = *module;
    if (kiln_module_describe(part)->kind == KILN_MODULE_EXECUTABLE)
        return cudaSuccess;
    kiln_code failure = kiln_module_link(&part, 1, KILN_MODULE_EXECUTABLE, module);
    kiln_module_release(part);
    return failure ? SESSION_REFUSE(failure, cudaErrorInvalidPtx, "cannot link device code")
                   : cudaSuccess;
}

static cudaError_t compile_ptx(const kiln_source *ptx, struct code *ret)
{
    kiln_code failure = kiln_module_compile(ptx, &ret->module);
    ret->architecture = device_capability();
    if (failure && ret->log) {
        (void)snprintf(ret->log, ret->log_room, "%s", kiln_last_report()->text);
        *ret->log_length = (void *)strlen(ret->log);
    }
    return failure ? SESSION_REFUSE(failure, cudaErrorInvalidPtx, "cannot compile PTX")
                   : cudaSuccess;
}

static cudaError_t open_code(const void *data, size_t size, const char *name, struct code *ret)
{
    unsigned architecture;
    kiln_source ptx;
    switch (image_open(data, size, &ret->module, &architecture)) {
    case IMAGE_OPENED:
        ret->architecture = (int)architecture ?: device_capability();
        return make_executable(&ret->module);
    case IMAGE_FOREIGN:
        if (image_is_ptx(data, size, name, &ptx))
            return compile_ptx(&ptx, ret);
        return REFUSE(cudaErrorNoKernelImageForDevice,
                      "%s() was given device code that Kiln did not build; compile its source with "
                      "kcc -cubin",
                      current_call->name);
    case IMAGE_UNSIZED:
        return REFUSE(cudaErrorInvalidKernelImage,
                      "a module from kctl is loaded by its file's name; kcc -cubin writes one that "
                      "loads from memory");
    case IMAGE_CUT_SHORT:
        return REFUSE(cudaErrorInvalidKernelImage, "the file of device code has been cut short");
    case IMAGE_DAMAGED:
        return SESSION_REFUSE(KILN_ERROR_BUILD, cudaErrorInvalidKernelImage,
                              "cannot open device code");
    case IMAGE_NO_MEMORY:
        break;
    }
    return refuse_for_lack_of_memory();
}

cudaError_t code_from_memory(const void *data, struct code *ret)
{
    return REQUIRE_POINTER(data) ?: open_code(data, IMAGE_SIZE_UNKNOWN, "<ptx>", ret);
}

cudaError_t code_from_file(const char *path, struct code *ret)
{
    cudaError_t error = REQUIRE_POINTER(path);
    if (error)
        return error;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    /* Programs try a cache of theirs in this way. */
    if (file < 0 && errno == ENOENT)
        return cudaErrorFileNotFound;
    if (file < 0)
        return REFUSE(cudaErrorFileNotFound, "%s() cannot open its file: %m", current_call->name);
    struct stat status;
    void *data = fstat(file, &status) ? MAP_FAILED
                                      : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (data == MAP_FAILED)
        return REFUSE(cudaErrorInvalidKernelImage, "%s() was given an empty file, or no plain one",
                      current_call->name);
    error = open_code(data, status.st_size, path, ret);
    munmap(data, status.st_size);
    return error;
}
