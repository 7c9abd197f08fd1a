/* The math library. Most functions are OpenCL's built-ins.
 *
 * These must come before <cmath>: clang then leaves its constexpr overloads to the host, and
 * std::sin() in device code is the one here. */
#pragma once

#include "symbols.h"
#include "traits.h"

#ifndef __CUDACC_RTC__
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#define __KILN_IN_STD(name)                                                                        \
    namespace std                                                                                  \
    {                                                                                              \
    using ::name;                                                                                  \
    using ::name##f;                                                                               \
    }

/* `namef`, and `name` for float and for double. As in C++, integers and mixed arguments are
 * computed as doubles. */
#define __KILN_UNARY(name, float_symbol, double_symbol)                                            \
    __device__ float name##f(float) __asm__(float_symbol);                                         \
    __device__ float name(float) __asm__(float_symbol);                                            \
    __device__ double name(double) __asm__(double_symbol);                                         \
    template <class _Integer>                                                                      \
    __KILN_DEVICE __kiln::only_if<__is_integral(_Integer), double> name(_Integer x)                \
    {                                                                                              \
        return name((double)x);                                                                    \
    }
#define __KILN_BINARY_OF(name, float_symbol, double_symbol)                                        \
    __device__ float name##f(float, float) __asm__(float_symbol);                                  \
    __device__ float name(float, float) __asm__(float_symbol);                                     \
    __device__ double name(double, double) __asm__(double_symbol);                                 \
    template <class _Left, class _Right>                                                           \
    __KILN_DEVICE __kiln::only_if<__is_arithmetic(_Left) && __is_arithmetic(_Right), double> name( \
        _Left x, _Right y)                                                                         \
    {                                                                                              \
        return name((double)x, (double)y);                                                         \
    }                                                                                              \
    __KILN_IN_STD(name)

#ifdef __USE_FAST_MATH__
#define __KILN_UNLESS_FAST(symbol, fast_symbol) fast_symbol
#else
#define __KILN_UNLESS_FAST(symbol, fast_symbol) symbol
#endif

#define __KILN_EXTRA(name, symbol)                                                                 \
    __KILN_UNARY(name, __KILN_OPENCL symbol "f", __KILN_OPENCL symbol "d")
#define __KILN_STANDARD(name, symbol) __KILN_EXTRA(name, symbol) __KILN_IN_STD(name)
#define __KILN_HASTY_EXTRA(name, symbol, fast_symbol)                                              \
    __KILN_UNARY(name, __KILN_UNLESS_FAST(__KILN_OPENCL symbol "f", fast_symbol),                  \
                 __KILN_OPENCL symbol "d")
#define __KILN_HASTY(name, ...) __KILN_HASTY_EXTRA(name, __VA_ARGS__) __KILN_IN_STD(name)
#define __KILN_BINARY(name, symbol)                                                                \
    __KILN_BINARY_OF(name, __KILN_OPENCL symbol "ff", __KILN_OPENCL symbol "dd")

