/* The order in which libcurand gives the numbers of the Mersenne twisters, for its kernels and its
 * host generators.
 *
 * Numbers come in rows, and each block gives a piece of each row. A block of MTGP32 is one
 * sequence. One of MT19937 has 32 sequences, which give eight numbers each. Blocks count for
 * themselves how many numbers have gone, so that the replay of a graph goes on from there. */
#pragma once

#include <kiln/libraries/curand_turns.h>
#include <kiln/random/twisters.h>

#include <stddef.h>

#define FOR_EACH_TWISTER(each, ...) each(MTGP32, __VA_ARGS__) each(MT19937, __VA_ARGS__)

enum { PIECE = 256, TWISTER_BLOCK = 32, MTGP32_BLOCKS = 192, MT19937_BLOCKS = 256 };

/* The units of a block share its loops. On the host there is one, which takes four words at once
 * where speed matters. */
#ifdef __CUDA_ARCH__
#define UNITS TWISTER_BLOCK
#define UNIT threadIdx.x
#define MEET() __syncthreads()
typedef unsigned unit_words;
#else
#define UNITS 1
#define UNIT 0
#define MEET() (void)0
typedef unsigned unit_words __attribute__((vector_size(16), aligned(4), may_alias));
#endif
#define FOR_SHARE(i, count)                                                                        \
    for (size_t base_ = 0, i = UNIT; base_ < (count); base_ += UNITS, i = base_ + UNIT)

struct mtgp32_states {
    unsigned long long given[MTGP32_BLOCKS];
    unsigned rings[MTGP32_BLOCKS][MTGP32_STATE_SIZE];
    mtgp32_kernel_params_t sets;
};

enum {
    MT_WORDS = __KILN_MT_WORDS,
    MT_SEQUENCES = 32, /* In a block. */
    MT_RUN = PIECE / MT_SEQUENCES,
    MT_ROWS = MT_WORDS / MT_RUN, /* From one twist to the next. */
    MT_JUMPS = 9,
    MT_MAX_TERMS = 10496,
    MT_END_OF_TERMS = 0xffff,
};

struct mt19937_states {
    unsigned long long given[MT19937_BLOCKS];
    unsigned words[MT19937_BLOCKS][MT_WORDS][MT_SEQUENCES];
    /* The rising exponents of polynomials that jump to the next sequence, and then over 1, 2, 4 and
     * so on blocks. */
    unsigned short jumps[MT_JUMPS][MT_MAX_TERMS];
    unsigned short order[MT_ROWS][MT_RUN]; /* Which word each number of a sequence is. */
};

/* A jump goes through the sequence a page at a time, which stays in the first cache. */
enum { MT_PAGE = 640, MT_PAGES = 32 };

struct mt19937_scratch {
    unsigned state[MT_PAGE], window[2 * MT_PAGE + TWISTER_BLOCK];
};

/* Returns the first term that is beyond this page. */
__KILN_RANDOM const unsigned short *add_terms(struct mt19937_scratch *s,
                                              const unsigned short *terms, unsigned page_start)
{
    enum { SUMS = 10 }; /* As many as stay in vector registers. */
    const unsigned short *term = terms;
    const size_t count = MT_PAGE * sizeof(unsigned) / sizeof(unit_words);
    for (size_t first = 0; first < count; first += (size_t)SUMS * UNITS) {
        unit_words sums[SUMS] = { 0 };
        for (term = terms; *term < page_start + MT_PAGE; term++) {
            const unit_words *words =
                (unit_words *)(s->window + (*term - page_start)) + first + UNIT;
#pragma GCC unroll 10
            for (size_t i = 0; i < SUMS; i++)
                sums[i] ^= words[i * UNITS];
        }
#pragma GCC unroll 10
        for (size_t i = 0; i < SUMS; i++)
            ((unit_words *)s->state)[first + UNIT + i * UNITS] ^= sums[i];
    }
    return term;
}

/* The state far ahead is the sum of those that are as many steps ahead as the polynomial's
 * exponents say: Haramoto and others, "Efficient jump ahead for F2-linear random number
 * generators" (2008). */
