#include "client/cuda/core/device.h"

#include <stdio.h>
#include <sys/param.h>

/* What malloc() in device code has, in runtime/device/cuda/lib/heap.cu. */
enum { HEAP_BYTES = 64 << 20 };

#define BUS_ID "0000:00:00.0"

/* Mipmaps, gathers and surfaces have the limits of other arrays. */
static void describe_textures(const kiln_device *device, struct cudaDeviceProp *ret)
{
    const int plane[] = { DEVICE_TEXTURE_WIDTH, DEVICE_TEXTURE_HEIGHT, INT_MAX & -32 };
    const int volume[] = { DEVICE_VOLUME_SIDE, DEVICE_VOLUME_SIDE, DEVICE_VOLUME_SIDE };
    const int lines[] = { DEVICE_LAYER_SIDE, DEVICE_LAYERS };
    const int planes[] = { DEVICE_LAYER_SIDE, DEVICE_LAYER_SIDE, DEVICE_LAYERS };
    const int cubes[] = { DEVICE_LAYER_SIDE, DEVICE_LAYERS / 6 * 6 };
    ret->textureAlignment = ret->surfaceAlignment = device->buffer_alignment;
    ret->texturePitchAlignment = 32;
    ret->maxTexture1DLinear = (int)device->max_image_width;
    ret->maxTexture1D = ret->maxTexture1DMipmap = ret->maxSurface1D = DEVICE_TEXTURE_WIDTH;
    ret->maxTextureCubemap = ret->maxSurfaceCubemap = DEVICE_LAYER_SIDE;
#define SET(field, limits) memcpy(ret->max##field, limits, sizeof ret->max##field)
    SET(Texture2D, plane), SET(Texture2DMipmap, plane), SET(Texture2DGather, plane);
    SET(Texture2DLinear, plane), SET(Surface2D, plane);
    SET(Texture3D, volume), SET(Texture3DAlt, volume), SET(Surface3D, volume);
    SET(Texture1DLayered, lines), SET(Surface1DLayered, lines);
    SET(Texture2DLayered, planes), SET(Surface2DLayered, planes);
    SET(TextureCubemapLayered, cubes), SET(SurfaceCubemapLayered, cubes);
#undef SET
}

static void describe(struct cudaDeviceProp *ret)
{
    const kiln_device *device = kiln_context_device(session_context);
    int units = device->max_units_per_block, shares = device->shares_memory;
    *ret = (struct cudaDeviceProp){
        .uuid = { "Kiln CPU device" },
        .major = device_capability() / 10,
        .minor = device_capability() % 10,
        .multiProcessorCount = device->workers,
        .clockRate = device->clock_mhz * 1000,
        .warpSize = device->warp_units,
        .singleToDoublePrecisionPerfRatio = 2,

        .maxThreadsPerBlock = units,
        .maxThreadsDim = { units, units, MIN(units, DEVICE_MAX_BLOCK_Z) },
        .maxGridSize = { device->max_blocks_per_dimension, DEVICE_MAX_GRID_YZ, DEVICE_MAX_GRID_YZ },
        .maxThreadsPerMultiProcessor = DEVICE_PROCESSOR_THREADS,
        .maxBlocksPerMultiProcessor = DEVICE_PROCESSOR_BLOCKS,
        .regsPerBlock = 65536,
        .regsPerMultiprocessor = 65536,
        .sharedMemPerBlock = DEVICE_SHARED_BYTES,
        .sharedMemPerBlockOptin = DEVICE_OPT_IN_SHARED_BYTES,
        .sharedMemPerMultiprocessor = DEVICE_PROCESSOR_SHARED_BYTES,

        .totalGlobalMem = device->memory_bytes,
        .totalConstMem = 65536,
        .memPitch = INT_MAX,
        .l2CacheSize = MIN(device->cache_bytes, INT_MAX),
        .globalL1CacheSupported = true,
        .localL1CacheSupported = true,

        .unifiedAddressing = true,
        .canMapHostMemory = shares,
        .managedMemory = shares,
        .concurrentManagedAccess = shares,
        .directManagedMemAccessFromHost = shares,
        .hostNativeAtomicSupported = shares,
        .hostRegisterSupported = true,
        .memoryPoolsSupported = true,

        .deviceOverlap = true,
        .asyncEngineCount = 1,
        .concurrentKernels = true,
        .streamPrioritiesSupported = true,
        .computePreemptionSupported = true,
        .cooperativeLaunch = true,
        .clusterLaunch = device_capability() >= 90,
    };
    describe_textures(device, ret);
    (void)snprintf(ret->name, sizeof ret->name, "Kiln on %s", device->cpu_model);
}