__KILN_STANDARD(acos, "_Z4acos")
__KILN_STANDARD(acosh, "_Z5acosh")
__KILN_STANDARD(asin, "_Z4asin")
__KILN_STANDARD(asinh, "_Z5asinh")
__KILN_STANDARD(atan, "_Z4atan")
__KILN_STANDARD(atanh, "_Z5atanh")
__KILN_STANDARD(cbrt, "_Z4cbrt")
__KILN_STANDARD(ceil, "_Z4ceil")
__KILN_STANDARD(cosh, "_Z4cosh")
__KILN_STANDARD(erf, "_Z3erf")
__KILN_STANDARD(erfc, "_Z4erfc")
__KILN_STANDARD(expm1, "_Z5expm1")
__KILN_STANDARD(fabs, "_Z4fabs")
__KILN_STANDARD(floor, "_Z5floor")
__KILN_STANDARD(lgamma, "_Z6lgamma")
__KILN_STANDARD(log1p, "_Z5log1p")
__KILN_STANDARD(logb, "_Z4logb")
__KILN_STANDARD(rint, "_Z4rint")
__KILN_STANDARD(round, "_Z5round")
__KILN_STANDARD(sinh, "_Z4sinh")
__KILN_STANDARD(tanh, "_Z4tanh")
__KILN_STANDARD(tgamma, "_Z6tgamma")
__KILN_STANDARD(trunc, "_Z5trunc")
__KILN_STANDARD(nearbyint, "_Z4rint")
__KILN_HASTY(cos, "_Z3cos", __KILN_OPENCL "_Z10native_cosf")
__KILN_HASTY(sin, "_Z3sin", __KILN_OPENCL "_Z10native_sinf")
__KILN_HASTY(tan, "_Z3tan", __KILN_OPENCL "_Z10native_tanf")
__KILN_HASTY(exp, "_Z3exp", __KILN_FAST "exp")
__KILN_HASTY(exp2, "_Z4exp2", __KILN_FAST "exp2")
__KILN_HASTY(log, "_Z3log", __KILN_FAST "log")
__KILN_HASTY(log10, "_Z5log10", __KILN_FAST "log10")
__KILN_HASTY(log2, "_Z4log2", __KILN_FAST "log2")
__KILN_HASTY(sqrt, "_Z4sqrt", __KILN_FAST "sqrt")
__KILN_HASTY_EXTRA(exp10, "_Z5exp10", __KILN_FAST "exp10")
__KILN_HASTY_EXTRA(rsqrt, "_Z5rsqrt", __KILN_FAST "rsqrt")
__KILN_EXTRA(cospi, "_Z5cospi")
__KILN_EXTRA(sinpi, "_Z5sinpi")
__KILN_BINARY(atan2, "_Z5atan2")
__KILN_BINARY(copysign, "_Z8copysign")
__KILN_BINARY(fdim, "_Z4fdim")
__KILN_BINARY(fmod, "_Z4fmod")
__KILN_BINARY(hypot, "_Z5hypot")
__KILN_BINARY(nextafter, "_Z9nextafter")
__KILN_BINARY(remainder, "_Z9remainder")
__KILN_BINARY_OF(fmax, "__kiln_fmax_f", "__kiln_fmax_d")
__KILN_BINARY_OF(fmin, "__kiln_fmin_f", "__kiln_fmin_d")
__KILN_BINARY_OF(pow, __KILN_UNLESS_FAST("__kiln_pow_ff", __KILN_FAST "pow"), "__kiln_pow_dd")
#undef __KILN_HASTY
#undef __KILN_HASTY_EXTRA
#undef __KILN_STANDARD
#undef __KILN_EXTRA
#undef __KILN_BINARY
#undef __KILN_BINARY_OF
#undef __KILN_UNARY

/* The rest, for one type. `f` ends the function's name and `tag` its symbol. */
#define __KILN_MATH(real, f, tag)                                                                  \
    __device__ real fma##f(real, real, real) __asm__(__KILN_OPENCL "_Z3fma" tag tag tag);          \
    __device__ real frexp##f(real, int *) __asm__(__KILN_OPENCL "_Z5frexp" tag "Pi");              \
    __device__ int ilogb##f(real) __asm__("__kiln_ilogb_" tag);                                    \
    __device__ real ldexp##f(real, int) __asm__(__KILN_OPENCL "_Z5ldexp" tag "i");                 \
    __device__ real modf##f(real, real *) __asm__(__KILN_OPENCL "_Z4modf" tag "P" tag);            \
    __device__ real remquo##f(real, real, int *) __asm__("__kiln_remquo_" tag);                    \
    __device__ real scalbn##f(real, int) __asm__(__KILN_OPENCL "_Z5ldexp" tag "i");                \
    __device__ real scalbln##f(real, long) __asm__("__kiln_scalbln_" tag);                         \
    __device__ long lrint##f(real) __asm__("__kiln_lrint_" tag);                                   \
    __device__ long long llrint##f(real) __asm__("__kiln_llrint_" tag);                            \
    __device__ long lround##f(real) __asm__("__kiln_lround_" tag);                                 \
    __device__ long long llround##f(real) __asm__("__kiln_llround_" tag);                          \
    __device__ void sincospi##f(real, real *, real *) __asm__("__kiln_sincospi_" tag);             \
    __device__ real rcbrt##f(real) __asm__("__kiln_rcbrt_" tag);                                   \
    __device__ real erfinv##f(real) __asm__("__kiln_erfinv_" tag);                                 \
    __device__ real erfcinv##f(real) __asm__("__kiln_erfcinv_" tag);                               \
    __device__ real erfcx##f(real) __asm__("__kiln_erfcx_" tag);                                   \
    __device__ real normcdf##f(real) __asm__("__kiln_normcdf_" tag);                               \
    __device__ real normcdfinv##f(real) __asm__("__kiln_normcdfinv_" tag);                         \
    __device__ real j0##f(real) __asm__("__kiln_j0_" tag);                                         \
    __device__ real j1##f(real) __asm__("__kiln_j1_" tag);                                         \
    __device__ real y0##f(real) __asm__("__kiln_y0_" tag);                                         \
    __device__ real y1##f(real) __asm__("__kiln_y1_" tag);                                         \
    __device__ real cyl_bessel_i0##f(real) __asm__("__kiln_cyl_bessel_i0_" tag);                   \
    __device__ real cyl_bessel_i1##f(real) __asm__("__kiln_cyl_bessel_i1_" tag);                   \
    __device__ real jn##f(int, real) __asm__("__kiln_jn_" tag);                                    \
    __device__ real yn##f(int, real) __asm__("__kiln_yn_" tag);
