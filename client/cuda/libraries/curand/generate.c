/* The calls that give numbers. */
#include "client/cuda/libraries/curand/generator.h"
#include "client/cuda/libraries/curand/poisson.h"
#include "client/cuda/libraries/curand/status.h"

#include <stdlib.h>

typedef struct curandDiscreteDistribution_st distribution_t;

static cudaError_t seed(curandGenerator_t generator)
{
    struct random_request *next = &generator->next;
    unsigned width = numbers_in_turn(generator->runner.engine, BITS);
    next->position = generator->offset / width;
    /* Like NVIDIA's, a generator that is still in its first turn goes on there. */
    if (generator->offset)
        next->used = generator->offset % width;
    cudaError_t error =
        is_quasirandom(generator) ? cudaSuccess : run_seeding(&generator->runner, *next);
    generator->is_seeded = !error;
    return error;
}

static cudaError_t check_length(curandGenerator_t generator, enum kind kind, size_t count)
{
    enum engine engine = generator->runner.engine;
    unsigned factor = is_quasirandom(generator) ? generator->next.subsequences
                      : engine == PHILOX        ? 1
                                                : numbers_in_turn(engine, kind);
    if (count % factor == 0)
        return cudaSuccess;
    return REFUSE(WRONG_LENGTH, "%s() was asked for %zu numbers, which is not a multiple of %u",
                  current_call->name, count, factor);
}

static cudaError_t generate(curandGenerator_t generator, enum kind kind, void *out, size_t count,
                            distribution_t distribution)
{
    cudaError_t error = REQUIRE_HANDLE(generator) ?: check_length(generator, kind, count);
    if (error || count == 0)
        return error;
    error = REQUIRE_RESULT(out) ?: generator->is_seeded ? cudaSuccess : seed(generator);
    if (error)
        return error;

    struct random_request request = generator->next;
    request.out = out;
    request.count = is_quasirandom(generator) ? count / request.subsequences : count;
    request.distribution = distribution;
    error = run_drawing(&generator->runner, kind, request);
    if (error)
        return error;

    unsigned width = numbers_in_turn(generator->runner.engine, kind);
    size_t numbers = request.used + request.count;
    generator->offset += numbers / width;
    generator->next.position += numbers / width;
    generator->next.used = numbers % width;
    return cudaSuccess;
}

static cudaError_t generate_bits(curandGenerator_t generator, void *out, size_t count, int bits)
{
    if (generator && (generator->runner.engine == SOBOL64) != (bits == 64))
        return REFUSE(WRONG_TYPE, "%s() needs a generator of %d bits", current_call->name, bits);
    return generate(generator, BITS, out, count, (distribution_t){ 0 });
}

/* Freeing a table waits for the device, so only the latest is kept unless a graph may use it. */
static cudaError_t find_table(curandGenerator_t generator, double lambda, distribution_t *ret)
{
    const struct runner *runner = &generator->runner;
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t error =
        runner->on_host ? cudaSuccess : cudaStreamIsCapturing(runner->stream, &capture);
    if (error)
        return error;
    struct kept_table *kept = generator->tables;
    while (kept && kept->table->mean != lambda)
        kept = kept->next;
    if (!kept) {
        if (!capture)
            generator_drop_tables(generator, false);
        if (!(kept = calloc(1, sizeof *kept)))
            return refuse_for_lack_of_memory();
        error = poisson_create(lambda, poisson_choose(runner->engine, lambda), runner->on_host,
                               &kept->table);
        if (error) {
            free(kept);
            return error;
        }
        kept->next = generator->tables;
        generator->tables = kept;
    }
    kept->is_captured |= capture != cudaStreamCaptureStatusNone;
    *ret = *kept->table;
    return cudaSuccess;
}

static cudaError_t generate_poisson(curandGenerator_t generator, unsigned *out, size_t count,
                                    double lambda)
{
    distribution_t distribution = { lambda, sqrt(lambda) };
    if (poisson_choose(generator->runner.engine, lambda) == BY_ROUNDING)
        return generate(generator, ROUNDED_NORMAL, out, count, distribution);
    return find_table(generator, lambda, &distribution)
               ?: generate(generator, POISSON, out, count, distribution);
}

#define UNIFORM_ENTRY(name, type, kind)                                                            \
    LOCAL_ENTRY(name, (curandGenerator_t generator, type * out, size_t count),                     \
                generate(generator, kind, out, count, (distribution_t){ 0 }))
#define NORMAL_ENTRY(name, type, kind)                                                             \
    LOCAL_ENTRY(name,                                                                              \
                (curandGenerator_t generator, type * out, size_t count, type mean, type stddev),   \
                generate(generator, kind, out, count, (distribution_t){ mean, stddev }))

LOCAL_ENTRY(curandGenerateSeeds, (curandGenerator_t generator),
            REQUIRE_HANDLE(generator) ?: seed(generator))
LOCAL_ENTRY(curandGenerate, (curandGenerator_t generator, unsigned *out, size_t count),
            generate_bits(generator, out, count, 32))
LOCAL_ENTRY(curandGenerateLongLong,
            (curandGenerator_t generator, unsigned long long *out, size_t count),
            generate_bits(generator, out, count, 64))
UNIFORM_ENTRY(curandGenerateUniform, float, UNIFORM)
UNIFORM_ENTRY(curandGenerateUniformDouble, double, UNIFORM_DOUBLE)
NORMAL_ENTRY(curandGenerateNormal, float, NORMAL)
NORMAL_ENTRY(curandGenerateNormalDouble, double, NORMAL_DOUBLE)
NORMAL_ENTRY(curandGenerateLogNormal, float, LOG_NORMAL)
NORMAL_ENTRY(curandGenerateLogNormalDouble, double, LOG_NORMAL_DOUBLE)
LOCAL_ENTRY(curandGeneratePoisson,
            (curandGenerator_t generator, unsigned *out, size_t count, double lambda),
            REQUIRE_HANDLE(generator) ?: poisson_check(lambda)
                ?: generate_poisson(generator, out, count, lambda))
