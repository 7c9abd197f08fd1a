/* The launches from before CUDA 4, whose shape and arguments are set on the function beforehand. */
#include "client/cuda/core/launch.h"
#include "client/cuda/core/library.h"
#include "client/cuda/driver/layer.h"

static cudaError_t require_stage(CUfunction function)
{
    function->staged = function->staged ?: calloc(1, sizeof *function->staged);
    return function->staged ? cudaSuccess : refuse_for_lack_of_memory();
}

#define STAGE_ENTRY(name, parameters, work)                                                        \
    ENTRY(name, parameters, function_find(function, NULL, &function) ?: require_stage(function) ?: work)

static cudaError_t set_block(struct staged_launch *staged, int x, int y, int z)
{
    return REQUIRE(x > 0 && y > 0 && z > 0, "a block cannot be %d by %d by %d", x, y, z)
               ?: (staged->block = (dim3){ x, y, z }, cudaSuccess);
}

static cudaError_t set_argument(struct staged_launch *staged, int offset, const void *value,
                                size_t bytes)
{
    cudaError_t error =
        REQUIRE_POINTER(value)
            ?: REQUIRE_NUMBER(offset, offset >= 0 && offset + bytes <= sizeof staged->arguments);
    if (!error)
        memcpy(staged->arguments + offset, value, bytes);
    return error;
}

static cudaError_t launch(CUfunction function, int width, int height, CUstream stream)
{
    struct staged_launch *staged = function->staged;
    cudaLaunchConfig_t config = {
        { width, height, 1 }, staged->block, staged->shared_bytes, stream
    };
    void *extra[] = { CU_LAUNCH_PARAM_BUFFER_POINTER, staged->arguments,
                      CU_LAUNCH_PARAM_BUFFER_SIZE, &staged->argument_bytes, CU_LAUNCH_PARAM_END };
    return launch_issue(&(struct launch_request){ function, function, &config, NULL, extra });
}

STAGE_ENTRY(cuFuncSetBlockShape, (CUfunction function, int x, int y, int z),
            set_block(function->staged, x, y, z))
STAGE_ENTRY(cuFuncSetSharedSize, (CUfunction function, unsigned bytes),
            (function->staged->shared_bytes = bytes, cudaSuccess))
STAGE_ENTRY(cuParamSetSize, (CUfunction function, unsigned bytes),
            REQUIRE_NUMBER(bytes, bytes <= sizeof function->staged->arguments)
                ?: (function->staged->argument_bytes = bytes, cudaSuccess))
STAGE_ENTRY(cuParamSeti, (CUfunction function, int offset, unsigned value),
            set_argument(function->staged, offset, &value, sizeof value))
STAGE_ENTRY(cuParamSetf, (CUfunction function, int offset, float value),
            set_argument(function->staged, offset, &value, sizeof value))
STAGE_ENTRY(cuParamSetv, (CUfunction function, int offset, void *value, unsigned bytes),
            set_argument(function->staged, offset, value, bytes))
STAGE_ENTRY(cuLaunch, (CUfunction function), launch(function, 1, 1, NULL))
STAGE_ENTRY(cuLaunchGrid, (CUfunction function, int width, int height),
            launch(function, width, height, NULL))
STAGE_ENTRY(cuLaunchGridAsync, (CUfunction function, int width, int height, CUstream stream),
            launch(function, width, height, stream))
