/* The device and its contexts. */
#include "client/cuda/core/device.h"
#include "client/cuda/core/reset.h"
#include "client/cuda/core/stream.h"
#include "client/cuda/driver/layer.h"

#include <stdio.h>

/* For a call with the parameter `device`. `work` may use its `properties`. */
#define WITH_PROPERTIES(work)                                                                      \
    ({                                                                                             \
        struct cudaDeviceProp properties;                                                          \
        device_describe(device, &properties) ?: work;                                              \
    })

static cudaError_t copy_name(const char *name, char *text, int length)
{
    return REQUIRE_POINTER(text)
               ?: REQUIRE_NUMBER(length, length > 0)
               ?: ((void)snprintf(text, length, "%s", name), cudaSuccess);
}

static cudaError_t initialize(unsigned flags)
{
    session_is_wanted = true;
    return REQUIRE_NUMBER(flags, flags == 0) ?: IN_SESSION(cudaSuccess);
}

LOCAL_ENTRY(cuInit, (unsigned flags), initialize(flags))
LOCAL_ENTRY(cuDriverGetVersion, (int *version), ANSWER(version, CUDA_VERSION))
LOCAL_ENTRY(cuProfilerStart, (void), cudaSuccess)
LOCAL_ENTRY(cuProfilerStop, (void), cudaSuccess)

LOCAL_ENTRY(cuDeviceGetCount, (int *count), api_prepare() ?: ANSWER(count, 1))
LOCAL_ENTRY(cuDeviceGet, (CUdevice *device, int ordinal),
            api_prepare()
                ?: require_device(ordinal)
                ?: ANSWER(device, 0))
ENTRY(cuDeviceGetName, (char *name, int length, CUdevice device),
      WITH_PROPERTIES(copy_name(properties.name, name, length)))
ENTRY(cuDeviceGetUuid_v2, (CUuuid * uuid, CUdevice device),
      WITH_PROPERTIES(ANSWER(uuid, properties.uuid)))
ENTRY(cuDeviceTotalMem_v2, (size_t *size, CUdevice device),
      WITH_PROPERTIES(ANSWER(size, properties.totalGlobalMem)))
ENTRY(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, CUdevice device),
      device_attribute(device, attribute, value))
ENTRY(cuDeviceComputeCapability, (int *major, int *minor, CUdevice device),
      require_device(device)
          ?: ANSWER(major, device_capability() / 10)
          ?: ANSWER(minor, device_capability() % 10))
ENTRY(cuDeviceGetPCIBusId, (char *text, int length, CUdevice device),
      device_bus_id(device, text, length))
ENTRY(cuDeviceGetByPCIBusId, (CUdevice * device, const char *text), device_by_bus_id(text, device))
ENTRY(cuDeviceCanAccessPeer, (int *can, CUdevice device, CUdevice peer),
      require_device(device)
          ?: require_device(peer)
          ?: ANSWER(can, false))
ENTRY(cuDeviceGetP2PAttribute,
      (int *value, CUdevice_P2PAttribute attribute, CUdevice from, CUdevice to),
      device_refuse_peer(cudaErrorInvalidDevice))

ENTRY(cuDevicePrimaryCtxRetain, (CUcontext *context, CUdevice device),
      require_device(device)
          ?: ANSWER(context, &primary_context)
          ?: (primary_users++, cudaSuccess))
CLEANUP_ENTRY(cuDevicePrimaryCtxRelease_v2, (CUdevice device),
              require_device(device) ?: context_release_primary())
CLEANUP_ENTRY(cuDevicePrimaryCtxReset_v2, (CUdevice device),
              require_device(device) ?: context_reset(&primary_context))
ENTRY(cuDevicePrimaryCtxSetFlags_v2, (CUdevice device, unsigned flags),
      require_device(device) ?: context_set_flags(&primary_context, flags))
ENTRY(cuDevicePrimaryCtxGetState, (CUdevice device, unsigned *flags, int *is_active),
      require_device(device)
          ?: ANSWER(flags, primary_context.settings.flags)
          ?: ANSWER(is_active, primary_users > 0))

