/* The order in which libcurand gives numbers, for its kernels and its host generators.
 *
 * A pseudorandom generator has some thousands of subsequences, which take turns. In its turn one
 * gives a number, or a pair of normal ones; Philox always gives four. Engine and kind are constants
 * wherever these functions are used, so each use keeps one path. */
#pragma once

#include <kiln/random/distributions.h>
#include <kiln/random/jumps.h>

#include <stdbool.h>

/* clang-format off */
#define FOR_EACH_PSEUDO_ENGINE(each, ...)                                                          \
    each(XORWOW, __VA_ARGS__) each(MRG, __VA_ARGS__) each(PHILOX, __VA_ARGS__)
#define FOR_EACH_SOBOL_ENGINE(each, ...) each(SOBOL32, __VA_ARGS__) each(SOBOL64, __VA_ARGS__)
#define FOR_EACH_KIND(engine, each)                                                                \
    each(engine, BITS) each(engine, UNIFORM) each(engine, UNIFORM_DOUBLE) each(engine, POISSON)    \
    each(engine, ROUNDED_NORMAL) each(engine, NORMAL) each(engine, NORMAL_DOUBLE)                  \
    each(engine, LOG_NORMAL) each(engine, LOG_NORMAL_DOUBLE)

enum engine { XORWOW, MRG, PHILOX, MTGP32, MT19937, SOBOL32, SOBOL64, ENGINE_COUNT };
enum kind {
    BITS, UNIFORM, UNIFORM_DOUBLE, POISSON,
    /* From here on they are drawn in pairs. */
    ROUNDED_NORMAL, NORMAL, NORMAL_DOUBLE, LOG_NORMAL, LOG_NORMAL_DOUBLE, KIND_COUNT
};
/* clang-format on */

/* After a state's six words, the second of a pair waits for the next turn that rounds one. */
enum { SPARE = 6, HAS_SPARE, STATE_WORDS };

enum { RANDOM_BLOCK = 256 };

struct random_request {
    void *out;
    unsigned long long count; /* For Sobol, in each dimension. */
    unsigned long long seed;
    /* The turns or points that have gone before, and the numbers of this first turn. */
    unsigned long long position;
    unsigned used;
    bool has_own_seeds; /* In place of subsequences. */
    /* Of pseudorandom engines, the states: all first words, then all second ones, and so on. Of
     * Sobol, the direction vectors. */
    void *states;
    unsigned subsequences; /* Or dimensions, or a twister's blocks. */
    struct curandDiscreteDistribution_st distribution;
};

/* Philox keeps only the count of its blocks, in two words. */
struct source {
    unsigned subsequence, words[STATE_WORDS];
    uint4 block;
    int unread;
};

__KILN_RANDOM bool is_twister(enum engine engine)
{
    return engine == MTGP32 || engine == MT19937;
}

__KILN_RANDOM int words_of_state(enum engine engine, enum kind kind)
{
    return engine == PHILOX ? 2 : kind == ROUNDED_NORMAL ? STATE_WORDS : SPARE;
}

__KILN_RANDOM unsigned numbers_in_turn(enum engine engine, enum kind kind)
{
    return engine == PHILOX ? 4 : engine < PHILOX && kind >= NORMAL ? 2 : 1;
}

__KILN_RANDOM unsigned long long count_turns(enum engine engine, enum kind kind,
                                             const struct random_request *r)
{
    return (r->used + r->count + numbers_in_turn(engine, kind) - 1) / numbers_in_turn(engine, kind);
}

__KILN_RANDOM struct source load_source(enum engine engine, enum kind kind,
                                        const struct random_request *r, unsigned subsequence)
{
    struct source source = { subsequence };
    for (int i = 0; i < words_of_state(engine, kind); i++)
        source.words[i] = ((unsigned *)r->states + i * r->subsequences)[subsequence];
    return source;
}

__KILN_RANDOM void save_source(enum engine engine, enum kind kind, const struct random_request *r,
                               const struct source *source)
{
    for (int i = 0; i < words_of_state(engine, kind); i++)
        ((unsigned *)r->states + i * r->subsequences)[source->subsequence] = source->words[i];
}

/* An offset counts turns of plain bits, whatever is drawn afterwards. */
__KILN_RANDOM void seed_source(enum engine engine, const struct random_request *r,
                               unsigned subsequence)
{
    const unsigned seed_stride = 3133713; /* cuRAND's, for CURAND_ORDERING_PSEUDO_SEEDED. */
    unsigned long long steps =
        r->position / r->subsequences + (subsequence < r->position % r->subsequences);
    struct source source = { subsequence, { (unsigned)steps, (unsigned)(steps >> 32) } };
    unsigned *w = source.words;
    if (engine == XORWOW) {
        unsigned own = r->has_own_seeds ? subsequence : 0;
        __kiln_xorwow_seed(w, w + 1, r->seed + (unsigned long long)own * seed_stride);
        __kiln_xorwow_jump(w, w + 1, __KILN_SUBSEQUENCES, subsequence - own);
        __kiln_xorwow_jump(w, w + 1, __KILN_STEPS, steps);
    } else if (engine == MRG) {
        __kiln_mrg_seed(w, w + 3, r->seed);
        __kiln_mrg_jump(w, w + 3, __KILN_SUBSEQUENCES, subsequence);
        __kiln_mrg_jump(w, w + 3, __KILN_STEPS, steps);
    }
    save_source(engine, ROUNDED_NORMAL, r, &source);
}

