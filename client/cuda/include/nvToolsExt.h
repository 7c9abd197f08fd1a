/* Marks for NVIDIA's profilers. As in any run without such a profiler, they do nothing. */
#pragma once

#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;

static __inline__ void nvtxMarkA(const char *name __attribute__((unused)))
{
}

static __inline__ int nvtxRangePushA(const char *name __attribute__((unused)))
{
    return NVTX_NO_PUSH_POP_TRACKING;
}

static __inline__ int nvtxRangePop(void)
{
    return NVTX_NO_PUSH_POP_TRACKING;
}

static __inline__ nvtxRangeId_t nvtxRangeStartA(const char *name __attribute__((unused)))
{
    return 0;
}

static __inline__ void nvtxRangeEnd(nvtxRangeId_t range __attribute__((unused)))
{
}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
