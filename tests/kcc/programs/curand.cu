/* The expected numbers are those of NVIDIA's cuRAND 10.4: of its host generators, and of its device
 * API compiled for the host. */
#include "check.h"

#include <curand_kernel.h>
#include <curand_mtgp32_host.h>
#include <random>
#include <vector>

#define DONE(call) CHECK((call) == CURAND_STATUS_SUCCESS)

template <class T> static T *allocate(size_t count, bool on_host = false)
{
    T *values = on_host ? new T[count] : nullptr;
    CHECK(on_host || cudaMallocManaged(&values, count * sizeof(T)) == cudaSuccess);
    return values;
}

static void expect_near(double actual, double expected, double tolerance, int row)
{
    if (!(fabs(actual - expected) <= tolerance * fmax(1, fabs(expected)))) {
        fprintf(stderr, "row %d: %.17g is not %.17g\n", row, actual, expected);
        exit(1);
    }
}

/* The host API ----------------------------------------------------------------------------------
 */

enum kind { BITS, LONG_BITS, UNIFORM, UNIFORM_DOUBLE, NORMAL, LOG_NORMAL_DOUBLE, POISSON };

/* After an offset of 5 and a call for 6 numbers, the last of the next call's and a sum of them all
 * that depends on their order. */
static const struct fact {
    curandRngType_t type;
    int ordering;
    enum kind kind;
    double lambda, last, sum;
} facts[] = {
    { CURAND_RNG_PSEUDO_XORWOW, 101, BITS, 0, 3907871052., 2.9164364955003e+17 },
    { CURAND_RNG_PSEUDO_XORWOW, 102, BITS, 0, 542213454., 2.92400636330252e+17 },
    { CURAND_RNG_PSEUDO_XORWOW, 100, LOG_NORMAL_DOUBLE, 0, 4.69564898064743, 419722626.671435 },
    { CURAND_RNG_PSEUDO_XORWOW, 101, POISSON, 3, 1., 408013365 },
    { CURAND_RNG_PSEUDO_XORWOW, 101, POISSON, 1500, 1455., 203946533206 },
    { CURAND_RNG_PSEUDO_XORWOW, 101, POISSON, 3000, 3037., 407903242573 },
    { CURAND_RNG_PSEUDO_MRG32K3A, 101, UNIFORM, 0, 0.595703184604645, 68054595.0284548 },
    { CURAND_RNG_PSEUDO_MRG32K3A, 103, UNIFORM, 0, 0.0424791425466537, 67903320.7588963 },
    { CURAND_RNG_PSEUDO_PHILOX4_32_10, 101, UNIFORM_DOUBLE, 0, 0.189108098969909,
      67907120.8199312 },
    { CURAND_RNG_PSEUDO_PHILOX4_32_10, 101, NORMAL, 0, -1.3624050617218, 135723214.41756 },
    { CURAND_RNG_QUASI_SOBOL32, 201, POISSON, 3, 0., 407930467 },
    { CURAND_RNG_QUASI_SOBOL32, 201, POISSON, 100, 123., 13597111227 },
    { CURAND_RNG_QUASI_SOBOL64, 201, LONG_BITS, 0, 1.82083347684356e+19, 1.25431212681078e+27 },
    { CURAND_RNG_QUASI_SOBOL64, 201, NORMAL, 0, 5.45696401596069, 136162904.983185 },
};

/* More than any generator has subsequences for. */
enum { COUNT = 270006 };

template <class T, class Generate, class... Rest>
static std::vector<double> draw(curandGenerator_t generator, bool on_host, Generate generate,
                                Rest... rest)
{
    T *out = allocate<T>(COUNT + 1, on_host);
    out[COUNT] = 77;
    DONE(generate(generator, out, 6, rest...));
    DONE(generate(generator, out, COUNT, rest...));
    CHECK(on_host || cudaDeviceSynchronize() == cudaSuccess);
    CHECK(out[COUNT] == 77);
    std::vector<double> numbers(out, out + COUNT);
    on_host ? delete[] out : OK(cudaFree(out));
    return numbers;
}