__KILN_RANDOM unsigned draw_word(enum engine engine, const struct random_request *r,
                                 struct source *s)
{
    unsigned *w = s->words;
    if (engine == XORWOW)
        return __kiln_xorwow_next(w, w + 1);
    if (engine == MRG)
        return __kiln_mrg_bits(__kiln_mrg_next(w, w + 3));
    if (s->unread == 0) {
        uint4 counter = { w[0], w[1], s->subsequence, 0 };
        uint2 key = { (unsigned)r->seed, (unsigned)(r->seed >> 32) };
        s->block = __kiln_philox(counter, key);
        s->unread = 4;
        w[1] += ++w[0] == 0;
    }
    unsigned word = s->block.x;
    s->block.x = s->block.y, s->block.y = s->block.z, s->block.z = s->block.w;
    s->unread--;
    return word;
}

__KILN_RANDOM double draw_double(enum engine engine, const struct random_request *r,
                                 struct source *s)
{
    if (engine == MRG)
        return __kiln_mrg_uniform(__kiln_mrg_next(s->words, s->words + 3));
    unsigned first = draw_word(engine, r, s);
    return __kiln_uniform_of_words(first, draw_word(engine, r, s));
}

__KILN_RANDOM float draw_float(enum engine engine, const struct random_request *r, struct source *s)
{
    if (engine == MRG)
        return (float)draw_double(engine, r, s);
    return __kiln_uniform(draw_word(engine, r, s));
}

__KILN_RANDOM float2 draw_normal_pair(enum engine engine, const struct random_request *r,
                                      struct source *s)
{
    float tail = draw_float(engine, r, s);
    return __kiln_normal_pair(tail, draw_float(engine, r, s));
}

__KILN_RANDOM float draw_single_normal(enum engine engine, const struct random_request *r,
                                       struct source *s)
{
    float2 pair;
    if (s->words[HAS_SPARE]) {
        __builtin_memcpy(&pair.x, &s->words[SPARE], sizeof pair.x);
    } else {
        pair = draw_normal_pair(engine, r, s);
        __builtin_memcpy(&s->words[SPARE], &pair.y, sizeof pair.y);
    }
    s->words[HAS_SPARE] ^= 1;
    return pair.x;
}

__KILN_RANDOM bool is_double(enum kind kind)
{
    return kind == UNIFORM_DOUBLE || kind == NORMAL_DOUBLE || kind == LOG_NORMAL_DOUBLE;
}

/* A number of any kind but 64 bits is held as a double, which is exact and costs nothing: the
 * compiler cancels the conversion against the one here. */
__KILN_RANDOM void put(enum kind kind, const struct random_request *r, unsigned long long index,
                       double number)
{
    if (is_double(kind))
        ((double *)r->out)[index] = number;
    else if (kind == BITS || kind == POISSON || kind == ROUNDED_NORMAL)
        ((unsigned *)r->out)[index] = (unsigned)number;
    else
        ((float *)r->out)[index] = (float)number;
}

__KILN_RANDOM double shape_normal(enum kind kind, const struct random_request *r, double normal)
{
    double mean = r->distribution.mean, stddev = r->distribution.stddev;
    if (kind == ROUNDED_NORMAL)
        return __kiln_round_normal(mean, stddev, normal);
    if (is_double(kind))
        return kind == NORMAL_DOUBLE ? mean + stddev * normal : exp(mean + stddev * normal);
    float scaled = (float)mean + (float)stddev * (float)normal;
    return kind == NORMAL ? scaled : expf(scaled);
}