__KILN_RANDOM void jump_mt19937(struct mt19937_scratch *s, const unsigned short *terms)
{
    unsigned *w = s->window;
    MEET();
    FOR_SHARE (i, MT_PAGE)
        w[i] = s->state[i], s->state[i] = 0;
    for (unsigned page = 0; page < MT_PAGES; page++) {
        FOR_SHARE (i, MT_PAGE + TWISTER_BLOCK) {
            MEET();
            w[i + MT_WORDS] = __kiln_mt_next(w[i], w[i + 1], w[i + __KILN_MT_MIDDLE]);
        }
        MEET();
        terms = add_terms(s, terms, page * MT_PAGE);
        MEET();
        FOR_SHARE (i, MT_PAGE)
            w[i] = w[i + MT_PAGE];
    }
}

__KILN_RANDOM void twist_mt19937(unsigned (*words)[MT_SEQUENCES])
{
    MEET();
    for (unsigned i = 0; i < MT_WORDS; i++) {
        const unsigned *second = words[(i + 1) % MT_WORDS];
        const unsigned *middle = words[(i + __KILN_MT_MIDDLE) % MT_WORDS];
        FOR_SHARE (j, MT_SEQUENCES)
            words[i][j] = __kiln_mt_next(words[i][j], second[j], middle[j]);
    }
    MEET();
}

__KILN_RANDOM void seed_mt19937(const struct random_request *r, unsigned block,
                                struct mt19937_scratch *s)
{
    struct mt19937_states *states = (struct mt19937_states *)r->states;
    if (UNIT == 0) {
        states->given[block] = 0;
        s->state[0] = (unsigned)r->seed;
        for (unsigned i = 1; i < MT_PAGE; i++)
            s->state[i] = __kiln_twister_spread(s->state[i - 1], i);
    }
    for (unsigned bit = 0; block >> bit; bit++)
        if (block >> bit & 1)
            jump_mt19937(s, states->jumps[1 + bit]);
    for (unsigned sequence = 0; sequence < MT_SEQUENCES; sequence++) {
        if (sequence > 0)
            jump_mt19937(s, states->jumps[0]);
        MEET();
        FOR_SHARE (i, MT_PAGE)
            if (i < MT_WORDS)
                states->words[block][i][sequence] = s->state[i];
    }
    twist_mt19937(states->words[block]);
}

__KILN_RANDOM void seed_mtgp32(const struct random_request *r, unsigned block)
{
    struct mtgp32_states *states = (struct mtgp32_states *)r->states;
    if (UNIT == 0) {
        states->given[block] = 0;
        __kiln_mtgp32_seed(states->rings[block], states->sets.param_tbl[block], block, r->seed);
    }
}

__KILN_RANDOM unsigned word_in_piece(enum engine engine, const struct random_request *r,
                                     unsigned block, unsigned long long row, unsigned i)
{
    struct mtgp32_states *gp = (struct mtgp32_states *)r->states;
    struct mt19937_states *mt = (struct mt19937_states *)r->states;
    if (engine == MTGP32)
        return __kiln_mtgp32_step(gp->rings[block], &gp->sets, block, (unsigned)row * PIECE + i);
    return __kiln_mt_temper(mt->words[block][mt->order[row % MT_ROWS][i % MT_RUN]][i / MT_RUN]);
}

__KILN_RANDOM void give_pieces(enum engine engine, enum kind kind, const struct random_request *r,
                               unsigned block)
{
    struct mtgp32_states *gp = (struct mtgp32_states *)r->states;
    struct mt19937_states *mt = (struct mt19937_states *)r->states;
    unsigned long long *given = (engine == MTGP32 ? gp->given : mt->given) + block;
    const unsigned long long first = *given, end = first + r->count;
    const unsigned width = r->subsequences * PIECE;
    for (unsigned long long row = first / width; row * width < end; row++) {
        unsigned long long start = row * width + (unsigned long long)block * PIECE;
        if (start < end && start + PIECE > first) {
            FOR_SHARE (i, PIECE) {
                unsigned word = word_in_piece(engine, r, block, row, (unsigned)i);
                if (start - first + i < r->count)
                    put_word(engine, kind, r, start - first + i, word);
            }
        }
        MEET();
        if (engine == MT19937 && (row + 1) % MT_ROWS == 0 && (row + 1) * width <= end)
            twist_mt19937(mt->words[block]);
    }
    if (UNIT == 0)
        *given = end;
}