static cudaError_t create(CUdevice device, unsigned flags, bool is_partial, CUcontext *ret)
{
    if (is_partial)
        return REFUSE(cudaErrorUnsupportedExecAffinity, "a context has the whole device");
    return require_device(device) ?: context_create(flags, ret);
}

ENTRY(cuCtxCreate_v2, (CUcontext * context, unsigned flags, CUdevice device),
      create(device, flags, false, context))
ENTRY(cuCtxCreate_v3,
      (CUcontext * context, CUexecAffinityParam *affinities, int count, unsigned flags,
       CUdevice device),
      create(device, flags, count, context))
ENTRY(cuCtxCreate_v4,
      (CUcontext * context, CUctxCreateParams *given, unsigned flags, CUdevice device),
      create(device, flags, given && (given->numExecAffinityParams || given->cigParams), context))
CLEANUP_ENTRY(cuCtxDestroy_v2, (CUcontext context), context_destroy(context))

/* These take no lock, and so work after a fault too: programs pop a context as they unwind. */
LOCAL_ENTRY(cuCtxGetCurrent, (CUcontext * context), api_prepare() ?: ANSWER(context, context_top()))
LOCAL_ENTRY(cuCtxPopCurrent_v2, (CUcontext * context), api_prepare() ?: context_pop(context))
ENTRY(cuCtxPushCurrent_v2, (CUcontext context), context_push(context))
ENTRY(cuCtxSetCurrent, (CUcontext context), context_set(context))

/* Programs ask this to learn whether there is a context, so that prints nothing. */
static cudaError_t get_device(CUcontext context, CUdevice *ret)
{
    if (!context && !context_top())
        return cudaErrorDeviceUninitialized;
    return context_or_current(context, &context) ?: ANSWER(ret, 0);
}

ENTRY(cuCtxGetDevice, (CUdevice * device), get_device(NULL, device))
ENTRY(cuCtxGetDevice_v2, (CUdevice * device, CUcontext context), get_device(context, device))
ENTRY(cuCtxGetId, (CUcontext context, unsigned long long *id),
      context_or_current(context, &context) ?: ANSWER(id, context->id))
ENTRY(cuCtxGetApiVersion, (CUcontext context, unsigned *version),
      context_or_current(context, &context) ?: ANSWER(version, 3020))
ENTRY(cuCtxGetFlags, (unsigned *ret), SETTING(NULL, ret, flags))
ENTRY(cuCtxSetFlags, (unsigned flags), context_set_flags(NULL, flags))
ENTRY(cuCtxGetLimit, (size_t *value, CUlimit limit), device_get_limit((int)limit, value))
ENTRY(cuCtxSetLimit, (CUlimit limit, size_t value), device_set_limit((int)limit, value))
ENTRY(cuCtxGetCacheConfig, (CUfunc_cache * config),
      SETTING(NULL, (enum cudaFuncCache *)config, cache))
ENTRY(cuCtxSetCacheConfig, (CUfunc_cache config), context_set_cache((int)config))
ENTRY(cuCtxGetSharedMemConfig, (CUsharedconfig * config),
      ANSWER(config, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE))
ENTRY(cuCtxSetSharedMemConfig, (CUsharedconfig config), device_check_bank_size((int)config))
ENTRY(cuCtxGetStreamPriorityRange, (int *least, int *greatest),
      OFFER(least, 0) ?: OFFER(greatest, GREATEST_PRIORITY))
ENTRY(cuCtxResetPersistingL2Cache, (void), require_context())
ENTRY(cuCtxEnablePeerAccess, (CUcontext peer, unsigned flags),
      device_refuse_peer(cudaErrorPeerAccessUnsupported))
ENTRY(cuCtxDisablePeerAccess, (CUcontext peer), device_refuse_peer(cudaErrorPeerAccessNotEnabled))
ENTRY(cuCtxSynchronize, (void), context_synchronize(NULL))
ENTRY(cuCtxSynchronize_v2, (CUcontext context), context_synchronize(context))

ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2)
ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2)
ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2)
ALIAS(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2)
ALIAS(cuCtxDetach, cuCtxDestroy_v2)
