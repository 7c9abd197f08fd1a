/* The CUDA runtime API with its C++ overloads. kcc includes it in every .cu file, and programs test
 * for this guard macro by name. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#if defined(__CUDA__) && !defined(__CUDACC_RTC__)
#include "kiln/host_math.h"
#endif
#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "vector_functions.h"

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void *pointer, size_t pitch,
                                                            size_t width, size_t height)
{
    struct cudaPitchedPtr pitched = { pointer, pitch, width, height };
    return pitched;
}

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    struct cudaExtent extent = { width, height, depth };
    return extent;
}

static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    struct cudaPos position = { x, y, z };
    return position;
}

#if defined(__cplusplus) && !defined(__CUDACC_RTC__)
#include "kiln/detail/overloads.h"
#endif

#endif