__KILN_MATH(float, f, "f")
__KILN_MATH(float, , "f")
__KILN_MATH(double, , "d")
#undef __KILN_MATH

/* Without their `f`, these compute in double whatever the arguments. */
#define __KILN_LENGTHS(real, f, tag)                                                               \
    __device__ real rhypot##f(real, real) __asm__("__kiln_rhypot_" tag);                           \
    __device__ real norm3d##f(real, real, real) __asm__("__kiln_norm3d_" tag);                     \
    __device__ real rnorm3d##f(real, real, real) __asm__("__kiln_rnorm3d_" tag);                   \
    __device__ real norm4d##f(real, real, real, real) __asm__("__kiln_norm4d_" tag);               \
    __device__ real rnorm4d##f(real, real, real, real) __asm__("__kiln_rnorm4d_" tag);             \
    __device__ real norm##f(int, const real *) __asm__("__kiln_norm_" tag);                        \
    __device__ real rnorm##f(int, const real *) __asm__("__kiln_rnorm_" tag);
__KILN_LENGTHS(float, f, "f")
__KILN_LENGTHS(double, , "d")
#undef __KILN_LENGTHS

#define __KILN_SINCOS __KILN_UNLESS_FAST("__kiln_sincos_f", "__kiln_fast_sincos")
__device__ void sincosf(float, float *, float *) __asm__(__KILN_SINCOS);
__device__ void sincos(float, float *, float *) __asm__(__KILN_SINCOS);
__device__ void sincos(double, double *, double *) __asm__("__kiln_sincos_d");
#ifdef __KILN_EXACT_DIVISION
__device__ float fdividef(float, float);
#else
__device__ float fdividef(float,
                          float) __asm__(__KILN_UNLESS_FAST("_Z8fdividefff", __KILN_FAST "divide"));
#endif
#undef __KILN_SINCOS
#undef __KILN_UNLESS_FAST

template <class _Left, class _Right, class _Addend>
__KILN_DEVICE
    __kiln::only_if<__is_arithmetic(_Left) && __is_arithmetic(_Right) && __is_arithmetic(_Addend),
                    double>
    fma(_Left x, _Right y, _Addend z)
{
    return fma((double)x, (double)y, (double)z);
}

template <class _Integer>
__KILN_DEVICE __kiln::only_if<__is_integral(_Integer), double> ldexp(_Integer x, int exponent)
{
    return ldexp((double)x, exponent);
}

template <class _Left, class _Right>
__KILN_DEVICE __kiln::only_if<__is_arithmetic(_Left) && __is_arithmetic(_Right), double>
remquo(_Left x, _Right y, int *quotient)
{
    return remquo((double)x, (double)y, quotient);
}

template <class _Real, class _Exponent>
__KILN_DEVICE __kiln::only_if<__is_same(_Real, float) && __is_enum(_Exponent), float>
pow(_Real x, _Exponent y)
{
    return powf(x, (float)y);
}

__device__ double pow(double, int) __asm__("__kiln_pow_di");
__device__ float nanf(const char *) __asm__("__kiln_nan_f");
__device__ double nan(const char *) __asm__("__kiln_nan_d");

__KILN_IN_STD(fma)
__KILN_IN_STD(frexp)
__KILN_IN_STD(ilogb)
__KILN_IN_STD(ldexp)
__KILN_IN_STD(llrint)
__KILN_IN_STD(llround)
__KILN_IN_STD(lrint)
__KILN_IN_STD(lround)
__KILN_IN_STD(modf)
__KILN_IN_STD(nan)
__KILN_IN_STD(pow)
__KILN_IN_STD(remquo)
__KILN_IN_STD(scalbln)
__KILN_IN_STD(scalbn)
#undef __KILN_IN_STD

/* From here on, functions are static because OpenCL has others with the same symbols. */