static std::vector<double> draw(curandGenerator_t generator, bool on_host, const fact &fact)
{
    switch (fact.kind) {
    case BITS:
        return draw<unsigned>(generator, on_host, curandGenerate);
    case LONG_BITS:
        return draw<unsigned long long>(generator, on_host, curandGenerateLongLong);
    case UNIFORM:
        return draw<float>(generator, on_host, curandGenerateUniform);
    case UNIFORM_DOUBLE:
        return draw<double>(generator, on_host, curandGenerateUniformDouble);
    case NORMAL:
        return draw<float>(generator, on_host, curandGenerateNormal, 1, 2);
    case LOG_NORMAL_DOUBLE:
        return draw<double>(generator, on_host, curandGenerateLogNormalDouble, 1, 0.5);
    default:
        return draw<unsigned>(generator, on_host, curandGeneratePoisson, fact.lambda);
    }
}

template <class T> static double weighted_sum(const T *numbers, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += double(numbers[i]) * (i % 1009);
    return sum;
}

static void check_facts(bool on_host)
{
    for (const fact &fact : facts) {
        curandGenerator_t generator;
        DONE((on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, fact.type));
        DONE(curandSetGeneratorOrdering(generator, curandOrdering_t(fact.ordering)));
        DONE(curandSetGeneratorOffset(generator, 5));
        DONE(fact.type < CURAND_RNG_QUASI_DEFAULT
                 ? curandSetPseudoRandomGeneratorSeed(generator, 0x1234567fffffff0)
                 : curandSetQuasiRandomGeneratorDimensions(generator, 6));
        std::vector<double> numbers = draw(generator, on_host, fact);
        double tolerance = fact.kind == NORMAL || fact.lambda > 2000 ? 1e-5 : 1e-12;
        expect_near(numbers.back(), fact.last, tolerance, &fact - facts);
        expect_near(weighted_sum(numbers.data(), COUNT), fact.sum, tolerance, &fact - facts);
        DONE(curandDestroyGenerator(generator));
    }
}

CASE(host_generators_give_nvidias_numbers)
{
    check_facts(true);
}

CASE(device_generators_give_nvidias_numbers)
{
    check_facts(false);
}

/* The third call goes over the end of the first twist. */
static void check_mt19937(bool on_host)
{
    enum { MANY = 5111000, SOME = 70001 };
    curandGenerator_t twister;
    unsigned *bits = allocate<unsigned>(MANY, on_host);
    DONE((on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&twister,
                                                                       CURAND_RNG_PSEUDO_MT19937));
    DONE(curandSetPseudoRandomGeneratorSeed(twister, 0x1234567fffffff0));
    auto expect_sum = [&](auto *numbers, size_t count, double sum, double tolerance) {
        CHECK(on_host || cudaDeviceSynchronize() == cudaSuccess);
        expect_near(weighted_sum(numbers, count), sum, tolerance, count);
    };
    DONE(curandGenerate(twister, bits, 5));
    expect_sum(bits, 5, 28926147285, 0);
    CHECK(bits[0] == std::mt19937(0xfffffff0)());
    DONE(curandGenerate(twister, bits, MANY));
    expect_sum(bits, MANY, 5.53146966838516e+18, 1e-12);
    DONE(curandGenerateUniformDouble(twister, (double *)bits, SOME));
    expect_sum((double *)bits, SOME, 17556743.8247557, 1e-12);
    DONE(curandGenerateNormal(twister, (float *)bits, SOME, 1, 2));
    expect_sum((float *)bits, SOME, 35010759.1772661, 1e-6);
    DONE(curandGeneratePoisson(twister, bits, SOME, 100));
    expect_sum(bits, SOME, 3515061044, 0);
    DONE(curandGeneratePoisson(twister, bits, SOME, 300000));
    expect_sum(bits, SOME, 10548283096800, 1e-9);
    CHECK(curandSetGeneratorOffset(twister, 0) == CURAND_STATUS_TYPE_ERROR);
    CHECK(curandSetGeneratorOrdering(twister, CURAND_ORDERING_PSEUDO_DYNAMIC) ==
          CURAND_STATUS_OUT_OF_RANGE);
    DONE(curandDestroyGenerator(twister));
    if (on_host)
        delete[] bits;
}

CASE(mt19937_gives_nvidias_numbers)
{
    check_mt19937(true);
    check_mt19937(false);
}

