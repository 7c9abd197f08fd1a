/* From a generator's words to numbers. The roundings and offsets are cuRAND's, since programs
 * compare with its results. */
#pragma once

#ifndef __CUDACC_RTC__
#include <math.h>
#endif

#include <kiln/random/engines.h>

#include <kiln/detail/special.h>

#define __KILN_WORD_UNIT (1 / 4294967296.0)
#define __KILN_MANTISSA_UNIT (1 / 9007199254740992.0)

/* Uniform numbers, which may be 1 but not 0 ---------------------------------------------------- */

__KILN_RANDOM float __kiln_uniform(unsigned word)
{
    return (float)word * (float)__KILN_WORD_UNIT + (float)__KILN_WORD_UNIT / 2;
}

__KILN_RANDOM double __kiln_uniform_of_word(unsigned word)
{
    return (word + 1.0) * __KILN_WORD_UNIT;
}

/* From 53 bits. */
__KILN_RANDOM double __kiln_uniform_of_mantissa(unsigned long long bits)
{
    return (double)(long long)bits * __KILN_MANTISSA_UNIT + __KILN_MANTISSA_UNIT / 2;
}

__KILN_RANDOM double __kiln_uniform_of_words(unsigned first, unsigned second)
{
    return __kiln_uniform_of_mantissa(first ^ (unsigned long long)second << 21);
}

/* The factor is just under 1 / modulus, so the result is under 1. */
__KILN_RANDOM double __kiln_mrg_uniform(unsigned number)
{
    return number * 2.3283065498378288e-10;
}

/* Normal pairs by Box and Muller, from two uniform numbers ------------------------------------- */

__KILN_RANDOM float2 __kiln_normal_pair(float tail, float turn)
{
    float radius = sqrtf(-2 * logf(tail)), angle = turn * (float)(2 * __KILN_PI);
    float2 pair;
#ifdef __CUDA_ARCH__
    __sincosf(angle, &pair.x, &pair.y);
#else
    pair.x = sinf(angle), pair.y = cosf(angle);
#endif
    pair.x *= radius, pair.y *= radius;
    return pair;
}

__KILN_RANDOM double2 __kiln_normal_pair_double(double tail, double turn)
{
    double radius = sqrt(-2 * log(tail));
    double2 pair;
#ifdef __CUDA_ARCH__
    sincospi(2 * turn, &pair.x, &pair.y);
#else
    pair.x = sin(2 * turn * __KILN_PI), pair.y = cos(2 * turn * __KILN_PI);
#endif
    pair.x *= radius, pair.y *= radius;
    return pair;
}

/* Normal numbers by inversion, which keeps quasirandom points evenly spread. The upper half is
 * mirrored, because numbers near 1 would be rounded. ------------------------------------------- */

#ifdef __cplusplus
#define __KILN_SPECIAL __kiln::
#else
#define __KILN_SPECIAL
#endif

__KILN_RANDOM double __kiln_quantile(double tail, int is_upper)
{
    return (is_upper ? -1 : 1) * __KILN_SPECIAL normcdfinv(tail);
}

__KILN_RANDOM float __kiln_normal_of_word(unsigned word)
{
    int is_upper = word > 1u << 31;
    float lower = (float)__KILN_SPECIAL rough_normcdfinv(__kiln_uniform(is_upper ? ~word : word));
    return is_upper ? -lower : lower;
}

__KILN_RANDOM double __kiln_normal_double_of_word(unsigned word)
{
    int is_upper = word > 1u << 31;
    return __kiln_quantile(((is_upper ? ~word : word) + 0.5) * __KILN_WORD_UNIT, is_upper);
}

__KILN_RANDOM double __kiln_normal_double_of_long(unsigned long long bits)
{
    int is_upper = bits >> 11 > 1ull << 52;
    return __kiln_quantile(__kiln_uniform_of_mantissa((is_upper ? ~bits : bits) >> 11), is_upper);
}

/* Poisson's distribution from a table ---------------------------------------------------------- */

struct curandDiscreteDistribution_st {
    double mean, stddev;
    unsigned first, length; /* Of the values in the table. With none, a normal number is rounded. */
    /* With aliases this is a square histogram: value i owns the i-th of `length` equal parts of
     * (0, 1] up to its bound, and its alias the rest. Without, a bound is a cumulative sum. */
    const double *bounds;
    const unsigned *aliases;
};

__KILN_RANDOM unsigned __kiln_round_normal(double mean, double stddev, double normal)
{
    return (unsigned)(stddev * normal + mean + 0.5);
}

__KILN_RANDOM unsigned __kiln_look_up(const struct curandDiscreteDistribution_st *table,
                                      double uniform)
{
    int part = uniform < 1 ? (int)(table->length * uniform) : (int)table->length - 1;
    return table->first + (uniform < table->bounds[part] ? (unsigned)part : table->aliases[part]);
}

__KILN_RANDOM unsigned __kiln_search(const struct curandDiscreteDistribution_st *table,
                                     double uniform)
{
    unsigned low = 0;
    for (unsigned span = table->length; span > 1; span -= span / 2)
        low += table->bounds[low + span / 2 - 1] < uniform ? span / 2 : 0;
    return table->first + low;
}
