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
template <rounding _Mode, class _Real> __KILN_ANYWHERE _Real correct(_Real nearest, int error)
{
    using word = either<sizeof(_Real) == 2, short, either<sizeof(_Real) == 4, int, long long>>;
    word bits = bits_as<word>(nearest);
    bool up = error > 0 && (_Mode == rounding::ru || (_Mode == rounding::rz && bits < 0));
    bool down = error < 0 && (_Mode == rounding::rd || (_Mode == rounding::rz && bits >= 0));
    return bits_as<_Real>((word)(bits + (bits < 0 ? down - up : up - down)));
}

template <class _Number> __KILN_ANYWHERE int compare(_Number x, _Number y)
{
    return (x > y) - (x < y);
}

/* A denormal becomes the zero of its sign. */
__KILN_ANYWHERE float flush(float x)
{
    return __builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : x;
}

/* One more than the type's largest value. */
template <class _Integer, class _Real> __KILN_ANYWHERE constexpr _Real limit_of()
{
    return (_Real)(1ull << (8 * sizeof(_Integer) - 2)) * ((_Integer)-1 < 0 ? 2 : 4);
}

/* The sign of x - nearest, where `nearest` is x as a float or a double. */
template <class _Integer, class _Real>
__KILN_ANYWHERE int conversion_error(_Integer x, _Real nearest)
{
    return nearest >= limit_of<_Integer, _Real>() ? -1 : compare(x, (_Integer)nearest);
}

template <rounding _Mode, class _Real, class _Integer>
__KILN_ANYWHERE _Real from_integer(_Integer x)
{
    return correct<_Mode>((_Real)x, conversion_error(x, (_Real)x));
}

template <rounding _Mode> __KILN_ANYWHERE float from_double(double x)
{
    return correct<_Mode>((float)x, compare(x, (double)(float)x));
}

template <rounding _Mode> __KILN_ANYWHERE float to_whole(float x)
{
    return _Mode == rounding::rn   ? __builtin_rintf(x)
           : _Mode == rounding::ru ? __builtin_ceilf(x)
           : _Mode == rounding::rd ? __builtin_floorf(x)
                                   : x;
}

template <rounding _Mode> __KILN_ANYWHERE double to_whole(double x)
{
    return _Mode == rounding::rn   ? __builtin_rint(x)
           : _Mode == rounding::ru ? __builtin_ceil(x)
           : _Mode == rounding::rd ? __builtin_floor(x)
                                   : x;
}

/* Saturates. A NaN gives what it gives on a GPU: zero, or only the top bit if either type has 64.
 */
template <rounding _Mode, class _Integer, class _Real> __KILN_ANYWHERE _Integer to_integer(_Real x)
{
    constexpr _Integer top_bit = (_Integer)(1ull << (8 * sizeof(_Integer) - 1));
    constexpr _Integer lowest = top_bit < 0 ? top_bit : 0;
    _Real whole = to_whole<_Mode>(x);
    if (x != x)
        return sizeof(_Integer) == 8 || sizeof(_Real) == 8 ? top_bit : 0;
    return whole >= limit_of<_Integer, _Real>() ? (_Integer)~lowest
           : whole <= (_Real)lowest             ? lowest
                                                : (_Integer)whole;
}

} // namespace __kiln
