/* Marks for NVIDIA's profilers. As in any run without such a profiler, they do nothing. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;

enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE };

typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t messageType;
    union {
        const char *ascii;
        const wchar_t *unicode;
    } message;
} nvtxEventAttributes_t;

struct CUstream_st;
struct CUevent_st;

#define __KILN_IDLE(type, name, result, parameter)                                                 \
    static __inline__ type name(parameter ignored __attribute__((unused)))                         \
    {                                                                                              \
        return result;                                                                             \
    }
#define __KILN_IDLE_MARKS(suffix, parameter)                                                       \
    __KILN_IDLE(void, nvtxMark##suffix, , parameter)                                               \
    __KILN_IDLE(int, nvtxRangePush##suffix, NVTX_NO_PUSH_POP_TRACKING, parameter)                  \
    __KILN_IDLE(nvtxRangeId_t, nvtxRangeStart##suffix, 0, parameter)
#define __KILN_IDLE_NAMING(name, type)                                                             \
    static __inline__ void name(type thing __attribute__((unused)),                                \
                                const char *text __attribute__((unused)))                          \
    {                                                                                              \
    }
__KILN_IDLE_MARKS(A, const char *)
__KILN_IDLE_MARKS(Ex, const nvtxEventAttributes_t *)
__KILN_IDLE(void, nvtxRangeEnd, , nvtxRangeId_t)
__KILN_IDLE_NAMING(nvtxNameCategoryA, uint32_t)
__KILN_IDLE_NAMING(nvtxNameOsThreadA, uint32_t)
__KILN_IDLE_NAMING(nvtxNameCudaDeviceA, int)
__KILN_IDLE_NAMING(nvtxNameCudaStreamA, struct CUstream_st *)
__KILN_IDLE_NAMING(nvtxNameCudaEventA, struct CUevent_st *)
#undef __KILN_IDLE_NAMING
#undef __KILN_IDLE_MARKS
#undef __KILN_IDLE

static __inline__ int nvtxRangePop(void)
{
    return NVTX_NO_PUSH_POP_TRACKING;
}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
