/* cuRAND's device API. Host code can call it too. States have the members and layouts of NVIDIA's,
 * since programs save them, and some read them. */
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include <curand.h>
#include <kiln/random/distributions.h>
#include <kiln/random/jumps.h>
#include <kiln/random/poisson.h>
#include <kiln/random/twisters.h>

#define CURAND_2POW32_INV ((float)__KILN_WORD_UNIT)
#define CURAND_2POW32_INV_DOUBLE __KILN_WORD_UNIT
#define CURAND_2POW53_INV_DOUBLE __KILN_MANTISSA_UNIT

/* Normal numbers come in pairs. The second is kept here, and the flag says of which kind it is. */
#define __KILN_SPARE_NORMALS                                                                       \
    int boxmuller_flag, boxmuller_flag_double;                                                     \
    float boxmuller_extra;                                                                         \
    double boxmuller_extra_double;

namespace __kiln
{

enum spare_kind { no_spare, spare_normal, spare_log_normal };

template <class _Real, class _Draw>
__KILN_RANDOM _Real one_of_pair(int &flag, _Real &spare, spare_kind kind, _Draw draw)
{
    if (flag == kind) {
        flag = no_spare;
        return spare;
    }
    auto pair = draw();
    flag = kind;
    spare = pair.y;
    return pair.x;
}

__KILN_RANDOM float2 log_normal(float2 normal, float mean, float stddev)
{
    return { expf(mean + stddev * normal.x), expf(mean + stddev * normal.y) };
}

__KILN_RANDOM double2 log_normal(double2 normal, double mean, double stddev)
{
    return { exp(mean + stddev * normal.x), exp(mean + stddev * normal.y) };
}

template <class _Four, class _Two> __KILN_RANDOM _Four join(_Two first, _Two second)
{
    return { first.x, first.y, second.x, second.y };
}

__KILN_RANDOM uint4 round_normals(double mean, double stddev, double4 n)
{
    return { __kiln_round_normal(mean, stddev, n.x), __kiln_round_normal(mean, stddev, n.y),
             __kiln_round_normal(mean, stddev, n.z), __kiln_round_normal(mean, stddev, n.w) };
}

/* The means at which cuRAND changes its method for Poisson's distribution. */
enum { rejection_from = 64, normal_above = 4000, quasi_normal_from = 1000 };

} // namespace __kiln

/* XORWOW --------------------------------------------------------------------------------------- */

struct curandStateXORWOW {
    unsigned d, v[5];
    __KILN_SPARE_NORMALS
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;

__KILN_RANDOM void skipahead(unsigned long long n, curandStateXORWOW_t *state)
{
    curandStateXORWOW_t copy = *state;
    __kiln_xorwow_jump(&copy.d, copy.v, __KILN_STEPS, n);
    *state = copy;
}

__KILN_RANDOM void skipahead_sequence(unsigned long long n, curandStateXORWOW_t *state)
{
    curandStateXORWOW_t copy = *state;
    __kiln_xorwow_jump(&copy.d, copy.v, __KILN_SUBSEQUENCES, n);
    *state = copy;
}

__KILN_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                               unsigned long long offset, curandStateXORWOW_t *state)
{
    curandStateXORWOW_t fresh = {};
    __kiln_xorwow_seed(&fresh.d, fresh.v, seed);
    skipahead_sequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

__KILN_RANDOM unsigned curand(curandStateXORWOW_t *state)
{
    return __kiln_xorwow_next(&state->d, state->v);
}

__KILN_RANDOM float curand_uniform(curandStateXORWOW_t *state)
{
    return __kiln_uniform(curand(state));
}

__KILN_RANDOM double curand_uniform_double(curandStateXORWOW_t *state)
{
    unsigned first = curand(state);
    return __kiln_uniform_of_words(first, curand(state));
}

__KILN_RANDOM double2 curand_normal2_double(curandStateXORWOW_t *state)
{
    double tail = curand_uniform_double(state);
    return __kiln_normal_pair_double(tail, curand_uniform_double(state));
}

/* MRG32k3a ------------------------------------------------------------------------------------- */

struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    __KILN_SPARE_NORMALS
};
typedef curandStateMRG32k3a curandStateMRG32k3a_t;

__KILN_RANDOM void skipahead(unsigned long long n, curandStateMRG32k3a_t *state)
{
    __kiln_mrg_jump(state->s1, state->s2, __KILN_STEPS, n);
}

