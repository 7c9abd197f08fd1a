/* The 8-bit floating-point formats E4M3 and E5M2, for storage. Also for plain C++. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace __kiln
{

/* Only a double's NaN keeps its sign and its first bits. */
__KILN_ANYWHERE double fp8_source(double x)
{
    return x;
}

template <class _Number> __KILN_ANYWHERE double fp8_source(_Number x)
{
    return x != x ? bits_as<double>(~0ull >> 1) : x;
}

} // namespace __kiln

/* E4M3 has no infinity: past its largest number comes its only NaN. */
__KILN_ANYWHERE __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                          __nv_fp8_interpretation_t format)
{
    const int fraction_bits = format == __NV_E4M3 ? 3 : 2,
              least_exponent = format == __NV_E4M3 ? -6 : -14;
    const int largest = format == __NV_E4M3 ? 0x7e : 0x7b;
    const int sign = __builtin_signbit(x) ? 0x80 : 0;
    if (x != x)
        return sign | 0x7e | (format == __NV_E4M3 || __kiln::bits_as<long long>(x) >> 50 & 1);
    double size = __builtin_fmin(__builtin_fabs(x), 1 << 20);
    int exponent = (int)(__kiln::bits_as<long long>(size) >> 52) - 1023;
    exponent = exponent < least_exponent ? least_exponent : exponent;
    double last_place = __kiln::bits_as<double>((long long)(1023 + exponent - fraction_bits) << 52);
    int bits =
        ((exponent - least_exponent) << fraction_bits) + (int)__builtin_rint(size / last_place);
    bits = bits > largest ? largest + (saturation == __NV_NOSAT) : bits;
    return sign | bits;
}

__KILN_ANYWHERE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                         __nv_fp8_interpretation_t format)
{
    return __nv_cvt_double_to_fp8(__kiln::fp8_source(x), saturation, format);
}

__KILN_ANYWHERE __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw x,
                                                           __nv_saturation_t saturation,
                                                           __nv_fp8_interpretation_t format)
{
    return __nv_cvt_float_to_fp8(__half2float(x), saturation, format);
}

__KILN_ANYWHERE __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw x,
                                                               __nv_saturation_t saturation,
                                                               __nv_fp8_interpretation_t format)
{
    return __nv_cvt_float_to_fp8(__bfloat162float(x), saturation, format);
}

/* E5M2 is the upper byte of a half. E4M3 is one too, but for its exponent's width and bias. */
__KILN_ANYWHERE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                   __nv_fp8_interpretation_t format)
{
    if ((x & 0x7f) > (format == __NV_E5M2 ? 0x7c : 0x7e))
        return CUDART_NAN_FP16;
    if (format == __NV_E5M2)
        return { (unsigned short)(x << 8) };
    return __float2half(256 * __kiln::binary16::widen((x & 0x80) << 8 | (x & 0x7f) << 7));
}

#define __KILN_FP8_TO_INTEGER(integer)                                                             \
    __KILN_ANYWHERE explicit operator integer() const                                              \
    {                                                                                              \
        return __kiln::cast_to_integer<integer>(operator float());                                 \
    }
#define __KILN_FP8(type, format)                                                                   \
    struct type {                                                                                  \
        __nv_fp8_storage_t __x;                                                                    \
        type() = default;                                                                          \
        template <class _Number, class = __kiln::only_if<__kiln::is_number<_Number>::value, void>> \
        __KILN_ANYWHERE explicit type(_Number x)                                                   \
            : __x(__nv_cvt_double_to_fp8(__kiln::fp8_source(x), __NV_SATFINITE, format))           \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit type(__half x) : type(__half2float(x))                            \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit type(__nv_bfloat16 x) : type(__bfloat162float(x))                 \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit operator float() const                                            \
        {                                                                                          \
            return __half2float(operator __half());                                                \
        }                                                                                          \
        __KILN_ANYWHERE explicit operator double() const                                           \
        {                                                                                          \
            return operator float();                                                               \
        }                                                                                          \
        __KILN_FOR_EACH_INTEGER(__KILN_FP8_TO_INTEGER)                                             \
        __KILN_ANYWHERE explicit operator __half() const                                           \
        {                                                                                          \
            return __nv_cvt_fp8_to_halfraw(__x, format);                                           \
        }                                                                                          \
        __KILN_ANYWHERE explicit operator __nv_bfloat16() const                                    \
        {                                                                                          \
            return __float2bfloat16(__half2float(operator __half()));                              \
        }                                                                                          \
    };
