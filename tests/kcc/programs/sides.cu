/* Host and device code read different text here, and must still agree. Every case exits with 0.
 * The test defines FROM_FLAG and its like through the host's compiler. */
#include "check.h"

#include "found_by_path.h"
#include "found_by_quote.h"

#include <random>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define MACROS                                                                                     \
    EXPANDED(__AVX2__ __FMA__ __SSE4_2__ __ARM_FEATURE_CRC32 __OPTIMIZE__ __NO_INLINE__ _OPENMP    \
                 _REENTRANT __PIC__ __FAST_MATH__ __FINITE_MATH_ONLY__ __EXCEPTIONS __cplusplus    \
                     __BIGGEST_ALIGNMENT__ __KILN__ FROM_FLAG FROM_WP(2) BY_PATH BY_QUOTE)

__global__ void spell(char *out)
{
    memcpy(out, MACROS, sizeof MACROS);
}

CASE(both_sides_have_the_macros_of_the_hosts_flags)
{
    char *text;
    OK(cudaMallocManaged(&text, 1024));
    spell<<<1, 1>>>(text);
    OK(cudaDeviceSynchronize());
    fprintf(stderr, "host: %s\ndevice: %s\n", MACROS, text);
    CHECK(strcmp(text, MACROS) == 0 && !strstr(text, "FROM_") && !strstr(text, "_OPENMP"));
}

#ifdef __CUDA_ARCH__
#define ON_HOST(...)
#define ON_DEVICE(...) __VA_ARGS__
#else
#define ON_HOST(...) __VA_ARGS__
#define ON_DEVICE(...)
#endif

__managed__ int result;

template <class Function> __global__ void evaluate(Function function)
{
    result = function();
}

template <class Function> int value_of(Function function)
{
    evaluate<<<1, 1>>>(function);
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
    return result;
}

#define RETURNS(number) CHECK(value_of([] __device__ { return number; }) == number)
#define RETURNS_FOUR(n) RETURNS(n), RETURNS(n + 1), RETURNS(n + 2), RETURNS(n + 3)

CASE(a_lambda_of_one_side_shifts_no_other)
{
    ON_HOST([] {}());
    RETURNS(1);
    RETURNS(2);
    ON_DEVICE([] {}(), [] {}(), [] {}());
    RETURNS(3);
    RETURNS(4);
}

/* Their numbers pass from one digit to two at different lambdas. */
#define MANY() ON_HOST([] {}(), [] {}(), ) RETURNS_FOUR(10), RETURNS_FOUR(20), RETURNS_FOUR(30)

CASE(lambdas_of_one_macro_keep_their_order)
{
    MANY();
}

template <class Function> int plus_one(Function function)
{
    ON_DEVICE([] {}());
    return value_of([=] __device__ { return function() + 1; });
}

template <int N> void check_instance()
{
    ON_HOST([] {}());
    RETURNS(N);
    if (false)
        plus_one([] __device__ { return -1; });
    CHECK(plus_one([] __device__ { return 2 * N; }) == 2 * N + 1);
    CHECK(plus_one([] __device__ { return 3 * N; }) == 3 * N + 1);
}

CASE(lambdas_in_templates_and_in_lambdas_are_not_shifted)
{
    check_instance<5>();
    check_instance<7>();
    ON_HOST([] {}());
    [] { RETURNS(8); }();
    [] {
        ON_HOST([] {}());
        RETURNS(9);
    }();
}

ON_HOST(auto host_only = [] {};)
auto first = [] __device__ { return 1; };
auto second = [] __device__ { return 2; };

CASE(lambdas_at_namespace_scope_and_local_classes_are_not_shifted)
{
    CHECK(value_of(first) == 1 && value_of(second) == 2);
    ON_HOST({ struct local {} unused; })
    {
        struct local {
            __device__ int operator()() { return 3; }
        };
        CHECK(value_of(local()) == 3);
    }
    {
        struct local {
            __device__ int operator()() { return 4; }
        };
        CHECK(value_of(local()) == 4);
    }
}

struct with_a_note {
    int value;
    ON_HOST(const char *note;)
    __device__ int operator()() { return value; }
};

__device__ int scratch[ON_DEVICE(2 *) 8];

CASE(differences_that_do_no_harm_are_allowed)
{
    int five = 5, six = 6;
    CHECK(value_of(with_a_note{ 4 }) == 4);
    CHECK(value_of([=] __host__ __device__ { return five ON_HOST(+six); }) == 5);
    OK(cudaMemcpyToSymbol(scratch, &six, sizeof six));
#ifdef __CUDA_ARCH__
    auto twice = [] __device__ { return 7; };
#else
    auto twice = [] __device__ { return 0; };
#endif
    CHECK(value_of(twice) == 7);
}