__KILN_RANDOM void skipahead_subsequence(unsigned long long n, curandStateMRG32k3a_t *state)
{
    __kiln_mrg_jump(state->s1, state->s2, __KILN_SUBSEQUENCES, n);
}

__KILN_RANDOM void skipahead_sequence(unsigned long long n, curandStateMRG32k3a_t *state)
{
    __kiln_mrg_jump(state->s1, state->s2, __KILN_SEQUENCES, n);
}

__KILN_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                               unsigned long long offset, curandStateMRG32k3a_t *state)
{
    curandStateMRG32k3a_t fresh = {};
    __kiln_mrg_seed(fresh.s1, fresh.s2, seed);
    skipahead_subsequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

__KILN_RANDOM unsigned curand(curandStateMRG32k3a_t *state)
{
    return __kiln_mrg_bits(__kiln_mrg_next(state->s1, state->s2));
}

__KILN_RANDOM double curand_uniform_double(curandStateMRG32k3a_t *state)
{
    return __kiln_mrg_uniform(__kiln_mrg_next(state->s1, state->s2));
}

__KILN_RANDOM float curand_uniform(curandStateMRG32k3a_t *state)
{
    return (float)curand_uniform_double(state);
}

__KILN_RANDOM double2 curand_normal2_double(curandStateMRG32k3a_t *state)
{
    double tail = curand_uniform_double(state);
    return __kiln_normal_pair_double(tail, curand_uniform_double(state));
}

/* Philox4x32-10 -------------------------------------------------------------------------------- */

struct curandStatePhilox4_32_10 {
    uint4 ctr, output; /* The counter's upper half is the subsequence. */
    uint2 key;
    unsigned STATE; /* How many words of the output have been used. */
    __KILN_SPARE_NORMALS
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

__KILN_RANDOM uint4 curand_Philox4x32_10(uint4 counter, uint2 key)
{
    return __kiln_philox(counter, key);
}

namespace __kiln
{

__KILN_RANDOM void move_counter(curandStatePhilox4_32_10_t *state, unsigned long long subsequences,
                                unsigned long long blocks)
{
    uint4 &c = state->ctr;
    unsigned long long low = ((unsigned long long)c.y << 32 | c.x) + blocks;
    unsigned long long high = ((unsigned long long)c.w << 32 | c.z) + subsequences + (low < blocks);
    c = { (unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32) };
    state->output = __kiln_philox(c, state->key);
}

/* Selects, where an index would make a gather. */
__KILN_RANDOM unsigned pick(unsigned index, unsigned a, unsigned b, unsigned c, unsigned d)
{
    return index & 2 ? (index & 1 ? d : c) : (index & 1 ? b : a);
}

} // namespace __kiln

__KILN_RANDOM void skipahead(unsigned long long n, curandStatePhilox4_32_10_t *state)
{
    unsigned used = state->STATE + n % 4;
    state->STATE = used % 4;
    __kiln::move_counter(state, 0, n / 4 + used / 4);
}

__KILN_RANDOM void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10_t *state)
{
    __kiln::move_counter(state, n, 0);
}

__KILN_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                               unsigned long long offset, curandStatePhilox4_32_10_t *state)
{
    curandStatePhilox4_32_10_t fresh = {};
    fresh.key = { (unsigned)seed, (unsigned)(seed >> 32) };
    fresh.STATE = offset % 4;
    __kiln::move_counter(&fresh, subsequence, offset / 4);
    *state = fresh;
}

__KILN_RANDOM unsigned curand(curandStatePhilox4_32_10_t *state)
{
    uint4 words = state->output;
    unsigned used = state->STATE;
    state->STATE = (used + 1) % 4;
    if (used == 3)
        __kiln::move_counter(state, 0, 1);
    return __kiln::pick(used, words.x, words.y, words.z, words.w);
}

__KILN_RANDOM uint4 curand4(curandStatePhilox4_32_10_t *state)
{
    uint4 a = state->output;
    __kiln::move_counter(state, 0, 1);
    uint4 b = state->output;
    unsigned used = state->STATE;
    return { __kiln::pick(used, a.x, a.y, a.z, a.w), __kiln::pick(used, a.y, a.z, a.w, b.x),
             __kiln::pick(used, a.z, a.w, b.x, b.y), __kiln::pick(used, a.w, b.x, b.y, b.z) };
}

