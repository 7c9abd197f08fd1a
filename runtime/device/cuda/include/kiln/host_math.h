/* What nvcc gives a .cu file's host code without an #include: the C library's common headers, and
 * CUDA's additions to its math. It is slow to parse, so only whole programs get it. */
#pragma once

#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

#include "detail/special.h"

#define __KILN_ON_HOST(name, expression)                                                           \
    static inline double name(double x)                                                            \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    static inline float name##f(float x)                                                           \
    {                                                                                              \
        return (float)name((double)x);                                                             \
    }                                                                                              \
    template <class _Real>                                                                         \
    static inline __kiln::only_if<__is_same(_Real, float), float> name(_Real x)                    \
    {                                                                                              \
        return name##f(x);                                                                         \
    }
#define __KILN_SPECIAL_ON_HOST(name) __KILN_ON_HOST(name, __kiln::name(x))
__KILN_FOR_EACH_SPECIAL(__KILN_SPECIAL_ON_HOST)
__KILN_ON_HOST(rcbrt, 1 / cbrt(x))

/* C23 has these too. */
#if !__GLIBC_PREREQ(2, 42)
__KILN_ON_HOST(rsqrt, 1 / sqrt(x))
#endif
#if !__GLIBC_PREREQ(2, 41)
__KILN_ON_HOST(sinpi,
               sin(M_PI *remainder(x, 1)) * (fabs(remainder(x - remainder(x, 1), 2)) == 1 ? -1 : 1))
__KILN_ON_HOST(cospi, sinpi(0.5 - fabs(remainder(x, 2))))
#endif
#undef __KILN_SPECIAL_ON_HOST
#undef __KILN_ON_HOST

static inline void sincospi(double x, double *sine, double *cosine)
{
    *sine = sinpi(x);
    *cosine = cospi(x);
}

static inline void sincospif(float x, float *sine, float *cosine)
{
    *sine = sinpif(x);
    *cosine = cospif(x);
}