/* One number, or two of the normal kinds. */
__KILN_RANDOM void draw(enum engine engine, enum kind kind, const struct random_request *r,
                        struct source *s, double *numbers)
{
    if (kind == BITS) {
        numbers[0] = draw_word(engine, r, s);
    } else if (kind == UNIFORM) {
        numbers[0] = draw_float(engine, r, s);
    } else if (kind == UNIFORM_DOUBLE) {
        numbers[0] = draw_double(engine, r, s);
    } else if (kind == POISSON) {
        double uniform = __kiln_uniform_of_word(draw_word(engine, r, s));
        numbers[0] = __kiln_look_up(&r->distribution, uniform);
    } else if (kind == ROUNDED_NORMAL && engine != PHILOX) {
        numbers[0] = shape_normal(kind, r, draw_single_normal(engine, r, s));
    } else if (is_double(kind)) {
        double tail = draw_double(engine, r, s);
        double2 pair = __kiln_normal_pair_double(tail, draw_double(engine, r, s));
        numbers[0] = shape_normal(kind, r, pair.x), numbers[1] = shape_normal(kind, r, pair.y);
    } else {
        float2 pair = draw_normal_pair(engine, r, s);
        numbers[0] = shape_normal(kind, r, pair.x), numbers[1] = shape_normal(kind, r, pair.y);
    }
}

/* A turn of Philox that the request ends in leaves the state as it was, and the next one repeats
 * it. */
__KILN_RANDOM void take_turn(enum engine engine, enum kind kind, const struct random_request *r,
                             struct source *source, unsigned long long turn)
{
    const unsigned width = numbers_in_turn(engine, kind);
    struct source next = *source;
    next.unread = 0;
    double numbers[4];
#pragma GCC unroll 4
    for (unsigned i = 0; i < width; i += kind >= ROUNDED_NORMAL ? 2 : 1)
        draw(engine, kind, r, &next, numbers + i);

    unsigned long long start = turn * width, first = start - r->used;
    bool is_finished = engine != PHILOX || start + width <= r->used + r->count;
    if (engine != PHILOX || (is_finished && start >= r->used)) {
#pragma GCC unroll 4
        for (unsigned i = 0; i < width; i++)
            put(kind, r, first + i, numbers[i]);
    } else {
#pragma GCC unroll 4
        for (unsigned i = 0; i < width; i++)
            if (first + i < r->count)
                put(kind, r, first + i, numbers[i]);
    }
    if (is_finished)
        *source = next;
}

__KILN_RANDOM unsigned poisson_of(const struct random_request *r, double uniform)
{
    return r->distribution.aliases ? __kiln_look_up(&r->distribution, uniform)
                                   : __kiln_search(&r->distribution, uniform);
}

/* Sobol's sequences and the twisters make each number from one word. The roundings that differ
 * among them are those of NVIDIA's host generators. */
__KILN_RANDOM void put_word(enum engine engine, enum kind kind, const struct random_request *r,
                            unsigned long long place, unsigned word)
{
    double number;
    if (kind == BITS)
        number = word;
    else if (kind == UNIFORM && engine != MT19937)
        number = __kiln_uniform(word);
    else if (kind == UNIFORM || kind == UNIFORM_DOUBLE)
        number = __kiln_uniform_of_word(word) - (engine == MT19937 ? __KILN_WORD_UNIT / 2 : 0);
    else if (kind == POISSON)
        number = poisson_of(r, __kiln_uniform_of_word(word));
    else if (kind == ROUNDED_NORMAL && engine == MT19937)
        number = shape_normal(NORMAL, r, __kiln_normal_of_word(word)) + 0.5;
    else if (kind == NORMAL || kind == LOG_NORMAL || (kind == NORMAL_DOUBLE && engine == MTGP32))
        number = shape_normal(kind, r, __kiln_normal_of_word(word));
    else
        number = shape_normal(kind, r, __kiln_normal_double_of_word(word));
    put(kind, r, place, number);
}

__KILN_RANDOM void put_long(enum kind kind, const struct random_request *r,
                            unsigned long long place, unsigned long long bits)
{
    double uniform = __kiln_uniform_of_mantissa(bits >> 11);
    if (kind == BITS)
        ((unsigned long long *)r->out)[place] = bits;
    else if (kind == UNIFORM || kind == NORMAL || kind == LOG_NORMAL)
        put_word(SOBOL64, kind, r, place, (unsigned)(bits >> 32));
    else if (kind == UNIFORM_DOUBLE || kind == POISSON)
        put(kind, r, place, kind == POISSON ? poisson_of(r, uniform) : uniform);
    else
        put(kind, r, place, shape_normal(kind, r, __kiln_normal_double_of_long(bits)));
}

/* All points of the first dimension come first. */
__KILN_RANDOM void put_point(enum engine engine, enum kind kind, const struct random_request *r,
                             unsigned dimension, unsigned long long point)
{
    unsigned long long index = r->position + point, place = dimension * r->count + point;
    unsigned long long last = r->position + r->count - 1;
    int length = last < r->position ? 64 : 64 - __builtin_clzll(last | 1);
    if (engine == SOBOL32)
        put_word(engine, kind, r, place,
                 __kiln_sobol32((unsigned *)r->states + 32 * dimension, (unsigned)index,
                                length < 32 ? length : 32));
    else
        put_long(kind, r, place,
                 __kiln_sobol64((unsigned long long *)r->states + 64 * dimension, index, length));
}
