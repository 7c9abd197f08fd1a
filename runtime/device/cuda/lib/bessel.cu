/* Bessel functions, from the series and recurrences of Abramowitz and Stegun, chapter 9. */

static constexpr double euler_gamma = 0.57721566490153286061;
static constexpr double asymptotic_from = 25; /* The expansions reach full precision here. */
static constexpr double leading_term_below = 1e-100;

struct kinds {
    double first, second; /* J and Y. */
};

/* The ratio of term `k` of the expansions for large x to the term before (9.2.9, 9.7.1). */
static __device__ double hankel_ratio(int order, int k, double x)
{
    return (4.0 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x;
}

/* Order 0 or 1, for large x. */
static __device__ kinds asymptotic(int order, double x)
{
    if (isinf(x))
        return { 0, 0 };
    double p = 1, q = 0, term = 1;
    for (int k = 1; k < 24; k += 2) {
        term *= hankel_ratio(order, k, x);
        q += term;
        term *= -hankel_ratio(order, k + 1, x);
        p += term;
    }
    /* The phase is x - pi/4 - order pi/2; subtracting from a large x would lose its digits. */
    double sine = sin(x), cosine = cos(x);
    double phase_cosine = order == 0 ? cosine + sine : sine - cosine;
    double phase_sine = order == 0 ? sine - cosine : -sine - cosine;
    double amplitude = M_2_SQRTPI / 2 / sqrt(x);
    return { amplitude * (p * phase_cosine - q * phase_sine),
             amplitude * (p * phase_sine + q * phase_cosine) };
}

/* Miller's downward recurrence gives J of any order; Neumann's series over the same values (9.1.88)
 * gives Y if the order is 0 or 1. */
static __device__ kinds downward(int order, double x)
{
    double reach = max((double)order, x);
    double above = 0, current = 1, wanted = 0, total = 0, series = 0;
    for (long k = (long)(reach + 20 + 4 * sqrt(reach)) / 2 * 2; k > 0; k--) {
        double below = 2 * k / x * current - above;
        if (k % 2 == 0) {
            total += 2 * current;
            series += (order == 0 ? -2 * current : below - above) / (k % 4 == 0 ? k / 2 : -k / 2);
        }
        double scale = fabs(below) > 0x1p500 ? 0x1p-500 : 1;
        wanted = (k - 1 == order ? below : wanted) * scale;
        above = current * scale;
        current = below * scale;
        total *= scale;
        series *= scale;
    }
    total += current;
    double pole = order == 0 ? 0 : current / total / x;
    return { wanted / total,
             M_2_PI * (((log(x / 2) + euler_gamma) * wanted + series) / total - pole) };
}

/* Order 0 or 1, for x >= 0. */
static __device__ kinds low_order(int order, double x)
{
    if (x < leading_term_below)
        return order == 0 ? kinds{ 1, M_2_PI * (log(x) - M_LN2 + euler_gamma) }
                          : kinds{ x / 2, -M_2_PI / x };
    return x < asymptotic_from ? downward(order, x) : asymptotic(order, x);
}

/* From orders 0 and 1 upward: stable for Y, and for J while the order is below x. */
static __device__ double upward(int order, double x, double below, double current)
{
    if (order == 0)
        return below;
    for (int k = 1; k < order && !isinf(current); k++) {
        double above = 2.0 * k / x * current - below;
        below = current;
        current = above;
    }
    return current;
}

__device__ double jn(int order, double x)
{
    double size = fabs(x), result;
    if (order < 0 || isnan(x))
        return NAN;
    if (size < leading_term_below)
        result = order > 3 ? 0 : pow(size / 2, order) / (order == 3 ? 6 : max(order, 1));
    else if (size >= asymptotic_from && order < size)
        result = upward(order, size, asymptotic(0, size).first, asymptotic(1, size).first);
    else
        result = downward(order, size).first;
    return order % 2 && signbit(x) ? -result : result;
}

__device__ double yn(int order, double x)
{
    if (order < 0 || !(x >= 0))
        return NAN;
    return upward(order, x, low_order(0, fabs(x)).second, low_order(1, fabs(x)).second);
}

/* I of order 0 or 1, for x >= 0. */
static __device__ double modified(int order, double x)
{
    double sum = 1, term = 1;
    if (x < asymptotic_from) {
        for (int k = 1; k < 48; k++)
            sum += term *= x * x / (4 * k * (k + order));
        return order == 0 ? sum : sum * x / 2;
    }
    for (int k = 1; k < 24; k++)
        sum += term *= -hankel_ratio(order, k, x);
    double root = exp(x / 2); /* exp(x) overflows before the result does. */
    return isinf(root) ? root : root * sum / sqrt(2 * M_PI * x) * root;
}

#define BOTH_TYPES(name, expression)                                                               \
    __device__ double name(double x)                                                               \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    __device__ float name(float x)                                                                 \
    {                                                                                              \
        return name((double)x);                                                                    \
    }
BOTH_TYPES(j0, jn(0, x))
BOTH_TYPES(j1, jn(1, x))
BOTH_TYPES(y0, yn(0, x))
BOTH_TYPES(y1, yn(1, x))
BOTH_TYPES(cyl_bessel_i0, modified(0, fabs(x)))
BOTH_TYPES(cyl_bessel_i1, copysign(modified(1, fabs(x)), x))

__device__ float jn(int order, float x)
{
    return jn(order, (double)x);
}

__device__ float yn(int order, float x)
{
    return yn(order, (double)x);
}