__KILN_RANDOM float curand_uniform(curandStatePhilox4_32_10_t *state)
{
    return __kiln_uniform(curand(state));
}

__KILN_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10_t *state)
{
    uint4 w = curand4(state);
    return { __kiln_uniform(w.x), __kiln_uniform(w.y), __kiln_uniform(w.z), __kiln_uniform(w.w) };
}

__KILN_RANDOM double curand_uniform_double(curandStatePhilox4_32_10_t *state)
{
    return __kiln_uniform_of_word(curand(state));
}

__KILN_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10_t *state)
{
    uint4 w = curand4(state);
    return { __kiln_uniform_of_words(w.x, w.y), __kiln_uniform_of_words(w.z, w.w) };
}

__KILN_RANDOM double4 curand_uniform4_double(curandStatePhilox4_32_10_t *state)
{
    double2 first = curand_uniform2_double(state);
    return __kiln::join<double4>(first, curand_uniform2_double(state));
}

__KILN_RANDOM double2 curand_normal2_double(curandStatePhilox4_32_10_t *state)
{
    double2 uniform = curand_uniform2_double(state);
    return __kiln_normal_pair_double(uniform.x, uniform.y);
}

/* What these three generators have in common --------------------------------------------------- */

#define __KILN_PSEUDORANDOM(State)                                                                 \
    __KILN_RANDOM float2 curand_normal2(State *state)                                              \
    {                                                                                              \
        float tail = curand_uniform(state);                                                        \
        return __kiln_normal_pair(tail, curand_uniform(state));                                    \
    }                                                                                              \
    __KILN_RANDOM float2 curand_log_normal2(State *state, float mean, float stddev)                \
    {                                                                                              \
        return __kiln::log_normal(curand_normal2(state), mean, stddev);                            \
    }                                                                                              \
    __KILN_RANDOM double2 curand_log_normal2_double(State *state, double mean, double stddev)      \
    {                                                                                              \
        return __kiln::log_normal(curand_normal2_double(state), mean, stddev);                     \
    }                                                                                              \
    __KILN_SINGLE_NORMALS(State, float, )                                                          \
    __KILN_SINGLE_NORMALS(State, double, _double)                                                  \
    __KILN_RANDOM unsigned curand_poisson(State *state, double lambda)                             \
    {                                                                                              \
        auto uniform = [=]() __KILN_FLAT { return curand_uniform(state); };                        \
        if (lambda > (int)__kiln::normal_above)                                                    \
            return __kiln_round_normal(lambda, sqrt(lambda), curand_normal_double(state));         \
        if (lambda >= (int)__kiln::rejection_from)                                                 \
            return __kiln::poisson_by_rejection((float)lambda, uniform);                           \
        return __kiln::poisson_by_product((float)lambda, uniform);                                 \
    }                                                                                              \
    __KILN_DISCRETE(State)

