#include "tests/builtins/math_reference.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>

/* The special values follow section 7.5.1 of the OpenCL C specification. */

static long double sinpi_of(long double x)
{
    long double angle = remainderl(x, 2);
    if (fabsl(angle) > 0.5L)
        angle = copysignl(1, angle) - angle;
    return angle == 0 ? copysignl(0, x) : sinl(M_PIl * angle);
}

static long double cospi_of(long double x)
{
    return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2))));
}

static long double powr_of(long double x, long double y)
{
    bool undefined =
        x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return undefined ? NAN : powl(fabsl(x), y);
}

static long double rootn_of(long double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

/* The C library promises only three bits of the quotient. */
static long double quotient_of(long double x, long double y)
{
    long double low = fmodl(x, 128 * y), quotient = (low - remainderl(low, y)) / y;
    return isnan(quotient) ? 0 : (int)rintl(quotient) % 128;
}

static long double fraction_of(long double x)
{
    return x == 0 || isinf(x) ? copysignl(0, x) : x - floorl(x);
}

static int exponent_of(long double x)
{
    return isfinite(x) && x != 0 ? ilogbl(x) + 1 : 0;
}

static int gamma_sign_of(long double x)
{
    return x <= 0 && x == floorl(x) ? 0 : x < 0 && fmodl(floorl(x), 2) != 0 ? -1 : 1;
}

static long double larger_size(long double x, long double y)
{
    return fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y);
}

