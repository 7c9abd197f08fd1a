/* Arithmetic and conversions in the four rounding modes, and casts of bits. Each operation finds
 * the exact sign of its error, so the CPU's own mode never changes. */
#include <kiln/detail/directed.h>

using namespace __kiln;

template <class Real> static __device__ Real fused(Real a, Real b, Real c)
{
    return __builtin_elementwise_fma(a, b, c);
}

/* The sign of a * b + c. A result too small to hold still has its sign, and an exact cancellation
 * is +0 both ways round. */
template <class Real> static __device__ int sign_of(Real a, Real b, Real c)
{
    if (a == 0 || b == 0)
        return compare(c, Real(0));
    return signbit(fused(-a, b, -c)) - signbit(fused(a, b, c));
}

/* The sign of a * b + c - nearest, for finite values. */
template <class Real> static __device__ int fused_error(Real a, Real b, Real c, Real nearest)
{
    constexpr Real tiny = sizeof(Real) == 4 ? 0x1p-70 : 0x1p-900,
                   lift = sizeof(Real) == 4 ? 0x1p50 : 0x1p110;
    Real large = abs(a) > abs(b) ? a : b, small = abs(a) > abs(b) ? b : a;
    if (isinf(c - nearest)) {
        large /= 2;
        c /= 2;
        nearest /= 2;
    }

    /* high + low is c - nearest exactly. */
    Real high = c - nearest;
    Real low = abs(c) > abs(nearest) ? -nearest - (high - c) : c - (high + nearest);
    if (low == 0)
        return sign_of(large, small, high);

    /* Where the sum below is near -low it cancels and is exact, if it does not underflow. */
    Real scale = abs(high) < tiny ? lift : 1;
    return compare(fused(large, small * scale, high * scale), -low * scale);
}

template <rounding Mode, class Real> static __device__ Real rounded_fma(Real a, Real b, Real c)
{
    /* By symmetry, which also makes an exact cancellation -0. */
    if (Mode == rounding::rd)
        return -rounded_fma<rounding::ru>(-a, b, -c);
    Real nearest = fused(a, b, c);
    if (Mode == rounding::rn || !isfinite(a) || !isfinite(b) || !isfinite(c))
        return nearest;
    return correct<Mode>(nearest, isinf(nearest) ? compare(Real(0), nearest)
                                                 : fused_error(a, b, c, nearest));
}

template <rounding Mode, class Real> static __device__ Real rounded_add(Real a, Real b)
{
    return Mode == rounding::rn ? a + b : rounded_fma<Mode>(a, Real(1), b);
}

template <rounding Mode, class Real> static __device__ Real rounded_mul(Real a, Real b)
{
    return correct<Mode>(a * b, isfinite(a) && isfinite(b) ? sign_of(a, b, -(a * b)) : 0);
}

template <rounding Mode, class Real> static __device__ Real rounded_div(Real a, Real b)
{
    bool ordinary = isfinite(a) && isfinite(b) && b != 0;
    return correct<Mode>(a / b, ordinary ? sign_of(-(a / b), b, a) * compare(b, Real(0)) : 0);
}

template <rounding Mode, class Real> static __device__ Real rounded_sqrt(Real a)
{
    Real root = __builtin_elementwise_sqrt(a);
    return correct<Mode>(root, isfinite(root) ? sign_of(-root, root, a) : 0);
}

#define ARITHMETIC(mode, real, letter, fma_name)                                                   \
    __device__ real __##letter##add_##mode(real a, real b)                                         \
    {                                                                                              \
        return rounded_add<rounding::mode>(a, b);                                                  \
    }                                                                                              \
    __device__ real __##letter##sub_##mode(real a, real b)                                         \
    {                                                                                              \
        return rounded_add<rounding::mode>(a, -b);                                                 \
    }                                                                                              \
    __device__ real __##letter##mul_##mode(real a, real b)                                         \
    {                                                                                              \
        return rounded_mul<rounding::mode>(a, b);                                                  \
    }                                                                                              \
    __device__ real __##letter##div_##mode(real a, real b)                                         \
    {                                                                                              \
        return rounded_div<rounding::mode>(a, b);                                                  \
    }                                                                                              \
    __device__ real __##letter##rcp_##mode(real a)                                                 \
    {                                                                                              \
        return rounded_div<rounding::mode>(real(1), a);                                            \
    }                                                                                              \
    __device__ real __##letter##sqrt_##mode(real a)                                                \
    {                                                                                              \
        return rounded_sqrt<rounding::mode>(a);                                                    \
    }                                                                                              \
    __device__ real fma_name##_##mode(real a, real b, real c)                                      \
    {                                                                                              \
        return rounded_fma<rounding::mode>(a, b, c);                                               \
    }
__KILN_FOR_EACH_ROUNDING(ARITHMETIC, float, f, __fmaf)
__KILN_FOR_EACH_ROUNDING(ARITHMETIC, double, d, __fma)

#define TO_INTEGER(mode, real, name, integer)                                                      \
    __device__ integer __##real##2##name##_##mode(real x)                                          \
    {                                                                                              \
        return to_integer<rounding::mode, integer>(x);                                             \
    }
#define FROM_INTEGER(mode, real, name, integer)                                                    \
    __device__ real __##name##2##real##_##mode(integer x)                                          \
    {                                                                                              \
        return from_integer<rounding::mode, real>(x);                                              \
    }
#define CONVERSIONS(mode, real)                                                                    \
    TO_INTEGER(mode, real, int, int)                                                               \
    TO_INTEGER(mode, real, uint, unsigned) TO_INTEGER(mode, real, ll, long long)                   \
        TO_INTEGER(mode, real, ull, unsigned long long) FROM_INTEGER(mode, real, ll, long long)    \
            FROM_INTEGER(mode, real, ull, unsigned long long)
#define FROM_DOUBLE(mode, real)                                                                    \
    __device__ real __double2##real##_##mode(double x)                                             \
    {                                                                                              \
        return from_double<rounding::mode>(x);                                                     \
    }
__KILN_FOR_EACH_ROUNDING(CONVERSIONS, float)
__KILN_FOR_EACH_ROUNDING(CONVERSIONS, double)
__KILN_FOR_EACH_ROUNDING(FROM_INTEGER, float, int, int)
__KILN_FOR_EACH_ROUNDING(FROM_INTEGER, float, uint, unsigned)
__KILN_FOR_EACH_ROUNDING(FROM_DOUBLE, float)
FROM_INTEGER(rn, double, int, int)
FROM_INTEGER(rn, double, uint, unsigned)

#define CASTS(real, name, integer)                                                                 \
    __device__ integer __##real##_as_##name(real x)                                                \
    {                                                                                              \
        return bits_as<integer>(x);                                                                \
    }                                                                                              \
    __device__ real __##name##_as_##real(integer x)                                                \
    {                                                                                              \
        return bits_as<real>(x);                                                                   \
    }
CASTS(float, int, int)
CASTS(float, uint, unsigned)
CASTS(double, longlong, long long)

__device__ int __double2hiint(double x)
{
    return __double_as_longlong(x) >> 32;
}

__device__ int __double2loint(double x)
{
    return (int)__double_as_longlong(x);
}

__device__ double __hiloint2double(int high, int low)
{
    return bits_as<double>((unsigned long long)high << 32 | (unsigned)low);
}
