/* The two 16-bit floating-point formats. Both compute in float, which has more than twice their
 * digits, so that rounding twice gives the same sum, product, quotient or root as rounding once. */
#pragma once

#include "../../vector_types.h"
#include "directed.h"
#ifdef __CUDA__
#include "lanes.h"
#endif

namespace __kiln
{

struct binary16 {
#ifdef __CUDA_ARCH__
    static __KILN_DEVICE float widen(unsigned short bits)
    {
        return __builtin_bit_cast(_Float16, bits);
    }

    static __KILN_DEVICE unsigned short nearest(float x)
    {
        return x != x ? 0x7fff : __builtin_bit_cast(unsigned short, (_Float16)x);
    }
#else
    /* The host's compiler may have no such type. */
    static __KILN_ANYWHERE float widen(unsigned short bits)
    {
        int exponent = bits >> 10 & 31, fraction = bits & 1023;
        float size = exponent == 31  ? (fraction ? __builtin_nanf("") : __builtin_inff())
                     : exponent == 0 ? __builtin_ldexpf(fraction, -24)
                                     : __builtin_ldexpf(1024 + fraction, exponent - 25);
        return bits >> 15 ? -size : size;
    }

    static __KILN_ANYWHERE unsigned short nearest(float x)
    {
        unsigned bits = bits_as<unsigned>(x), sign = bits >> 16 & 0x8000;
        float size = __builtin_fabsf(x);
        if (!(size < 65520))
            return x != x ? 0x7fff : sign | 0x7c00;
        int exponent = (int)(bits >> 23 & 255) - 127;
        exponent = exponent < -14 ? -14 : exponent;
        /* The leading digit, and any carry out of the fraction, add to the exponent's field. */
        int digits = (int)__builtin_rintf(__builtin_ldexpf(size, 10 - exponent));
        return sign | (((exponent + 14) << 10) + digits);
    }
#endif
};

struct bfloat16 {
    static __KILN_ANYWHERE float widen(unsigned short bits)
    {
        return bits_as<float>((unsigned)bits << 16);
    }

    static __KILN_ANYWHERE unsigned short nearest(float x)
    {
        unsigned bits = bits_as<unsigned>(x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

/* An inexact result becomes the neighbour whose last bit is set, which is never a tie or a value
 * of a narrower format. `error` is the sign of exact - nearest. */
__KILN_ANYWHERE float round_to_odd(float nearest, int error)
{
    return bits_as<float>(bits_as<unsigned>(correct<rounding::rz>(nearest, error)) | (error != 0));
}

__KILN_ANYWHERE float to_odd_float(float x)
{
    return x;
}

__KILN_ANYWHERE float to_odd_float(double x)
{
    return round_to_odd((float)x, compare(x, (double)(float)x));
}

template <class _Integer> __KILN_ANYWHERE float to_odd_float(_Integer x)
{
    float nearest = (float)x;
    return sizeof x < 4 ? nearest : round_to_odd(nearest, conversion_error(+x, nearest));
}

/* a * b + c for values of a narrow format, whose product is exact as a double. */
__KILN_ANYWHERE float fused_to_odd(double a, double b, double c)
{
    double product = a * b, sum = product + c;
    double lost =
        __builtin_fabs(product) > __builtin_fabs(c) ? c - (sum - product) : product - (sum - c);
    float nearest = (float)sum;
    return round_to_odd(nearest, compare(sum - nearest + lost, 0.0));
}

template <class _Format, rounding _Mode, class _Number>
__KILN_ANYWHERE unsigned short narrow(_Number x)
{
    float odd = to_odd_float(x);
    unsigned short bits = _Format::nearest(odd);
    return _Mode == rounding::rn ? bits : correct<_Mode>(bits, compare(odd, _Format::widen(bits)));
}

/* What a cast to an integer type gives: it saturates, where one from float need not. */
template <class _Integer> __KILN_ANYWHERE _Integer cast_to_integer(float x)
{
    return to_integer<rounding::rz, _Integer>(x);
}

template <> __KILN_ANYWHERE bool cast_to_integer<bool>(float x)
{
    return x != 0;
}

__KILN_ANYWHERE float saturate(float x)
{
    return x > 0 ? (x < 1 ? x : 1) : 0;
}

/* Less than, with -0 before +0. */
__KILN_ANYWHERE bool is_before(float a, float b)
{
    return a < b || (a == b && bits_as<int>(a) < 0);
}

#ifdef __CUDA__
/* By OpenCL's symbols, since --use_fast_math leaves these types' functions as they are. */
#define __KILN_FOR_EACH_NARROW_FUNCTION(each)                                                      \
    each(ceil, 4) each(cos, 3) each(exp, 3) each(exp10, 5) each(exp2, 4) each(floor, 5)            \
        each(log, 3) each(log10, 5) each(log2, 4) each(rint, 4) each(rsqrt, 5) each(sin, 3)        \
            each(sqrt, 4) each(tanh, 4) each(trunc, 5)
#define __KILN_EXACT(name, length)                                                                 \
    __device__ float exact_##name(float) __asm__(__KILN_OPENCL "_Z" #length #name "f");
__KILN_FOR_EACH_NARROW_FUNCTION(__KILN_EXACT)
#undef __KILN_EXACT
#endif

} // namespace __kiln

#define __KILN_FOR_EACH_INTEGER(each)                                                              \
    each(bool) each(char) each(signed char) each(unsigned char) each(short) each(unsigned short)   \
        each(int) each(unsigned) each(long) each(unsigned long) each(long long)                    \
            each(unsigned long long)