/* A name, the call, the reference, the bounds for float and double, and the reach of x and y. */
/* clang-format off */
#define EACH_FUNCTION(F)                                                                           \
    F(acos, "acos(x)", acosl(x), 1.5, 1.5, 1, 0)                                                   \
    F(acosh, "acosh(x)", acoshl(x), 2.5, 2.5, 3, 0)                                                \
    F(acospi, "acospi(x)", acosl(x) / M_PIl, 2.5, 2.5, 1, 0)                                       \
    F(asin, "asin(x)", asinl(x), 2.5, 2.5, 1, 0)                                                   \
    F(asinh, "asinh(x)", asinhl(x), 2, 2, 3, 0)                                                    \
    F(asinpi, "asinpi(x)", asinl(x) / M_PIl, 3.5, 3.5, 1, 0)                                       \
    F(atan, "atan(x)", atanl(x), 3, 3, 3, 0)                                                       \
    F(atan2, "atan2(x, y)", atan2l(x, y), 3, 3, 3, 3)                                              \
    F(atan2pi, "atan2pi(x, y)", atan2l(x, y) / M_PIl, 3.5, 3.5, 3, 3)                              \
    F(atanh, "atanh(x)", atanhl(x), 2.5, 2.5, 1, 0)                                                \
    F(atanpi, "atanpi(x)", atanl(x) / M_PIl, 3.5, 3.5, 3, 0)                                       \
    F(cbrt, "cbrt(x)", cbrtl(x), 1, 1, 10, 0)                                                      \
    F(cos, "cos(x)", cosl(x), 2, 2, 100, 0)                                                        \
    F(cosh, "cosh(x)", coshl(x), 3, 2, 90, 0)                                                      \
    F(cospi, "cospi(x)", cospi_of(x), 2.5, 2.5, 4, 0)                                              \
    F(erf, "erf(x)", erfl(x), 2, 2, 6, 0)                                                          \
    F(erfc, "erfc(x)", erfcl(x), 8, 8, 28, 0)                                                      \
    F(exp, "exp(x)", expl(x), 2.5, 1.5, 750, 0)                                                    \
    F(exp10, "exp10(x)", exp10l(x), 1, 1, 330, 0)                                                  \
    F(exp2, "exp2(x)", exp2l(x), 2.5, 1.5, 1080, 0)                                                \
    F(expm1, "expm1(x)", expm1l(x), 2, 2, 90, 0)                                                   \
    F(fdim, "fdim(x, y)", fdiml(x, y), 0.501, 0.501, 3, 3)                                         \
    F(fmod, "fmod(x, y)", fmodl(x, y), 0, 0, 1e7, 3)                                               \
    F(fract, "fract(x, &other)", fraction_of(x), 1, 1, 3, 0)                                       \
    F(fract_floor, "fract(x, &other), other", floorl(x), 0, 0, 3, 0)                               \
    F(frexp, "frexp(x, &k)", ldexpl(x, -exponent_of(x)), 0, 0, 3, 0)                               \
    F(frexp_exponent, "frexp(x, &k), k", exponent_of(x), 0, 0, 3, 0)                               \
    F(hypot, "hypot(x, y)", hypotl(x, y), 1.5, 1.5, 3, 3)                                          \
    F(ilogb, "ilogb(x)", isnan(x) ? INT_MAX : x == 0 ? INT_MIN : ilogbl(x), 0, 0, 3, 0)            \
    F(ldexp, "ldexp(x, n)", ldexpl(x, n), 0.5, 0.5, 3, 2200)                                       \
    F(lgamma, "lgamma(fabs(x))", lgammal(fabsl(x)), 1, 10, 30, 0)                                  \
    F(lgamma_sign, "lgamma_r(x, &k), k", gamma_sign_of(x), 0, 0, 30, 0)                            \
    F(log, "log(x)", logl(x), 1.5, 1.5, 3, 0)                                                      \
    F(log10, "log10(x)", log10l(x), 2.5, 2.5, 3, 0)                                                \
    F(log1p, "log1p(x)", log1pl(x), 1.5, 1.5, 3, 0)                                                \
    F(log2, "log2(x)", log2l(x), 2.5, 2.5, 3, 0)                                                   \
    F(logb, "logb(x)", logbl(x), 0, 0, 3, 0)                                                       \
    F(maxmag, "maxmag(x, y) + 0", larger_size(x, y) + 0, 0, 0, 3, 3)                               \
    F(modf, "modf(x, &other)", modfl(x, &(long double){ 0 }), 0, 0, 3, 0)                          \
    F(pow, "pow(x, y)", powl(x, y), 1, 1, 2, 2000)                                                 \
    F(pown, "pown(x, n)", powl(x, n), 1, 1, 2, 2000)                                               \
    F(powr, "powr(x, y)", powr_of(x, y), 1, 1, 100, 100)                                           \
    F(remainder, "remainder(x, y)", remainderl(x, y), 0, 0, 1e3, 3)                                \
    F(remquo, "remquo(x, y, &k), k", quotient_of(x, y), 0, 0, 1e3, 3)                              \
    F(rint, "rint(x)", rintl(x), 0, 0, 10, 0)                                                      \
    F(rootn, "rootn(x, n)", rootn_of(x, n), 1, 1, 100, 10)                                         \
    F(round, "round(x)", roundl(x), 0, 0, 10, 0)                                                   \
    F(rsqrt, "rsqrt(x)", 1 / sqrtl(x), 1.5, 1.5, 10, 0)                                            \
    F(sin, "sin(x)", sinl(x), 2, 2, 1e6, 0)                                                        \
    F(sincos, "sincos(x, &other), other", cosl(x), 2, 2, 1e13, 0)                                  \
    F(sinh, "sinh(x)", sinhl(x), 3, 2.5, 720, 0)                                                   \
    F(sinpi, "sinpi(x)", sinpi_of(x), 2.5, 2.5, 4, 0)                                              \
    F(sqrt, "sqrt(x)", sqrtl(x), 0.501, 0.501, 10, 0)                                              \
    F(tan, "tan(x)", tanl(x), 4, 4, 100, 0)                                                        \
    F(tanh, "tanh(x)", tanhl(x), 3, 3, 10, 0)                                                      \
    F(tanpi, "tanpi(x)", sinpi_of(x) / cospi_of(x), 4.5, 4.5, 4, 0)                                \
    F(tgamma, "tgamma(x)", tgammal(x), 1, 10, 190, 0)
/* clang-format on */

#define DEFINE(name, call, reference, ...)                                                         \
    static long double name##_reference(long double x, long double y, int n)                       \
    {                                                                                              \
        (void)y, (void)n;                                                                          \
        return reference;                                                                          \
    }
EACH_FUNCTION(DEFINE)

#define LIST(name, call, reference, float_ulps, double_ulps, x_reach, y_reach)                     \
    { call, name##_reference, { float_ulps, double_ulps }, { x_reach, y_reach } },
const struct math_function math_functions[] = { EACH_FUNCTION(LIST) };
const size_t math_function_count = sizeof math_functions / sizeof *math_functions;
