/* What nvcc takes and clang does not. */
#include "check.h"

#include <array>
#include <vector>

static int *cleared(int count)
{
    int *values;
    OK(cudaMallocManaged(&values, count * sizeof(int)));
    return (int *)memset(values, 0, count * sizeof(int));
}

struct Scratch {
    int total, parts[32];
};
extern __shared__ Scratch scratch;

template <class Layout> __global__ void reverse_in_struct(int *out)
{
    extern __shared__ Layout same;
    scratch.parts[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = same.parts[31 - threadIdx.x];
}

CASE(a_struct_lies_over_dynamic_shared_memory)
{
    int *out = cleared(32);
    reverse_in_struct<Scratch><<<1, 32, sizeof(Scratch)>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(out[0] == 31 && out[31] == 0);
}

extern __shared__ int early, late[4];
__device__ int both() { return 10 * early + late[0]; }
__shared__ int early, late[4];

__global__ void fill_both(int *out)
{
    early = 1, late[0] = 2;
    *out = both();
}

CASE(a_shared_variable_that_is_declared_first_keeps_its_own_memory)
{
    int *out = cleared(1);
    fill_both<<<1, 1>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(*out == 12);
}

template <class Score> struct Best {
    Score score = -1;
    int at = -1;
};

template <class Score> __global__ void reverse_bests(int *out)
{
    __shared__ __align__(64) Best<Score> bests[2][16],
        first, *chosen;
    // Not used; it has the other order of words
    Best<int> __shared__ last;
    __shared__ alignas(double) char raw[8];
    static_assert(__is_same(decltype(bests), Best<Score>[2][16]), "it has its declared type");
    static_assert(__is_same(decltype(chosen), Best<Score> *), "likewise");
    static_assert(__is_same(decltype((first)), Best<Score> &), "it is an lvalue");
    bests[threadIdx.x / 16][threadIdx.x % 16] = { 0, int(threadIdx.x + 100 * blockIdx.x) };
    if (threadIdx.x == 0)
        first.at = (size_t)bests % 64 + (size_t)raw % 8 + !__isShared(bests);
    __syncthreads();
    auto get = [=](int i) { return bests[i / 16][i % 16].at + first.at; };
    out[32 * blockIdx.x + threadIdx.x] = get(31 - threadIdx.x);
}

CASE(a_shared_variable_runs_no_constructor)
{
    int *out = cleared(64);
    reverse_bests<double><<<2, 32>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(out[0] == 31 && out[63] == 100);
    reverse_bests<char><<<1, 32>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(out[1] == 30);
}

template <class Value> struct Counter {
    Value value;
    __device__ Counter(Value start);
    __device__ const Value *place() const;
    __host__ __device__ int operator()(int more);
    template <class Other> __device__ Other as();
};
template <class Value> Counter<Value>::Counter(Value start) : value(start) {}
template <class Value> const Value *Counter<Value>::place() const { return &value; }
template <class Value> int Counter<Value>::operator()(int more) { return value + more; }
template <class Value> template <class Other> Other Counter<Value>::as() { return value; }

__global__ void count(int *out);
void count(int *out)
{
    Counter<int> counter(threadIdx.x + 1);
    *out = *counter.place() + counter(10) + counter.as<char>();
}
template <int> __global__ void unused() {}
template void unused<1>();

CASE(a_definition_has_the_qualifiers_of_its_declaration)
{
    int *out = cleared(1);
    count<<<1, 1>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(*out == 13);
}

#ifdef __CUDA_ARCH__
#define UNROLLED #pragma unroll
#define FAIL() __trap()
__device__ int only_here() { return 2; }
#else
#define UNROLLED
#define FAIL() throw 1
#endif

static __device__ int checked(int value)
{
    if (value < 0)
        FAIL(); // }
#define AFTER_THE_BODY 4
    return value;
}

[[nodiscard]] __device__ constexpr int positive(int value)
{
    if (value <= 0)
        FAIL();
    return value;
}

#include "guides.cuh"

__global__ void deduce(int *out)
{
    Holder held{ *out };
    std::array values{ 1, only_here() };
    static_assert(positive(2) == 2);
    UNROLLED
    for (int i = 0; i < 2; i++)
        out[i] = checked(values[i]) * sizeof held;
}

CASE(guides_pragmas_and_bodies_for_the_device_alone)
{
    int *out = cleared(2);
    deduce<<<1, 1>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(out[0] == 8 && out[1] == 4 * AFTER_THE_BODY);
}

__global__ void add_lane_and_thread(int *out)
{
    asm("{ .reg .u32 t; mov.u32 t, %%tid.x;"
        "  mov.u32 %0, %laneid; add.u32 %0, %0, t; }" : "=r"(out[threadIdx.x]));
}

CASE(a_special_register_with_one_percent_sign)
{
    int *out = cleared(34);
    add_lane_and_thread<<<1, 34>>>(out);
    OK(cudaDeviceSynchronize());
    CHECK(out[33] == 34);
}

auto array(int first) -> std::array<int, 2>;
auto array(int first) -> std::array<int, 2> { return { first, rand() }; }

CASE(what_only_looks_like_the_dialect_stays)
{
    const char *text = R"(
#define UNROLLED #pragma unroll
)";
    CHECK(strstr(text, "#pragma unroll") && array(3)[0] == 3);
}

CASE(an_array_of_any_length_starts_as_zero)
{
    for (int length = 100; length < 103; length++) {
        double sums[length] = { 0.0 }, one = 1, table[2][length] = { { 0 } };
        CHECK(sums[length - 1] == 0 && table[1][50] == 0 && one == 1);
        memset(sums, 1, sizeof sums), memset(table, 1, sizeof table);
    }
}

template <class Value> struct Box {
    Value value;
#pragma nv_exec_check_disable
    __host__ __device__ int size() const { return value.size(); }
};
template struct Box<std::vector<int>>;

struct Functor {
    __device__ void operator()() const {}
};

CASE(host_code_knows_a_device_lambda)
{
    int factor = 4;
    auto on_device = [=] __device__(int x, const Scratch &) { return x * factor; };
    auto changing = [=] __device__() mutable { factor++; };
    auto on_both = [] __host__ __device__(int) {};
    auto plain = [](Scratch) noexcept {};
    auto generic = [](auto x) { return x.anything; };
#define IS_DEVICES(value) __nv_is_extended_device_lambda_closure_type(decltype(value))
    static_assert(IS_DEVICES(on_device) && IS_DEVICES(changing));
    static_assert(!IS_DEVICES(on_both) && !IS_DEVICES(plain) && !IS_DEVICES(generic));
    static_assert(!IS_DEVICES(Functor()) && !IS_DEVICES(factor));
    CHECK(Box<std::vector<int>>().size() == 0);
}

static int set_unless_null(int *place)
{
    if (!place)
        return;
    return *place = 1;
}

CASE(a_return_without_its_value_is_only_a_warning)
{
    CHECK(set_unless_null(cleared(1)) == 1);
}
