/* Conversions in CUDA's four rounding modes, for the host and the device. They work in the CPU's
 * default mode, and correct its result by one step where that lies on the wrong side. */
#pragma once

#include "../../host_defines.h"
#include "traits.h"

namespace __kiln
{

enum class rounding { rn, rz, ru, rd };

#define __KILN_FOR_EACH_ROUNDING(each, ...)                                                        \
    each(rn, __VA_ARGS__) each(rz, __VA_ARGS__) each(ru, __VA_ARGS__) each(rd, __VA_ARGS__)

/* `nearest` has the sign of the exact value, and `error` is the sign of exact - nearest. */
template <rounding Mode, class Real> __KILN_ANYWHERE Real correct(Real nearest, int error)
{
    using word = either<sizeof(Real) == 2, short, either<sizeof(Real) == 4, int, long long>>;
    word bits = bits_as<word>(nearest);
    bool up = error > 0 && (Mode == rounding::ru || (Mode == rounding::rz && bits < 0));
    bool down = error < 0 && (Mode == rounding::rd || (Mode == rounding::rz && bits >= 0));
    return bits_as<Real>((word)(bits + (bits < 0 ? down - up : up - down)));
}

template <class Number> __KILN_ANYWHERE int compare(Number x, Number y)
{
    return (x > y) - (x < y);
}

/* A denormal becomes the zero of its sign. */
__KILN_ANYWHERE float flush(float x)
{
    return __builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : x;
}

/* One more than the type's largest value. */
template <class Integer, class Real> __KILN_ANYWHERE constexpr Real limit_of()
{
    return (Real)(1ull << (8 * sizeof(Integer) - 2)) * ((Integer)-1 < 0 ? 2 : 4);
}

/* The sign of x - nearest, where `nearest` is x as a float or a double. */
template <class Integer, class Real> __KILN_ANYWHERE int conversion_error(Integer x, Real nearest)
{
    return nearest >= limit_of<Integer, Real>() ? -1 : compare(x, (Integer)nearest);
}

template <rounding Mode, class Real, class Integer> __KILN_ANYWHERE Real from_integer(Integer x)
{
    return correct<Mode>((Real)x, conversion_error(x, (Real)x));
}

template <rounding Mode> __KILN_ANYWHERE float from_double(double x)
{
    return correct<Mode>((float)x, compare(x, (double)(float)x));
}

template <rounding Mode> __KILN_ANYWHERE float to_whole(float x)
{
    return Mode == rounding::rn   ? __builtin_rintf(x)
           : Mode == rounding::ru ? __builtin_ceilf(x)
           : Mode == rounding::rd ? __builtin_floorf(x)
                                  : x;
}

template <rounding Mode> __KILN_ANYWHERE double to_whole(double x)
{
    return Mode == rounding::rn   ? __builtin_rint(x)
           : Mode == rounding::ru ? __builtin_ceil(x)
           : Mode == rounding::rd ? __builtin_floor(x)
                                  : x;
}

/* Saturates. A NaN gives what it gives on a GPU: zero, or only the top bit if either type has 64.
 */
template <rounding Mode, class Integer, class Real> __KILN_ANYWHERE Integer to_integer(Real x)
{
    constexpr Integer top_bit = (Integer)(1ull << (8 * sizeof(Integer) - 1));
    constexpr Integer lowest = top_bit < 0 ? top_bit : 0;
    Real whole = to_whole<Mode>(x);
    if (x != x)
        return sizeof(Integer) == 8 || sizeof(Real) == 8 ? top_bit : 0;
    return whole >= limit_of<Integer, Real>() ? (Integer)~lowest
           : whole <= (Real)lowest            ? lowest
                                              : (Integer)whole;
}

} // namespace __kiln
