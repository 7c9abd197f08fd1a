#include "client/cuda/libraries/curand/run.h"

#include "client/cuda/libraries/device_code.h"
#include "kiln/libraries/curand_rows.h"

#define SEED_ON_HOST(engine, unused)                                                               \
    static void seed_##engine(struct random_request r)                                             \
    {                                                                                              \
        for (unsigned subsequence = 0; subsequence < r.subsequences; subsequence++)                \
            seed_source(engine, &r, subsequence);                                                  \
    }
#define PSEUDO_ON_HOST(engine, kind)                                                               \
    __attribute__((flatten)) static void engine##_##kind(struct random_request r)                  \
    {                                                                                              \
        unsigned subsequence = r.position % r.subsequences;                                        \
        for (size_t turn = 0; turn < count_turns(engine, kind, &r); turn++) {                      \
            struct source source = load_source(engine, kind, &r, subsequence);                     \
            take_turn(engine, kind, &r, &source, turn);                                            \
            save_source(engine, kind, &r, &source);                                                \
            subsequence = subsequence + 1 < r.subsequences ? subsequence + 1 : 0;                  \
        }                                                                                          \
    }
#define SOBOL_ON_HOST(engine, kind)                                                                \
    static void engine##_##kind(struct random_request r)                                           \
    {                                                                                              \
        for (unsigned dimension = 0; dimension < r.subsequences; dimension++)                      \
            for (size_t point = 0; point < r.count; point++)                                       \
                put_point(engine, kind, &r, dimension, point);                                     \
    }
#define TWISTER_ON_HOST(engine, kind)                                                              \
    __attribute__((flatten)) static void engine##_##kind(struct random_request r)                  \
    {                                                                                              \
        for (unsigned block = 0; block < r.subsequences; block++)                                  \
            give_pieces(engine, kind, &r, block);                                                  \
    }
FOR_EACH_PSEUDO_ENGINE(SEED_ON_HOST, )
FOR_EACH_PSEUDO_ENGINE(FOR_EACH_KIND, PSEUDO_ON_HOST)
FOR_EACH_SOBOL_ENGINE(FOR_EACH_KIND, SOBOL_ON_HOST)
FOR_EACH_TWISTER(FOR_EACH_KIND, TWISTER_ON_HOST)

static void seed_MTGP32(struct random_request r)
{
    for (unsigned block = 0; block < r.subsequences; block++)
        seed_mtgp32(&r, block);
}

static void seed_MT19937(struct random_request r)
{
    struct mt19937_scratch scratch;
    for (unsigned block = 0; block < r.subsequences; block++)
        seed_mt19937(&r, block, &scratch);
}

struct routine {
    void (*on_host)(struct random_request request);
    const char *kernel;
};

#define SEEDING(engine, unused) [engine] = { seed_##engine, "curand_seed_" #engine },
#define DRAWING(engine, kind) [engine][kind] = { engine##_##kind, "curand_" #engine "_" #kind },
static const struct routine seedings[ENGINE_COUNT] = { FOR_EACH_PSEUDO_ENGINE(SEEDING, )
                                                           FOR_EACH_TWISTER(SEEDING, ) };
static const struct routine drawings[ENGINE_COUNT][KIND_COUNT] = {
    FOR_EACH_PSEUDO_ENGINE(FOR_EACH_KIND, DRAWING) FOR_EACH_SOBOL_ENGINE(FOR_EACH_KIND, DRAWING)
        FOR_EACH_TWISTER(FOR_EACH_KIND, DRAWING)
};

static cudaError_t run(const struct runner *runner, const struct routine *routine, size_t units,
                       unsigned rows, struct random_request request)
{
    static struct device_code code = { "kiln/libraries/curand.cuh" };
    static struct device_code twisters = { "kiln/libraries/curand_twisters.cuh" };
    if (runner->on_host) {
        routine->on_host(request);
        return cudaSuccess;
    }
    if (is_twister(runner->engine))
        return device_code_launch(&twisters, routine->kernel, (dim3){ request.subsequences, 1, 1 },
                                  (dim3){ TWISTER_BLOCK, 1, 1 }, (void *[]){ &request },
                                  runner->stream);
    dim3 grid = { (units + RANDOM_BLOCK - 1) / RANDOM_BLOCK, rows, 1 };
    return device_code_launch(&code, routine->kernel, grid, (dim3){ RANDOM_BLOCK, 1, 1 },
                              (void *[]){ &request }, runner->stream);
}

cudaError_t run_seeding(const struct runner *runner, struct random_request request)
{
    return run(runner, &seedings[runner->engine], request.subsequences, 1, request);
}

cudaError_t run_drawing(const struct runner *runner, enum kind kind, struct random_request request)
{
    const struct routine *routine = &drawings[runner->engine][kind];
    if (runner->engine >= SOBOL32)
        return run(runner, routine, request.count, request.subsequences, request);
    size_t turns = count_turns(runner->engine, kind, &request);
    return run(runner, routine, turns < request.subsequences ? turns : request.subsequences, 1,
               request);
}