CASE(a_new_seed_keeps_the_offset_and_a_new_offset_starts_anew)
{
    curandGenerator_t generator;
    unsigned first[4], later[2];
    DONE(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    DONE(curandGenerate(generator, first, 4));
    CHECK(first[0] == 3179217846 && first[1] == 3955638199);
    DONE(curandSetPseudoRandomGeneratorSeed(generator, 1));
    DONE(curandSetGeneratorOffset(generator, 0));
    DONE(curandGenerate(generator, later, 2));
    CHECK(later[0] != first[0]);
    DONE(curandSetPseudoRandomGeneratorSeed(generator, 0));
    DONE(curandGenerate(generator, later, 2));
    CHECK(later[0] == first[2] && later[1] == first[3]);
    DONE(curandDestroyGenerator(generator));
}

CASE(philox_does_so_within_its_first_four_numbers_too)
{
    curandGenerator_t generator;
    unsigned first[2], later[2];
    DONE(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    DONE(curandGenerate(generator, first, 2));
    DONE(curandSetGeneratorOffset(generator, 0));
    DONE(curandGenerate(generator, &later[0], 1));
    DONE(curandGenerateSeeds(generator));
    DONE(curandGenerate(generator, &later[1], 1));
    CHECK(later[0] == first[0] && later[1] == first[1]);
    DONE(curandDestroyGenerator(generator));
}

static void check_replay(curandRngType_t type)
{
    enum { ROUND = 4096 };
    unsigned *out = allocate<unsigned>(2 * ROUND), expected[2 * ROUND];
    curandGenerator_t device, host;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    DONE(curandCreateGeneratorHost(&host, type));
    DONE(curandCreateGenerator(&device, type));
    DONE(curandSetStream(device, stream));
    DONE(curandGenerateSeeds(device));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    DONE(curandGeneratePoisson(device, out, ROUND, 3));
    DONE(curandGeneratePoisson(device, out + ROUND, ROUND, 50));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph, 0));
    for (int round = 0; round < 2; round++) {
        /* The graph's tables must outlast this one's. */
        DONE(curandGeneratePoisson(device, out, ROUND, 9 + round));
        DONE(curandGeneratePoisson(host, expected, ROUND, 9 + round));
        OK(cudaGraphLaunch(replay, stream));
        DONE(curandGeneratePoisson(host, expected, ROUND, 3));
        DONE(curandGeneratePoisson(host, expected + ROUND, ROUND, 50));
        OK(cudaStreamSynchronize(stream));
        CHECK(memcmp(out, expected, sizeof expected) == 0);
    }
    DONE(curandDestroyGenerator(device));
    DONE(curandDestroyGenerator(host));
}

CASE(a_replay_goes_on_with_the_sequence)
{
    check_replay(CURAND_RNG_PSEUDO_XORWOW);
    check_replay(CURAND_RNG_PSEUDO_MTGP32);
}