#define __KILN_SINGLE_NORMALS(State, real, suffix)                                                 \
    __KILN_RANDOM real curand_normal##suffix(State *state)                                         \
    {                                                                                              \
        return __kiln::one_of_pair(state->boxmuller_flag##suffix, state->boxmuller_extra##suffix,  \
                                   __kiln::spare_normal,                                           \
                                   [=]() __KILN_FLAT { return curand_normal2##suffix(state); });   \
    }                                                                                              \
    __KILN_RANDOM real curand_log_normal##suffix(State *state, real mean, real stddev)             \
    {                                                                                              \
        return __kiln::one_of_pair(state->boxmuller_flag##suffix, state->boxmuller_extra##suffix,  \
                                   __kiln::spare_log_normal, [=]() __KILN_FLAT {                   \
                                       return curand_log_normal2##suffix(state, mean, stddev);     \
                                   });                                                             \
    }

#define __KILN_DISCRETE(State)                                                                     \
    __KILN_RANDOM unsigned curand_discrete(State *state, curandDiscreteDistribution_t table)       \
    {                                                                                              \
        if (table->length)                                                                         \
            return __kiln_look_up(table, __kiln::uniform_of(curand(state)));                       \
        return __kiln_round_normal(table->mean, table->stddev, curand_normal_double(state));       \
    }

namespace __kiln
{

__KILN_RANDOM unsigned upper_word(unsigned word)
{
    return word;
}

__KILN_RANDOM unsigned upper_word(unsigned long long bits)
{
    return (unsigned)(bits >> 32);
}

__KILN_RANDOM double uniform_of(unsigned word)
{
    return __kiln_uniform_of_word(word);
}

__KILN_RANDOM double uniform_of(unsigned long long bits)
{
    return __kiln_uniform_of_mantissa(bits >> 11);
}

} // namespace __kiln

__KILN_PSEUDORANDOM(curandStateXORWOW_t)
__KILN_PSEUDORANDOM(curandStateMRG32k3a_t)
__KILN_PSEUDORANDOM(curandStatePhilox4_32_10_t)

/* Four at a time from Philox ------------------------------------------------------------------- */

__KILN_RANDOM float4 curand_normal4(curandStatePhilox4_32_10_t *state)
{
    float4 u = curand_uniform4(state);
    return __kiln::join<float4>(__kiln_normal_pair(u.x, u.y), __kiln_normal_pair(u.z, u.w));
}

__KILN_RANDOM double4 curand_normal4_double(curandStatePhilox4_32_10_t *state)
{
    double2 first = curand_normal2_double(state);
    return __kiln::join<double4>(first, curand_normal2_double(state));
}

__KILN_RANDOM float4 curand_log_normal4(curandStatePhilox4_32_10_t *state, float mean, float stddev)
{
    float4 n = curand_normal4(state);
    return __kiln::join<float4>(__kiln::log_normal(float2{ n.x, n.y }, mean, stddev),
                                __kiln::log_normal(float2{ n.z, n.w }, mean, stddev));
}

__KILN_RANDOM double4 curand_log_normal4_double(curandStatePhilox4_32_10_t *state, double mean,
                                                double stddev)
{
    double2 first = curand_log_normal2_double(state, mean, stddev);
    return __kiln::join<double4>(first, curand_log_normal2_double(state, mean, stddev));
}

__KILN_RANDOM uint4 curand_poisson4(curandStatePhilox4_32_10_t *state, double lambda)
{
    if (lambda > (int)__kiln::normal_above)
        return __kiln::round_normals(lambda, sqrt(lambda), curand_normal4_double(state));
    uint4 counts = {};
    for (int i = 0; i < 4; i++)
        counts = { counts.y, counts.z, counts.w, curand_poisson(state, lambda) };
    return counts;
}

__KILN_RANDOM uint4 curand_discrete4(curandStatePhilox4_32_10_t *state,
                                     curandDiscreteDistribution_t table)
{
    if (!table->length)
        return __kiln::round_normals(table->mean, table->stddev, curand_normal4_double(state));
    auto look_up = [=](unsigned word) { return __kiln_look_up(table, __kiln::uniform_of(word)); };
    uint4 w = curand4(state);
    return { look_up(w.x), look_up(w.y), look_up(w.z), look_up(w.w) };
}

/* Generators that make each number from one word ----------------------------------------------- */

#define __KILN_BY_INVERSION(State, bits, normal_double_of)                                         \
    __KILN_RANDOM float curand_uniform(State *state)                                               \
    {                                                                                              \
        return __kiln_uniform(__kiln::upper_word(curand(state)));                                  \
    }                                                                                              \
    __KILN_RANDOM double curand_uniform_double(State *state)                                       \
    {                                                                                              \
        return __kiln::uniform_of(curand(state));                                                  \
    }                                                                                              \
    __KILN_RANDOM float curand_normal(State *state)                                                \
    {                                                                                              \
        return __kiln_normal_of_word(__kiln::upper_word(curand(state)));                           \
    }                                                                                              \
    __KILN_RANDOM double curand_normal_double(State *state)                                        \
    {                                                                                              \
        return normal_double_of(curand(state));                                                    \
    }                                                                                              \
    __KILN_RANDOM float curand_log_normal(State *state, float mean, float stddev)                  \
    {                                                                                              \
        return expf(mean + stddev * curand_normal(state));                                         \
    }                                                                                              \
    __KILN_RANDOM double curand_log_normal_double(State *state, double mean, double stddev)        \
    {                                                                                              \
        return exp(mean + stddev * curand_normal_double(state));                                   \
    }                                                                                              \
    __KILN_RANDOM unsigned curand_poisson(State *state, double lambda)                             \
    {                                                                                              \
        if (lambda >= (int)__kiln::quasi_normal_from)                                              \
            return __kiln_round_normal(lambda, sqrt(lambda), curand_normal_double(state));         \
        double middle = curand_uniform_double(state) - (bits == 32 ? __KILN_WORD_UNIT / 2 : 0);    \
        return __kiln::poisson_by_inversion(lambda, middle);                                       \
    }                                                                                              \
    __KILN_DISCRETE(State)

/* MTGP32 --------------------------------------------------------------------------------------- */

/* All units of a block call it together. `n` of them, with the indices under it, share a state. */
__KILN_RANDOM unsigned __kiln_mtgp32_draw(curandStateMtgp32_t *state, unsigned index, unsigned n)
{
    unsigned offset = state->offset;
    unsigned word = __kiln_mtgp32_step(state->s, state->k, state->pIdx, offset + index);
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
    if (index == 0)
        state->offset = (offset + n) & MTGP32_STATE_MASK;
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
    return word;
}

__KILN_RANDOM unsigned curand_mtgp32_specific(curandStateMtgp32_t *state, unsigned char index,
                                              unsigned char n)
{
    return __kiln_mtgp32_draw(state, index, n);
}

__KILN_RANDOM unsigned curand(curandStateMtgp32_t *state)
{
#ifdef __CUDA_ARCH__
    unsigned index = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    return __kiln_mtgp32_draw(state, index, blockDim.x * blockDim.y * blockDim.z);
#else
    return __kiln_mtgp32_draw(state, 0, 1);
#endif
}

__KILN_BY_INVERSION(curandStateMtgp32_t, 32, __kiln_normal_double_of_word)

/* Sobol's sequences, plain and scrambled ------------------------------------------------------- */

#define __KILN_SOBOL(State, word, bits, normal_double_of)                                          \
    struct State {                                                                                 \
        word i, x, c; /* The index, its point and the scrambling constant. */                      \
        word direction_vectors[bits];                                                              \
    };                                                                                             \
    typedef State State##_t;                                                                       \
    __KILN_RANDOM void skipahead(word n, State *state)                                             \
    {                                                                                              \
        state->i += n;                                                                             \
        state->x = state->c ^ __kiln_sobol##bits(state->direction_vectors, state->i, bits);        \
    }                                                                                              \
    __KILN_RANDOM word curand(State *state)                                                        \
    {                                                                                              \
        word point = state->x, top = (word)1 << (bits - 1);                                        \
        state->x ^= state->direction_vectors[__builtin_ctzll(++state->i | top)];                   \
        return point;                                                                              \
    }                                                                                              \
    __KILN_BY_INVERSION(State, bits, normal_double_of)

#define __KILN_SOBOLS(word, bits, normal_double_of)                                                \
    __KILN_SOBOL(curandStateSobol##bits, word, bits, normal_double_of)                             \
    __KILN_SOBOL(curandStateScrambledSobol##bits, word, bits, normal_double_of)                    \
    __KILN_RANDOM void curand_init(const word *directions, word offset,                            \
                                   curandStateSobol##bits *state)                                  \
    {                                                                                              \
        __kiln::start_sobol(directions, (word)0, offset, state);                                   \
    }                                                                                              \
    __KILN_RANDOM void curand_init(const word *directions, word scramble, word offset,             \
                                   curandStateScrambledSobol##bits *state)                         \
    {                                                                                              \
        __kiln::start_sobol(directions, scramble, offset, state);                                  \
    }

namespace __kiln
{

template <class _Word, class _State>
__KILN_RANDOM void start_sobol(const _Word *directions, _Word scramble, _Word offset, _State *state)
{
    for (unsigned bit = 0; bit < 8 * sizeof(_Word); bit++)
        state->direction_vectors[bit] = directions[bit];
    state->i = 0;
    state->c = scramble;
    skipahead(offset, state);
}

} // namespace __kiln

__KILN_SOBOLS(unsigned, 32, __kiln_normal_double_of_word)
__KILN_SOBOLS(unsigned long long, 64, __kiln_normal_double_of_long)

#undef __KILN_SPARE_NORMALS
#undef __KILN_PSEUDORANDOM
#undef __KILN_SINGLE_NORMALS
#undef __KILN_DISCRETE
#undef __KILN_BY_INVERSION
#undef __KILN_SOBOL
#undef __KILN_SOBOLS

#endif