#define __KILN_CLASSIFY(name)                                                                      \
    static __KILN_DEVICE bool name(float x)                                                        \
    {                                                                                              \
        return __builtin_##name(x);                                                                \
    }                                                                                              \
    static __KILN_DEVICE bool name(double x)                                                       \
    {                                                                                              \
        return __builtin_##name(x);                                                                \
    }                                                                                              \
    namespace std                                                                                  \
    {                                                                                              \
    using ::name;                                                                                  \
    }
__KILN_CLASSIFY(isfinite)
__KILN_CLASSIFY(isinf)
__KILN_CLASSIFY(isnan)
__KILN_CLASSIFY(signbit)
#undef __KILN_CLASSIFY

#define __KILN_OLD_CLASSIFY(name, builtin)                                                         \
    static __KILN_DEVICE int name##f(float x)                                                      \
    {                                                                                              \
        return __builtin_##builtin(x);                                                             \
    }                                                                                              \
    static __KILN_DEVICE int name(double x)                                                        \
    {                                                                                              \
        return __builtin_##builtin(x);                                                             \
    }
__KILN_OLD_CLASSIFY(__finite, isfinite)
__KILN_OLD_CLASSIFY(__isinf, isinf)
__KILN_OLD_CLASSIFY(__isnan, isnan)
__KILN_OLD_CLASSIFY(__signbit, signbit)
#undef __KILN_OLD_CLASSIFY

#define __KILN_ABS(name, type)                                                                     \
    static __KILN_DEVICE type name(type x)                                                         \
    {                                                                                              \
        return __builtin_elementwise_abs(x);                                                       \
    }
__KILN_ABS(abs, int)
__KILN_ABS(abs, long)
__KILN_ABS(abs, long long)
__KILN_ABS(abs, float)
__KILN_ABS(abs, double)
__KILN_ABS(labs, long)
__KILN_ABS(llabs, long long)
#undef __KILN_ABS

namespace std
{
using ::abs;
using ::labs;
using ::llabs;
} // namespace std

namespace __kiln
{

template <bool _Greater, class _Number> __KILN_ANYWHERE _Number extreme(_Number x, _Number y)
{
    return _Greater ? __builtin_elementwise_max(x, y) : __builtin_elementwise_min(x, y);
}

/* A GPU ignores a NaN, and puts -0 below +0. This test for two zeros costs nothing beside a literal
 * that is not one. */
#define __KILN_EXTREME(real, bits)                                                                 \
    template <bool _Greater> __KILN_ANYWHERE real extreme(real x, real y)                          \
    {                                                                                              \
        bits a = __builtin_bit_cast(bits, x), b = __builtin_bit_cast(bits, y);                     \
        bits usual = __builtin_bit_cast(bits, extreme<_Greater, real>(x, y));                      \
        bits zeros = -(bits)((a | b) << 1 == 0);                                                   \
        return __builtin_bit_cast(real, _Greater ? usual & ~(zeros & (a ^ b))                      \
                                                 : usual | (zeros & (a | b)));                     \
    }
__KILN_EXTREME(float, __UINT32_TYPE__)
__KILN_EXTREME(double, __UINT64_TYPE__)
#undef __KILN_EXTREME

} // namespace __kiln

/* These serve host code too. */
#define __KILN_MIN_MAX(prefix, result, left, right)                                                \
    __KILN_REPLACEABLE __KILN_ANYWHERE result prefix##min(left x, right y)                         \
    {                                                                                              \
        return __kiln::extreme<false>((result)x, (result)y);                                       \
    }                                                                                              \
    __KILN_REPLACEABLE __KILN_ANYWHERE result prefix##max(left x, right y)                         \
    {                                                                                              \
        return __kiln::extreme<true>((result)x, (result)y);                                        \
    }
#define __KILN_MIN_MAX_PAIR(weak, strong)                                                          \
    __KILN_MIN_MAX(, weak, weak, weak)                                                             \
    __KILN_MIN_MAX(, strong, strong, strong)                                                       \
    __KILN_MIN_MAX(, strong, weak, strong)                                                         \
    __KILN_MIN_MAX(, strong, strong, weak)
__KILN_MIN_MAX_PAIR(int, unsigned)
__KILN_MIN_MAX_PAIR(long, unsigned long)
__KILN_MIN_MAX_PAIR(long long, unsigned long long)
__KILN_MIN_MAX_PAIR(float, double)
__KILN_MIN_MAX(u, unsigned, unsigned, unsigned)
__KILN_MIN_MAX(ll, long long, long long, long long)
__KILN_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
#undef __KILN_MIN_MAX_PAIR
#undef __KILN_MIN_MAX
