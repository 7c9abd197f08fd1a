/* The twins of kiln/detail/per_thread.h. */
#include "client/cuda/cudart/stream.h"

#define PER_THREAD(name, parameters, arguments)                                                    \
    KILN_API cudaError_t name##_ptsz parameters;                                                   \
    cudaError_t name##_ptsz parameters                                                             \
    {                                                                                              \
        stream_null_is_per_thread = true;                                                          \
        cudaError_t error = name arguments;                                                        \
        stream_null_is_per_thread = false;                                                         \
        return error;                                                                              \
    }

PER_THREAD(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
           (to, from, size, kind))
PER_THREAD(cudaMemcpyAsync,
           (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream),
           (to, from, size, kind, stream))
PER_THREAD(cudaMemcpy2D,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, enum cudaMemcpyKind kind),
           (to, to_pitch, from, from_pitch, width, height, kind))
PER_THREAD(cudaMemcpy2DAsync,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
           (to, to_pitch, from, from_pitch, width, height, kind, stream))
PER_THREAD(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), (copy))
PER_THREAD(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *copy, cudaStream_t stream),
           (copy, stream))
PER_THREAD(cudaMemcpyPeer,
           (void *to, int to_device, const void *from, int from_device, size_t size),
           (to, to_device, from, from_device, size))
PER_THREAD(cudaMemcpyPeerAsync,
           (void *to, int to_device, const void *from, int from_device, size_t size,
            cudaStream_t stream),
           (to, to_device, from, from_device, size, stream))
PER_THREAD(cudaMemcpyToSymbol,
           (const void *symbol, const void *from, size_t size, size_t offset,
            enum cudaMemcpyKind kind),
           (symbol, from, size, offset, kind))
PER_THREAD(cudaMemcpyToSymbolAsync,
           (const void *symbol, const void *from, size_t size, size_t offset,
            enum cudaMemcpyKind kind, cudaStream_t stream),
           (symbol, from, size, offset, kind, stream))
PER_THREAD(cudaMemcpyFromSymbol,
           (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
           (to, symbol, size, offset, kind))
PER_THREAD(cudaMemcpyFromSymbolAsync,
           (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
            cudaStream_t stream),
           (to, symbol, size, offset, kind, stream))
PER_THREAD(cudaMemset, (void *to, int byte, size_t size), (to, byte, size))
PER_THREAD(cudaMemsetAsync, (void *to, int byte, size_t size, cudaStream_t stream),
           (to, byte, size, stream))
PER_THREAD(cudaMemset2D, (void *to, size_t pitch, int byte, size_t width, size_t height),
           (to, pitch, byte, width, height))
PER_THREAD(cudaMemset2DAsync,
           (void *to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream),
           (to, pitch, byte, width, height, stream))
PER_THREAD(cudaMemset3D, (struct cudaPitchedPtr to, int byte, struct cudaExtent extent),
           (to, byte, extent))
PER_THREAD(cudaMemset3DAsync,
           (struct cudaPitchedPtr to, int byte, struct cudaExtent extent, cudaStream_t stream),
           (to, byte, extent, stream))
PER_THREAD(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id), (stream, id))
PER_THREAD(cudaStreamQuery, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamSynchronize, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned int flags),
           (stream, event, flags))
PER_THREAD(cudaStreamAddCallback,
           (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned int flags),
           (stream, callback, data, flags))
PER_THREAD(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
           (stream, function, data))
PER_THREAD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
PER_THREAD(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned int flags),
           (event, stream, flags))
PER_THREAD(cudaLaunchKernel,
           (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
            cudaStream_t stream),
           (kernel, grid, block, arguments, shared_bytes, stream))
PER_THREAD(cudaLaunchCooperativeKernel,
           (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
            cudaStream_t stream),
           (kernel, grid, block, arguments, shared_bytes, stream))
PER_THREAD(cudaLaunchKernelExC,
           (const cudaLaunchConfig_t *config, const void *kernel, void **arguments),
           (config, kernel, arguments))

/* The launch itself is made later, by code that clang generates. */
PER_THREAD(__cudaPushCallConfiguration,
           (dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream),
           (grid, block, shared_bytes, stream ?: cudaStreamPerThread))
