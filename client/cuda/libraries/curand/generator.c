#include "client/cuda/libraries/curand/generator.h"

#include "client/cuda/libraries/curand/sobol.h"
#include "client/cuda/libraries/curand/status.h"
#include "client/cuda/libraries/curand/storage.h"
#include "client/cuda/libraries/curand/twisters.h"

#include <stdlib.h>

/* As cuRAND documents its orderings. */
static unsigned count_subsequences(enum engine engine, curandOrdering_t ordering)
{
    if (engine == MT19937)
        return MT19937_BLOCKS;
    if (engine == MTGP32)
        return ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 64 : MTGP32_BLOCKS;
    if (engine == MRG && ordering != CURAND_ORDERING_PSEUDO_LEGACY)
        return 81920;
    return engine == PHILOX ? 65536 : 4096;
}

static cudaError_t find_engine(curandRngType_t type, enum engine *ret)
{
    switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
        return ANSWER(ret, XORWOW);
    case CURAND_RNG_PSEUDO_MRG32K3A:
        return ANSWER(ret, MRG);
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
        return ANSWER(ret, PHILOX);
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
        return ANSWER(ret, SOBOL32);
    case CURAND_RNG_QUASI_SOBOL64:
        return ANSWER(ret, SOBOL64);
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
        return refuse_scrambling();
    case CURAND_RNG_PSEUDO_MTGP32:
        return ANSWER(ret, MTGP32);
    case CURAND_RNG_PSEUDO_MT19937:
        return ANSWER(ret, MT19937);
    default:
        return REFUSE(WRONG_TYPE, "%s() knows no generator of type %d", current_call->name, type);
    }
}

static size_t sobol_bits(enum engine engine)
{
    return engine == SOBOL32 ? 32 : 64;
}

static cudaError_t require_family(curandGenerator_t generator, bool quasirandom)
{
    if (is_quasirandom(generator) == quasirandom)
        return cudaSuccess;
    return REFUSE(WRONG_TYPE, "%s() needs a %s generator", current_call->name,
                  quasirandom ? "quasirandom" : "pseudorandom");
}

/* Vectors are only ever added, so kernels that are under way keep theirs. */
static cudaError_t set_dimensions(curandGenerator_t generator, unsigned dimensions)
{
    if (dimensions == 0 || dimensions > SOBOL_DIMENSIONS)
        return REFUSE(cudaErrorInvalidValue, "%s() takes 1 to %d dimensions, not %u",
                      current_call->name, SOBOL_DIMENSIONS, dimensions);
    if (dimensions > generator->filled_dimensions) {
        sobol_fill(generator->next.states, sobol_bits(generator->runner.engine),
                   generator->filled_dimensions, dimensions);
        generator->filled_dimensions = dimensions;
    }
    generator->next.subsequences = dimensions;
    return cudaSuccess;
}

static size_t size_of_states(enum engine engine, unsigned subsequences)
{
    if (engine >= SOBOL32)
        return SOBOL_DIMENSIONS * sobol_bits(engine) * sobol_bits(engine) / 8;
    if (is_twister(engine))
        return engine == MTGP32 ? sizeof(struct mtgp32_states) : sizeof(struct mt19937_states);
    return sizeof(unsigned) * STATE_WORDS * subsequences;
}

static cudaError_t create(enum engine engine, bool on_host, curandGenerator_t *ret)
{
    curandGenerator_t generator = calloc(1, sizeof *generator);
    if (!generator)
        return refuse_for_lack_of_memory();
    generator->runner = (struct runner){ engine, on_host };
    generator->ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
    generator->next.subsequences = count_subsequences(engine, generator->ordering);
    size_t size = size_of_states(engine, generator->next.subsequences);
    cudaError_t error = storage_allocate(on_host, size, &generator->next.states);
    if (error) {
        free(generator);
        return error == cudaErrorMemoryAllocation ? error : cudaErrorDevicesUnavailable;
    }
    if (engine == MTGP32)
        mtgp32_fill_constants(generator->next.states);
    else if (engine == MT19937)
        mt19937_fill_constants(generator->next.states);
    *ret = generator;
    return is_quasirandom(generator) ? set_dimensions(generator, 1) : cudaSuccess;
}

