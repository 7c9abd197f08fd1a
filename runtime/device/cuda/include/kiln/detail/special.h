/* The error function's relatives that C lacks, for the host and the device. The inverses refine a
 * rough guess against erf() and erfc(), so they are as accurate as those. */
#pragma once

/* NVRTC has no M_PI and the like. */
#define __KILN_PI 3.14159265358979323846
#define __KILN_2_PI 0.63661977236758134308
#define __KILN_2_SQRTPI 1.12837916709551257390
#define __KILN_LN2 0.69314718055994530942
#define __KILN_SQRT2 1.41421356237309504880
#define __KILN_SQRT1_2 0.70710678118654752440

#ifdef __cplusplus
namespace __kiln
{
#endif

static __KILN_ANYWHERE double erfcx(double x)
{
    if (x < -27)
        return __builtin_inf();
    if (x < 25) {
        double square = x * x;
        return exp(square) * (1 + __builtin_fma(x, x, -square)) * erfc(x);
    }
    double series = 1;
    for (int odd = 15; odd > 0; odd -= 2)
        series = 1 - odd * series / (2 * x * x);
    return series * (__KILN_2_SQRTPI / 2) / x;
}

static __KILN_ANYWHERE double horner(double x, const double *terms, int count)
{
    double sum = terms[0];
#pragma GCC unroll 16
    for (int i = 1; i < count; i++)
        sum = sum * x + terms[i];
    return sum;
}

/* erfinv(y) with a relative error under 4e-9, which is enough for a float. `tail` is 1 - |y|, and
 * zero or at least the smallest float. The variables are those of Giles, "Approximating the erfinv
 * function" (2012); the polynomials are least-squares fits at Chebyshev's nodes. */
static __KILN_ANYWHERE double rough_erfinv(double y, double tail)
{
    const double centre[] = { -1.330218323e-11,  5.3716461466e-12,  1.0578815378e-09,
                              -4.7442342662e-09, -2.9195994895e-08, 4.2690190331e-07,
                              -1.3646157033e-06, -1.3891784994e-05, 0.00018673188276,
                              -0.00074069165522, -0.0060336686873,  0.24015817875,
                              1.6536545624 };
    const double flank[] = { 3.9462716715e-06,  -5.3591971334e-06, -1.9280362771e-05,
                             5.8734773661e-05,  -9.2393517943e-05, 0.00015066021254,
                             -0.00026739293763, 0.00054778573568,  -0.0012862430318,
                             0.002054034742,    1.0086776077,      3.587504196 };
    const double edge[] = { 5.7561955942e-09,  -3.5041904807e-08, 1.3511827677e-07,
                            -7.2980423277e-07, 2.5035076092e-06,  1.6271424897e-05,
                            -0.00049006547906, 1.0079670625,      7.4991939903 };
    double depth = -log(tail * (2 - tail));
    if (depth < 6.25)
        return y * horner(depth - 3.125, centre, 13);
    double root = sqrt(depth);
    return y * (root < 5 ? horner(root - 3.75, flank, 12) : horner(root - 7.625, edge, 9));
}

static __KILN_ANYWHERE double rough_erfcinv(double y)
{
    return rough_erfinv(1 - y, y < 1 ? y : 2 - y);
}

static __KILN_ANYWHERE double rough_normcdfinv(double p)
{
    return 0 - __KILN_SQRT2 * rough_erfcinv(2 * p);
}

/* Winitzki's approximation of erfinv(y), good to 2 or 3 digits, from log(1 - y * y). */
static __KILN_ANYWHERE double guess_erfinv(double logarithm)
{
    const double shape = 0.147;
    double middle = __KILN_2_PI / shape + logarithm / 2;
    return sqrt(__builtin_fmax(sqrt(middle * middle - logarithm / shape) - middle, 0));
}

/* For 0 <= y <= 0.5, by a step of Newton's method. */
static __KILN_ANYWHERE double central_erfinv(double y)
{
    double x = rough_erfinv(y, 1 - y);
    return x - (erf(x) - y) / __KILN_2_SQRTPI * exp(x * x);
}

/* For y < 0.5, by Newton's method on log(erfc(x)), which is nearly a parabola. */
static __KILN_ANYWHERE double tail_erfcinv(double y)
{
    if (y == 0)
        return __builtin_inf();
    double goal = log(y);
    int is_far = y < 1e-45;
    double x = is_far ? guess_erfinv(goal + __KILN_LN2) : rough_erfcinv(y);
    for (int step = 0; step < (is_far ? 3 : 1); step++) {
        double scaled = erfcx(x);
        x += (log(scaled) - __builtin_fma(x, x, goal)) * scaled / __KILN_2_SQRTPI;
    }
    return x;
}

static __KILN_ANYWHERE double erfinv(double y)
{
    double size = __builtin_fabs(y);
    return __builtin_copysign(size <= 0.5 ? central_erfinv(size) : tail_erfcinv(1 - size), y);
}

static __KILN_ANYWHERE double erfcinv(double y)
{
    double tail = y < 1 ? y : 2 - y;
    return __builtin_copysign(tail >= 0.5 ? central_erfinv(1 - tail) : tail_erfcinv(tail), 1 - y);
}

static __KILN_ANYWHERE double normcdf(double x)
{
    /* erfc() magnifies its argument's rounding error by 2 t^2, so that error is put back. */
    const double root_error = -4.833646656726457e-17; /* sqrt(1/2) - __KILN_SQRT1_2 */
    double t = -x * __KILN_SQRT1_2;
    double lost = t > 1 && t < 28 ? __builtin_fma(-x, __KILN_SQRT1_2, -t) - x * root_error : 0;
    return erfc(t) / 2 * (lost == 0 ? 1 : 1 - 2 * t * lost);
}

static __KILN_ANYWHERE double normcdfinv(double p)
{
    return 0 - __KILN_SQRT2 * erfcinv(2 * p);
}

#ifdef __cplusplus
} // namespace __kiln
#endif

#define __KILN_FOR_EACH_SPECIAL(each)                                                              \
    each(erfcx) each(erfinv) each(erfcinv) each(normcdf) each(normcdfinv)