cudaError_t device_describe(int device, struct cudaDeviceProp *ret)
{
    return REQUIRE_RESULT(ret) ?: require_device(device) ?: (describe(ret), cudaSuccess);
}

cudaError_t device_attribute(int device, int attribute, int *ret)
{
    /* But for the first two, those that no field has are of features that Kiln lacks. */
    enum { HOST_NUMA_POOLS = 142, HOST_POOLS = 144, LAST_ATTRIBUTE = 160 };
    struct cudaDeviceProp properties;
    cudaError_t error = device_describe(device, &properties)
            ?: REQUIRE_NUMBER(attribute, attribute > 0 && attribute <= LAST_ATTRIBUTE)
            ?: ANSWER(ret, attribute == HOST_NUMA_POOLS || attribute == HOST_POOLS);
    if (error)
        return error;
#define CASE(name, driver_name, number, field)                                                     \
    case number:                                                                                   \
        *ret = properties.field;                                                                   \
        break;
    switch (attribute) {
        __KILN_FOR_EACH_ATTRIBUTE(CASE)
    default:
        break;
    }
    return cudaSuccess;
}

cudaError_t device_bus_id(int device, char *text, int length)
{
    cudaError_t error = REQUIRE_POINTER(text)
            ?: REQUIRE_NUMBER(length, length > 0)
            ?: require_device(device);
    if (!error)
        (void)snprintf(text, length, BUS_ID);
    return error;
}

cudaError_t device_by_bus_id(const char *text, int *ret)
{
    return REQUIRE_POINTER(text)
               ?: text[strspn(text, "0:.")]
                  ? REFUSE(cudaErrorInvalidDevice, "the only device is at " BUS_ID)
                  : ANSWER(ret, 0);
}

/* Zero for a limit that only tunes a GPU. */
static size_t fixed_limit(enum cudaLimit limit)
{
    const kiln_device *device = kiln_context_device(session_context);
    switch (limit) {
    case cudaLimitStackSize:
        return device->max_private_bytes;
    case cudaLimitPrintfFifoSize:
        return device->max_output_bytes;
    case cudaLimitMallocHeapSize:
        return HEAP_BYTES;
    default:
        return 0;
    }
}

static cudaError_t require_limit(enum cudaLimit limit)
{
    bool known = (unsigned)limit <= cudaLimitPersistingL2CacheSize;
    return known ? cudaSuccess
                 : REFUSE(cudaErrorUnsupportedLimit, "there is no limit with the number %d", limit);
}

cudaError_t device_get_limit(enum cudaLimit limit, size_t *ret)
{
    struct settings *settings;
    return require_limit(limit)
               ?: context_settings(NULL, &settings)
               ?: ANSWER(ret, fixed_limit(limit) ?: settings->limits[limit]);
}

/* CUDA may clamp a limit, and says to read it back. */
cudaError_t device_set_limit(enum cudaLimit limit, size_t value)
{
    struct settings *settings;
    cudaError_t error = require_limit(limit) ?: context_settings(NULL, &settings);
    if (error)
        return error;
    if (fixed_limit(limit) && value > fixed_limit(limit))
        (void)fprintf(stderr,
                      "kiln: note: %s() asked for %zu bytes, but the limit is fixed at %zu\n",
                      current_call->name, value, fixed_limit(limit));
    settings->limits[limit] = value;
    return cudaSuccess;
}

cudaError_t device_check_bank_size(enum cudaSharedMemConfig config)
{
    return REQUIRE_NUMBER(config, (unsigned)config <= cudaSharedMemBankSizeEightByte);
}

cudaError_t device_refuse_peer(cudaError_t error)
{
    return REFUSE(error, "there is one device, and it is not its own peer");
}
