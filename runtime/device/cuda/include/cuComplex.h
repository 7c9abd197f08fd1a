/* Complex numbers as float2 and double2. Also for plain C and C++. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_functions.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#if !defined(__CUDA__)
#ifndef __CUDACC_RTC__
#include <math.h>
#endif
#elif !defined(__CUDA_ARCH__)
#include "kiln/host_math.h"
#endif

/* A quotient is scaled by its divisor, whose square might overflow or vanish. */
#define __KILN_COMPLEX(type, real, f)                                                              \
    static __KILN_ANYWHERE type make_##type(real x, real y)                                        \
    {                                                                                              \
        return make_##real##2(x, y);                                                               \
    }                                                                                              \
    static __KILN_ANYWHERE real cuCreal##f(type a)                                                 \
    {                                                                                              \
        return a.x;                                                                                \
    }                                                                                              \
    static __KILN_ANYWHERE real cuCimag##f(type a)                                                 \
    {                                                                                              \
        return a.y;                                                                                \
    }                                                                                              \
    static __KILN_ANYWHERE real cuCabs##f(type a)                                                  \
    {                                                                                              \
        return hypot##f(a.x, a.y);                                                                 \
    }                                                                                              \
    static __KILN_ANYWHERE type cuConj##f(type a)                                                  \
    {                                                                                              \
        return make_##type(a.x, -a.y);                                                             \
    }                                                                                              \
    static __KILN_ANYWHERE type cuCadd##f(type a, type b)                                          \
    {                                                                                              \
        return make_##type(a.x + b.x, a.y + b.y);                                                  \
    }                                                                                              \
    static __KILN_ANYWHERE type cuCsub##f(type a, type b)                                          \
    {                                                                                              \
        return make_##type(a.x - b.x, a.y - b.y);                                                  \
    }                                                                                              \
    static __KILN_ANYWHERE type cuCmul##f(type a, type b)                                          \
    {                                                                                              \
        return make_##type(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                          \
    }                                                                                              \
    static __KILN_ANYWHERE type cuCfma##f(type a, type b, type c)                                  \
    {                                                                                              \
        return cuCadd##f(cuCmul##f(a, b), c);                                                      \
    }                                                                                              \
    static __KILN_ANYWHERE type cuCdiv##f(type a, type b)                                          \
    {                                                                                              \
        real scale = __builtin_fmax##f(__builtin_fabs##f(b.x), __builtin_fabs##f(b.y));            \
        type unit = make_##type(b.x / scale, b.y / scale);                                         \
        type product = cuCmul##f(make_##type(a.x / scale, a.y / scale), cuConj##f(unit));          \
        real square = unit.x * unit.x + unit.y * unit.y;                                           \
        return make_##type(product.x / square, product.y / square);                                \
    }
__KILN_COMPLEX(cuFloatComplex, float, f)
__KILN_COMPLEX(cuDoubleComplex, double, )
#undef __KILN_COMPLEX

static __KILN_ANYWHERE cuComplex make_cuComplex(float x, float y)
{
    return make_float2(x, y);
}

static __KILN_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a)
{
    return make_double2(a.x, a.y);
}

static __KILN_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a)
{
    return make_float2((float)a.x, (float)a.y);
}

#endif
