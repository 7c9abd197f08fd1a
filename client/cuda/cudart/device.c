#include "client/cuda/cudart/device.h"

#include "client/cuda/cudart/exit.h"
#include "client/cuda/cudart/memory.h"
#include "client/cuda/cudart/registry.h"
#include "client/cuda/cudart/stream.h"

#include <stdio.h>
#include <sys/param.h>

/* What malloc() in device code has, in runtime/device/cuda/lib/heap.cu. */
enum { HEAP_BYTES = 64 << 20 };

/* What only tunes a GPU is kept, so that it reads back. */
static struct {
    unsigned flags;
    enum cudaFuncCache cache;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
} settings;

static void describe(struct cudaDeviceProp *ret)
{
    const kiln_device *device = kiln_context_device(session_context);
    int units = device->max_units_per_block, shares = device->shares_memory;
    *ret = (struct cudaDeviceProp){
        .major = DEVICE_MAJOR,
        .minor = DEVICE_MINOR,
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
        .textureAlignment = device->buffer_alignment,
        .texturePitchAlignment = 32,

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
        .clusterLaunch = true,
    };
    (void)snprintf(ret->name, sizeof ret->name, "Kiln on %s", device->cpu_model);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    SESSION_ENTER();
    cudaError_t error = REQUIRE_POINTER(properties) ?: require_device(device);
    if (!error)
        describe(properties);
    return error;
}

/* What a file calls that another compiler built against NVIDIA's headers. */
KILN_API cudaError_t refuse_foreign_properties(void) __asm__("cudaGetDeviceProperties");
KILN_API cudaError_t cudaGetDeviceProperties_v2(void);

cudaError_t refuse_foreign_properties(void)
{
    return REFUSE(cudaErrorNotSupported,
                  "cudaGetDeviceProperties() was compiled with NVIDIA's headers, whose "
                  "struct differs; compile its caller with kcc, or with "
                  "-I\"$(kcc --print-toolkit)/include\"");
}

cudaError_t cudaGetDeviceProperties_v2(void)
{
    return refuse_foreign_properties();
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, device);
    if (error)
        return error;
#define CASE(name, number, field)                                                                  \
    case number:                                                                                   \
        return ANSWER(value, properties.field);
    switch (attribute) {
        __KILN_FOR_EACH_ATTRIBUTE(CASE)
    }
    return REQUIRE_NUMBER(attribute, false);
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return ANSWER(version, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return ANSWER(version, CUDART_VERSION);
}

/* These two connect to nothing, so a program may ask before it forks. */
cudaError_t cudaGetDeviceCount(int *count)
{
    return ANSWER(count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    return ANSWER(device, 0);
}

cudaError_t cudaSetDevice(int device)
{
    SESSION_ENTER();
    return require_device(device);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    return REQUIRE_POINTER(wanted) ?: cudaGetDevice(device);
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    return cudaSetDevice(device) ?: flags ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    SESSION_ENTER();
    cudaError_t error = REQUIRE_NUMBER(flags, flags <= cudaDeviceMask);
    if (!error)
        settings.flags = flags;
    return error;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    SESSION_ENTER();
    return ANSWER(flags, settings.flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device)
{
    cudaError_t error = REQUIRE_POINTER(text) ?: REQUIRE_NUMBER(length, length > 0) ?: require_device(device);
    if (!error)
        (void)snprintf(text, length, "0000:00:00.0");
    return error;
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

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    SESSION_ENTER();
    return require_limit(limit) ?: ANSWER(value, fixed_limit(limit) ?: settings.limits[limit]);
}

/* CUDA may clamp a limit, and says to read it back. */
cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    SESSION_ENTER();
    cudaError_t error = require_limit(limit);
    if (error)
        return error;
    if (fixed_limit(limit) && value > fixed_limit(limit))
        (void)fprintf(stderr,
                      "kiln: note: cudaDeviceSetLimit() asked for %zu bytes, but the limit is "
                      "fixed at %zu\n",
                      value, fixed_limit(limit));
    settings.limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config)
{
    SESSION_ENTER();
    return ANSWER(config, settings.cache);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config)
{
    SESSION_ENTER();
    cudaError_t error = REQUIRE_NUMBER(config, (unsigned)config <= cudaFuncCachePreferEqual);
    if (!error)
        settings.cache = config;
    return error;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config)
{
    return ANSWER(config, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    return REQUIRE_NUMBER(config, (unsigned)config <= cudaSharedMemBankSizeEightByte);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

#define NO_PEERS "there is one device, and it is not its own peer"

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    return require_device(device) ?: require_device(peer) ?: ANSWER(can, false);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    (void)peer, (void)flags;
    return REFUSE(cudaErrorInvalidDevice, NO_PEERS);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return require_device(peer) ?: REFUSE(cudaErrorPeerAccessNotEnabled, NO_PEERS);
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
                                      int to)
{
    (void)value, (void)attribute, (void)from, (void)to;
    return REFUSE(cudaErrorInvalidDevice, NO_PEERS);
}

cudaError_t cudaDeviceReset(void)
{
    exit_bound_wait();
    SESSION_ENTER();
    cudaError_t error = streams_synchronize();
    if (error)
        return error;
    events_destroy();
    streams_destroy();
    memory_free_all();
    memset(&settings, 0, sizeof settings);
    return registry_reset();
}

/* The names from before CUDA 4. */

cudaError_t cudaThreadSynchronize(void)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void)
{
    return cudaDeviceReset();
}

cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit)
{
    return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value)
{
    return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *config)
{
    return cudaDeviceGetCacheConfig(config);
}

cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config)
{
    return cudaDeviceSetCacheConfig(config);
}

/* These speak to a GPU's cache and to NVIDIA's profilers, and otherwise do nothing. */

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStart(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void)
{
    return cudaSuccess;
}
