/* Linking as a program runs. It may compile, so it does not hold the session's lock. */
#include "client/cuda/link.h"

#include "client/cuda/driver/layer.h"
#include "client/cuda/image.h"

#include <stdio.h>

struct CUlinkState_st {
    struct link link;
    char *image;
    size_t image_size;
    /* The program's, which last as long as this does. */
    char *error_log;
    size_t error_log_room;
};

/* Of the options, only those matter that ask for a report. */
static void read_options(CUlinkState state, unsigned count, const CUjit_option *options,
                         void **values)
{
    char *info_log = NULL;
    size_t info_log_room = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
            state->error_log = values[i];
        if (options[i] == CU_JIT_INFO_LOG_BUFFER)
            info_log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            state->error_log_room = (unsigned)(uintptr_t)values[i];
        if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES)
            info_log_room = (unsigned)(uintptr_t)values[i];
    }
    if (info_log && info_log_room)
        *info_log = 0;
    if (state->error_log && state->error_log_room)
        *state->error_log = 0;
}

static cudaError_t create(unsigned count, const CUjit_option *options, void **values,
                          CUlinkState *ret)
{
    cudaError_t error = REQUIRE_RESULT(ret)
                            ?: count ? REQUIRE_POINTER(options) ?: REQUIRE_POINTER(values)
                                     : cudaSuccess;
    if (error)
        return error;
    *ret = calloc(1, sizeof **ret);
    if (!*ret)
        return refuse_for_lack_of_memory();
    read_options(*ret, count, options, values);
    return cudaSuccess;
}

static cudaError_t report(CUlinkState state, enum link_outcome outcome)
{
    static const cudaError_t errors[] = {
        [LINK_NO_FILE] = cudaErrorFileNotFound,
        [LINK_FOREIGN] = cudaErrorNoKernelImageForDevice,
        [LINK_DAMAGED] = cudaErrorInvalidKernelImage,
        [LINK_BAD_SOURCE] = cudaErrorInvalidPtx,
        [LINK_FAILED] = cudaErrorSharedObjectSymbolNotFound,
    };
    if (outcome == LINK_DONE)
        return cudaSuccess;
    if (outcome == LINK_NO_MEMORY || !state->link.log)
        return refuse_for_lack_of_memory();
    const char *log = state->link.log;
    if (state->error_log)
        (void)snprintf(state->error_log, state->error_log_room, "%s", log);
    return REFUSE(errors[outcome], "%s() failed: %.*s", current_call->name, (int)strlen(log) - 1,
                  log);
}

static cudaError_t check_input(CUlinkState state, CUjitInputType type, const void *input)
{
    return REQUIRE_POINTER(state)
               ?: REQUIRE_POINTER(input)
               ?: REQUIRE_NUMBER(type, (unsigned)type < CU_JIT_NUM_INPUT_TYPES)
               ?: REQUIRE(!state->image, "%s() was called after cuLinkComplete()",
                          current_call->name);
}

static cudaError_t complete(CUlinkState state, void **ret, size_t *ret_size)
{
    cudaError_t error = REQUIRE_POINTER(state) ?: REQUIRE_RESULT(ret);
    /* With no architecture, the image takes the device's. */
    if (!error && !state->image)
        error = report(state,
                       link_write(&state->link, KILN_MODULE_EXECUTABLE, &(struct image_recipe){ 0 },
                                  &state->image, &state->image_size));
    return error ?: ANSWER(ret, state->image) ?: OFFER(ret_size, state->image_size);
}

static cudaError_t destroy(CUlinkState state)
{
    link_clear(&state->link);
    free(state->image);
    free(state);
    return cudaSuccess;
}

#define OPTIONS unsigned count, CUjit_option *options, void **values

LOCAL_ENTRY(cuLinkCreate_v2, (OPTIONS, CUlinkState *state), create(count, options, values, state))
/* Some programs give no size for PTX. */
LOCAL_ENTRY(
    cuLinkAddData_v2,
    (CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name, OPTIONS),
    check_input(state, type, data)
        ?: report(state,
                  link_add_data(&state->link, data,
                                !size && type == CU_JIT_INPUT_PTX ? strlen(data) : size, name)))
LOCAL_ENTRY(cuLinkAddFile_v2, (CUlinkState state, CUjitInputType type, const char *path, OPTIONS),
            check_input(state, type, path) ?: report(state, link_add_file(&state->link, path)))
LOCAL_ENTRY(cuLinkComplete, (CUlinkState state, void **image, size_t *size),
            complete(state, image, size))
LOCAL_ENTRY(cuLinkDestroy, (CUlinkState state), REQUIRE_POINTER(state) ?: destroy(state))