CASE(wrong_calls_are_refused)
{
    curandGenerator_t pseudo, quasi;
    curandDirectionVectors32_t *vectors;
    unsigned bits[4];
    float numbers[4];
    CHECK(curandCreateGeneratorHost(&quasi, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32) ==
          CURAND_STATUS_TYPE_ERROR);
    CHECK(curandGetDirectionVectors32(&vectors, CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6) ==
          CURAND_STATUS_TYPE_ERROR);
    CHECK(curandGenerate(nullptr, bits, 1) == CURAND_STATUS_NOT_INITIALIZED);

    DONE(curandCreateGeneratorHost(&pseudo, CURAND_RNG_PSEUDO_MRG32K3A));
    DONE(curandGenerate(pseudo, nullptr, 0));
    CHECK(curandGenerate(pseudo, nullptr, 1) == CURAND_STATUS_OUT_OF_RANGE);
    CHECK(curandGenerateNormal(pseudo, numbers, 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    CHECK(curandGenerateLongLong(pseudo, nullptr, 1) == CURAND_STATUS_TYPE_ERROR);
    CHECK(curandSetQuasiRandomGeneratorDimensions(pseudo, 2) == CURAND_STATUS_TYPE_ERROR);
    CHECK(curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_PSEUDO_SEEDED) ==
          CURAND_STATUS_OUT_OF_RANGE);
    for (double lambda : { 0., 400001., double(NAN) })
        CHECK(curandGeneratePoisson(pseudo, bits, 1, lambda) == CURAND_STATUS_OUT_OF_RANGE);

    DONE(curandCreateGeneratorHost(&quasi, CURAND_RNG_QUASI_SOBOL32));
    CHECK(curandSetPseudoRandomGeneratorSeed(quasi, 1) == CURAND_STATUS_TYPE_ERROR);
    CHECK(curandSetQuasiRandomGeneratorDimensions(quasi, 20001) == CURAND_STATUS_OUT_OF_RANGE);
    DONE(curandSetQuasiRandomGeneratorDimensions(quasi, 20000));
    CHECK(curandGenerate(quasi, bits, 4) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    DONE(curandDestroyGenerator(pseudo));
    DONE(curandDestroyGenerator(quasi));
}

/* The device API --------------------------------------------------------------------------------
 */

enum { UNITS = 64, DRAWS = 8 };

template <class State> __host__ __device__ void draw_each(State &state, double *out)
{
    *out++ = curand(&state);
    *out++ = curand_uniform(&state);
    *out++ = curand_uniform_double(&state);
    *out++ = curand_normal(&state);
    *out++ = curand_normal(&state);
    *out++ = curand_log_normal_double(&state, 1, 0.5);
    *out++ = curand_poisson(&state, 7.5);
    *out++ = curand_poisson(&state, 300);
}

/* Units differ in how many digits their jumps have. */
template <class State> __host__ __device__ void draw_for_unit(int unit, double *out)
{
    State state;
    curand_init(0x1234567fffffff0, 0x7654321fedcba >> (UNITS - 1 - unit), ~0ull << (63 - unit),
                &state);
    skipahead_sequence(unit, &state);
    draw_each(state, out);
}

template <class State> __global__ void draw_in_kernel(double *out)
{
    draw_for_unit<State>(threadIdx.x, out + threadIdx.x * DRAWS);
}

template <class State> static void check_state(size_t size, std::vector<double> of_last_unit)
{
    CHECK(sizeof(State) == size);
    double *out = allocate<double>(UNITS * DRAWS), on_host[DRAWS];
    draw_in_kernel<State><<<1, UNITS>>>(out);
    OK(cudaDeviceSynchronize());
    for (int unit = 0; unit < UNITS; unit++) {
        draw_for_unit<State>(unit, on_host);
        for (int i = 0; i < DRAWS; i++)
            expect_near(out[unit * DRAWS + i], on_host[i], i == 3 || i == 4 ? 1e-5 : 1e-14, i);
    }
    for (int i = 0; i < DRAWS; i++)
        expect_near(on_host[i], of_last_unit[i], i == 3 || i == 4 ? 1e-6 : 1e-14, i);

    State walked, skipped;
    curand_init(1, 2, 3, &walked);
    for (int distance = 0; distance < 300; distance++, curand(&walked)) {
        curand_init(1, 2, 3, &skipped);
        skipahead(distance, &skipped);
        State copy = walked;
        CHECK(curand(&skipped) == curand(&copy));
    }
}

CASE(kernels_give_nvidias_numbers)
{
    check_state<curandState>(48, { 1894374440, 0.58307701349258423, 0.66434197963071528,
                                   0.41875135898590088, -1.3345434665679932, 2.7504108841753117, 8,
                                   337 });
    check_state<curandStateMRG32k3a_t>(48, { 3880861360, 0.73455989360809326, 0.63264856865246577,
                                             -0.23611325025558472, 0.057343166321516037,
                                             3.9360036745105784, 8, 306 });
    check_state<curandStatePhilox4_32_10_t>(
        64, { 2926170333, 0.094576910138130188, 0.59859131020493805, 1.4944555759429932,
              -2.0708391666412354, 2.6999707794554375, 8, 306 });
}

CASE(four_at_a_time_are_the_same_words)
{
    for (int offset = 0; offset < 4; offset++) {
        curandStatePhilox4_32_10_t single, wide;
        curand_init(1, 2, offset, &single);
        wide = single;
        uint4 words = curand4(&wide);
        for (unsigned word : { words.x, words.y, words.z, words.w, curand(&wide) })
            CHECK(curand(&single) == word);
    }
}

CASE(sobol_states_give_nvidias_numbers)
{
    curandDirectionVectors64_t *vectors;
    DONE(curandGetDirectionVectors64(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
    CHECK(vectors[19999][63] == 0x76bdb0bef0de7261);
    curandStateScrambledSobol64_t state;
    curand_init(vectors[3666], 12345, 1ull << 50, &state);
    double out[DRAWS], expected[] = { 1.7114098602953019e+19,
                                      0.4277571439743042,
                                      0.67775714427264,
                                      -0.92394626140594482,
                                      -0.5164870023727417,
                                      4.1609997068418885,
                                      3,
                                      302 };
    draw_each(state, out);
    for (int i = 0; i < DRAWS; i++)
        expect_near(out[i], expected[i], i == 3 || i == 4 ? 1e-6 : 1e-14, i);
}

__global__ void draw_pieces(curandStateMtgp32_t *states, float *out)
{
    unsigned unit = threadIdx.y * blockDim.x + threadIdx.x;
    for (int row = 0; row < 5; row++)
        out[(row * gridDim.x + blockIdx.x) * 256 + unit] = curand_uniform(&states[blockIdx.x]);
}

CASE(mtgp32_states_give_what_the_generators_do)
{
    const unsigned long long seed = 0x1234567fffffff0;
    auto *sets = allocate<mtgp32_kernel_params_t>(1);
    auto *states = allocate<curandStateMtgp32_t>(192);
    float *expected = allocate<float>(5 * 192 * 256), *out = allocate<float>(5 * 192 * 256);
    CHECK(sizeof *sets == 40804 && sizeof *states == 4112);
    DONE(curandMakeMTGP32Constants(mtgp32dc_params_fast_11213, sets));
    for (int blocks : { 64, 192 }) {
        size_t count = 5 * blocks * 256;
        DONE(curandMakeMTGP32KernelState(states, mtgp32dc_params_fast_11213, sets, blocks, seed));
        draw_pieces<<<blocks, dim3(64, 4)>>>(states, expected);
        for (auto create : { curandCreateGeneratorHost, curandCreateGenerator }) {
            curandGenerator_t twister;
            memset(out, 0, count * sizeof *out);
            DONE(create(&twister, CURAND_RNG_PSEUDO_MTGP32));
            DONE(curandSetPseudoRandomGeneratorSeed(twister, seed));
            if (blocks == 64)
                DONE(curandSetGeneratorOrdering(twister, CURAND_ORDERING_PSEUDO_LEGACY));
            DONE(curandGenerateUniform(twister, out, 301));
            DONE(curandGenerateUniform(twister, out + 301, count - 301));
            OK(cudaDeviceSynchronize());
            CHECK(memcmp(out, expected, count * sizeof *out) == 0);
            DONE(curandDestroyGenerator(twister));
        }
    }
}

/* With parameters that are made up, since a build may have any. */
CASE(mtgp32_has_nvidias_recurrence)
{
    static mtgp32_params_fast_t made_up[CURAND_NUM_MTGP32_PARAMS];
    made_up[1] = { 11213, 70, 11, 3 };
    made_up[0] = { 11213 }, made_up[0].mask = 0xfff80000;
    for (unsigned i = 0; i < 16; i++)
        made_up[1].tbl[i] = i * 0x9e3779b9, made_up[1].tmp_tbl[i] = i * 0x85ebca6b;
    auto *sets = allocate<mtgp32_kernel_params_t>(1);
    auto *states = allocate<curandStateMtgp32_t>(2);
    DONE(curandMakeMTGP32Constants(made_up, sets));
    DONE(curandMakeMTGP32KernelState(states, made_up, sets, 2, 0x1234567fffffff0));
    for (int i = 0; i < 2000; i++)
        curand_mtgp32_specific(states + 1, 0, 1);
    double out[DRAWS], expected[] = { 3297211959, 0.82048338651657104, 0.58280211477540433,
                                      0.52137727, -0.049217191, 1.8089206378958955, 10, 336 };
    draw_each(states[1], out);
    for (int i = 0; i < DRAWS; i++)
        expect_near(out[i], expected[i], i == 3 || i == 4 ? 1e-6 : 1e-14, i);
}

__global__ void draw_discrete(curandDiscreteDistribution_t distribution, unsigned *out)
{
    curandState state;
    curand_init(0, threadIdx.x, 0, &state);
    out[threadIdx.x] = curand_discrete(&state, distribution);
}

CASE(a_distribution_gives_what_the_generator_does)
{
    unsigned *out = allocate<unsigned>(UNITS), expected[UNITS];
    curandDiscreteDistribution_t distribution;
    curandGenerator_t host;
    DONE(curandCreatePoissonDistribution(1500, &distribution));
    draw_discrete<<<1, UNITS>>>(distribution, out);
    DONE(curandDestroyDistribution(distribution));
    DONE(curandCreateGeneratorHost(&host, CURAND_RNG_PSEUDO_XORWOW));
    DONE(curandGeneratePoisson(host, expected, UNITS, 1500));
    DONE(curandDestroyGenerator(host));
    OK(cudaDeviceSynchronize());
    CHECK(memcmp(out, expected, sizeof expected) == 0);
}
