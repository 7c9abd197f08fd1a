#include "client/cuda/libraries/curand/poisson.h"

#include "client/cuda/libraries/curand/status.h"
#include "client/cuda/libraries/curand/storage.h"

enum { MAX_LAMBDA = 400000 }; /* As in cuRAND. */

cudaError_t poisson_check(double lambda)
{
    return REQUIRE(lambda > 0 && lambda <= MAX_LAMBDA,
                   "%s() takes a lambda over 0 and up to %d, not %g", current_call->name,
                   MAX_LAMBDA, lambda);
}

/* The numbers depend on the method, so it changes where that of NVIDIA's host generators does. */
enum poisson_method poisson_choose(enum engine engine, double lambda)
{
    if (engine == SOBOL32 || engine == MTGP32)
        return lambda < (engine == MTGP32 ? 32 : 10) ? BY_ALIASES
               : lambda <= 8000                      ? BY_SUMS
                                                     : BY_ROUNDING;
    return lambda >= 2000 ? BY_ROUNDING : engine == SOBOL64 ? BY_SUMS : BY_ALIASES;
}

static double probability(double lambda, unsigned value)
{
    int sign;
    return exp(value * log(lambda) - lambda - lgamma_r(value + 1.0, &sign));
}

/* Marsaglia's square histogram. `bounds` holds the probabilities at first. Each value that does not
 * fill its part gives the rest to the last one that needs more than its own. Any order of doing
 * that gives the distribution, but only this one gives cuRAND's numbers. */
static void square_up(unsigned length, double *bounds, unsigned *aliases)
{
    for (unsigned i = 0; i < length; i++)
        bounds[i] *= length, aliases[i] = i;
    unsigned rich_end = length;
    for (unsigned i = 0, idle = 0; idle < length; i = (i + 1) % length, idle++) {
        while (rich_end > 0 && bounds[rich_end - 1] <= 1)
            rich_end--;
        if (rich_end > 0 && aliases[i] == i && bounds[i] < 1) {
            aliases[i] = rich_end - 1;
            bounds[rich_end - 1] -= 1 - bounds[i];
            idle = 0;
        }
    }
    for (unsigned i = 0; i < length; i++)
        bounds[i] = (i + bounds[i]) / length;
}

cudaError_t poisson_create(double lambda, enum poisson_method method, bool on_host,
                           curandDiscreteDistribution_t *ret)
{
    /* The table has every value whose probability does not underflow. */
    unsigned first = lambda, end = first;
    if (method != BY_ROUNDING) {
        while (first > 0 && probability(lambda, first - 1) > 0)
            first--;
        while (probability(lambda, end) > 0)
            end++;
    }
    unsigned length = end - first;
    bool is_cumulative = method == BY_SUMS;

    curandDiscreteDistribution_t table;
    cudaError_t error = storage_allocate(
        on_host, sizeof *table + length * (sizeof(double) + sizeof(unsigned)), (void **)&table);
    if (error)
        return error;
    double *bounds = (double *)(table + 1);
    unsigned *aliases = is_cumulative ? NULL : (unsigned *)(bounds + length);
    for (unsigned i = 0; i < length; i++)
        bounds[i] = probability(lambda, first + i) + (is_cumulative && i ? bounds[i - 1] : 0);
    if (aliases)
        square_up(length, bounds, aliases);
    /* Rounding must not leave the last uniform numbers to the far end of the tail. */
    for (unsigned i = 0; is_cumulative && i < length; i++)
        bounds[i] /= bounds[length - 1];
    *table = (typeof(*table)){ lambda, sqrt(lambda), first, length, bounds, aliases };
    *ret = table;
    return cudaSuccess;
}

LOCAL_ENTRY(curandCreatePoissonDistribution,
            (double lambda, curandDiscreteDistribution_t *distribution),
            REQUIRE_RESULT(distribution) ?: poisson_check(lambda)
                ?: poisson_create(lambda, poisson_choose(XORWOW, lambda), false, distribution))
LOCAL_ENTRY(curandDestroyDistribution, (curandDiscreteDistribution_t distribution),
            REQUIRE_HANDLE(distribution) ?: (storage_free(false, distribution), cudaSuccess))