static cudaError_t create_of_type(curandRngType_t type, bool on_host, curandGenerator_t *ret)
{
    enum engine engine = XORWOW;
    return REQUIRE_RESULT(ret) ?: find_engine(type, &engine) ?: create(engine, on_host, ret);
}

void generator_drop_tables(curandGenerator_t generator, bool all)
{
    for (struct kept_table **link = &generator->tables, *kept; (kept = *link);) {
        if (kept->is_captured && !all) {
            link = &kept->next;
            continue;
        }
        *link = kept->next;
        storage_free(generator->runner.on_host, kept->table);
        free(kept);
    }
}

static cudaError_t destroy(curandGenerator_t generator)
{
    generator_drop_tables(generator, true);
    storage_free(generator->runner.on_host, generator->next.states);
    free(generator);
    return cudaSuccess;
}

/* A setting that stays as it was does not start the generator anew. */
#define CHANGE(generator, setting, value)                                                          \
    ((generator)->is_seeded &= (generator)->setting == (value), (generator)->setting = (value),    \
     cudaSuccess)

static cudaError_t set_offset(curandGenerator_t generator, unsigned long long offset)
{
    if (is_twister(generator->runner.engine))
        return REFUSE(WRONG_TYPE, "%s() cannot move a Mersenne twister", current_call->name);
    /* Philox's offset does not move with each number, so an equal one may be another place. */
    generator->is_seeded &= generator->runner.engine != PHILOX;
    generator->next.used = 0;
    return CHANGE(generator, offset, offset);
}

/* The orderings that are free to depend on the device are the default one here. */
static bool has_ordering(const struct runner *runner, curandOrdering_t order)
{
    switch (order) {
    case CURAND_ORDERING_PSEUDO_BEST:
        return runner->engine != MT19937 || !runner->on_host;
    case CURAND_ORDERING_PSEUDO_SEEDED:
        return runner->engine == XORWOW;
    case CURAND_ORDERING_PSEUDO_DYNAMIC:
        return runner->engine != MT19937 && !runner->on_host;
    default:
        return order == CURAND_ORDERING_PSEUDO_DEFAULT || order == CURAND_ORDERING_PSEUDO_LEGACY;
    }
}

static cudaError_t set_ordering(curandGenerator_t generator, curandOrdering_t order)
{
    enum engine engine = generator->runner.engine;
    if (is_quasirandom(generator))
        return REQUIRE_NUMBER(order, order == CURAND_ORDERING_QUASI_DEFAULT);
    cudaError_t error = REQUIRE_NUMBER(order, has_ordering(&generator->runner, order));
    if (error)
        return error;
    generator->next.subsequences = count_subsequences(engine, order);
    generator->next.has_own_seeds = order == CURAND_ORDERING_PSEUDO_SEEDED;
    return CHANGE(generator, ordering, order);
}

LOCAL_ENTRY(curandCreateGenerator, (curandGenerator_t * generator, curandRngType_t type),
            create_of_type(type, false, generator))
LOCAL_ENTRY(curandCreateGeneratorHost, (curandGenerator_t * generator, curandRngType_t type),
            create_of_type(type, true, generator))
LOCAL_ENTRY(curandDestroyGenerator, (curandGenerator_t generator),
            REQUIRE_HANDLE(generator) ?: destroy(generator))
LOCAL_ENTRY(curandSetStream, (curandGenerator_t generator, cudaStream_t stream),
            REQUIRE_HANDLE(generator) ?: (generator->runner.stream = stream, cudaSuccess))
LOCAL_ENTRY(curandSetPseudoRandomGeneratorSeed,
            (curandGenerator_t generator, unsigned long long seed),
            REQUIRE_HANDLE(generator) ?: require_family(generator, false)
                ?: CHANGE(generator, next.seed, seed))
LOCAL_ENTRY(curandSetGeneratorOffset, (curandGenerator_t generator, unsigned long long offset),
            REQUIRE_HANDLE(generator) ?: set_offset(generator, offset))
LOCAL_ENTRY(curandSetGeneratorOrdering, (curandGenerator_t generator, curandOrdering_t order),
            REQUIRE_HANDLE(generator) ?: set_ordering(generator, order))
LOCAL_ENTRY(curandSetQuasiRandomGeneratorDimensions,
            (curandGenerator_t generator, unsigned dimensions),
            REQUIRE_HANDLE(generator) ?: require_family(generator, true)
                ?: set_dimensions(generator, dimensions))