__KILN_FP8(__nv_fp8_e4m3, __NV_E4M3)
__KILN_FP8(__nv_fp8_e5m2, __NV_E5M2)
#undef __KILN_FP8
#undef __KILN_FP8_TO_INTEGER

/* In a pair or a quad, the first element has the lowest byte. */
#define __KILN_FP8_PAIR(suffix, source, low, high)                                                 \
    __KILN_ANYWHERE __nv_fp8x2_storage_t __nv_cvt_##suffix##_to_fp8x2(                             \
        source a, __nv_saturation_t saturation, __nv_fp8_interpretation_t format)                  \
    {                                                                                              \
        return __nv_cvt_double_to_fp8(__kiln::fp8_source(low), saturation, format) |               \
               __nv_cvt_double_to_fp8(__kiln::fp8_source(high), saturation, format) << 8;          \
    }
__KILN_FP8_PAIR(double2, double2, a.x, a.y)
__KILN_FP8_PAIR(float2, float2, a.x, a.y)
__KILN_FP8_PAIR(halfraw2, __half2_raw, __low2float(__half2(a)), __high2float(__half2(a)))
__KILN_FP8_PAIR(bfloat16raw2, __nv_bfloat162_raw, __low2float(__nv_bfloat162(a)),
                __high2float(__nv_bfloat162(a)))
#undef __KILN_FP8_PAIR

__KILN_ANYWHERE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                       __nv_fp8_interpretation_t format)
{
    return { __nv_cvt_fp8_to_halfraw(x & 0xff, format).x,
             __nv_cvt_fp8_to_halfraw(x >> 8, format).x };
}

#define __KILN_FP8_VECTORS(pair, quad, format)                                                     \
    struct pair {                                                                                  \
        __nv_fp8x2_storage_t __x;                                                                  \
        pair() = default;                                                                          \
        __KILN_ANYWHERE explicit pair(double2 a)                                                   \
            : __x(__nv_cvt_double2_to_fp8x2(a, __NV_SATFINITE, format))                            \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit pair(float2 a)                                                    \
            : __x(__nv_cvt_float2_to_fp8x2(a, __NV_SATFINITE, format))                             \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit pair(__half2 a) : pair(__half22float2(a))                         \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit pair(__nv_bfloat162 a) : pair(__bfloat1622float2(a))              \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit operator __half2() const                                          \
        {                                                                                          \
            return __nv_cvt_fp8x2_to_halfraw2(__x, format);                                        \
        }                                                                                          \
        __KILN_ANYWHERE explicit operator float2() const                                           \
        {                                                                                          \
            return __half22float2(operator __half2());                                             \
        }                                                                                          \
    };                                                                                             \
    struct quad {                                                                                  \
        __nv_fp8x4_storage_t __x;                                                                  \
        quad() = default;                                                                          \
        template <class _Two>                                                                      \
        __KILN_ANYWHERE explicit quad(_Two low, _Two high)                                         \
            : __x(pair(low).__x | (unsigned)pair(high).__x << 16)                                  \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit quad(double4 a) : quad(double2{ a.x, a.y }, double2{ a.z, a.w })  \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit quad(float4 a) : quad(float2{ a.x, a.y }, float2{ a.z, a.w })     \
        {                                                                                          \
        }                                                                                          \
        __KILN_ANYWHERE explicit operator float4() const                                           \
        {                                                                                          \
            float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, format));         \
            float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x >> 16, format));           \
            return { low.x, low.y, high.x, high.y };                                               \
        }                                                                                          \
    };
__KILN_FP8_VECTORS(__nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__KILN_FP8_VECTORS(__nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#undef __KILN_FP8_VECTORS

#endif
