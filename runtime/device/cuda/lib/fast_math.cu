/* The approximate functions, with the ranges and special values of the instructions that nvcc
 * makes of them. Each has a second form, for --use_fast_math, that takes denormals for zero. */
#include <kiln/detail/directed.h>

using __kiln::flush;

/* It takes normal numbers only, and is quicker than log2f(). */
__device__ float normal_log2(float) __asm__(__KILN_OPENCL "_Z11native_log2f");

template <bool Flush> static __device__ float power_of_two(float x)
{
    return exp2f(Flush && x < -126 ? -INFINITY : x);
}

template <bool Flush> static __device__ float logarithm(float x)
{
    return Flush ? normal_log2(flush(x)) : log2f(x);
}

/* A GPU multiplies by the reciprocal, and has none that is denormal. */
static __device__ float quotient(float x, float y)
{
    return x / (fabsf(y) > 0x1p126f ? y * INFINITY : y);
}

#define DEFINE(prefix, name, parameters, ...)                                                      \
    extern "C" __device__ float __kiln_##prefix##_##name parameters                                \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define EXPONENTIALS_AND_LOGARITHMS(prefix, flushes)                                               \
    DEFINE(prefix, exp, (float x), power_of_two<flushes>(x * (float)M_LOG2E))                      \
    DEFINE(prefix, exp10, (float x), power_of_two<flushes>(x * (float)(M_LN10 / M_LN2)))           \
    DEFINE(prefix, log2, (float x), logarithm<flushes>(x))                                         \
    DEFINE(prefix, log, (float x), logarithm<flushes>(x) * (float)M_LN2)                           \
    DEFINE(prefix, log10, (float x), logarithm<flushes>(x) * (float)(M_LN2 / M_LN10))              \
    DEFINE(prefix, pow, (float x, float y), power_of_two<flushes>(y * logarithm<flushes>(x)))
EXPONENTIALS_AND_LOGARITHMS(fast, false)
EXPONENTIALS_AND_LOGARITHMS(flushing, true)
DEFINE(fast, divide, (float x, float y), quotient(x, y))
DEFINE(flushing, divide, (float x, float y), flush(quotient(flush(x), flush(y))))
DEFINE(fast, exp2, (float x), exp2f(x))
DEFINE(fast, sqrt, (float x), sqrtf(x))
DEFINE(fast, rsqrt, (float x), rsqrtf(x))
DEFINE(flushing, exp2, (float x), power_of_two<true>(x))
DEFINE(flushing, sqrt, (float x), sqrtf(flush(x)))
DEFINE(flushing, rsqrt, (float x), rsqrtf(flush(x)))

/* __fdividef(), as objects of the first release call it. */
extern "C" __device__ float _Z10__fdividefff(float x, float y)
{
    return quotient(x, y);
}

__device__ void __sincosf(float x, float *sine, float *cosine)
{
    *sine = __sinf(x);
    *cosine = __cosf(x);
}
