/* Writes the initializer of MT19937's jumps during the build, from the recurrence itself. */
#include "kiln/libraries/curand_rows.h"

#include <stdio.h>
#include <string.h>

enum { DEGREE = 19937 };

/* NVIDIA's sequences lie 2^2048 apart, though its manual says 2^1000. */
enum { SEQUENCE_LENGTH_LOG = 2048 };

/* The characteristic polynomial has no other term this near to its first, so that a run of so many
 * terms can be reduced at once. */
enum { RUN = 512 };

/* Over GF(2), with a byte for each term. */
struct polynomial {
    unsigned char terms[2 * DEGREE + RUN];
};

static unsigned lower_exponents[DEGREE], lower_count;

/* By Horner's rule from the formula in the appendix of Matsumoto and Nishimura's paper. */
static void find_characteristic_polynomial(void)
{
    struct polynomial p = { { 1 } };
    for (int bit = 0; bit < 32; bit++) {
        int high = MT_WORDS - (bit < 31), low = __KILN_MT_MIDDLE - (bit < 31);
        for (int i = DEGREE; i >= 0; i--)
            p.terms[i] = (i >= high && p.terms[i - high]) ^ (i >= low && p.terms[i - low]);
        p.terms[0] ^= __KILN_MT_TWIST >> bit & 1;
    }
    for (unsigned i = 0; i < DEGREE; i++)
        if (p.terms[i])
            lower_exponents[lower_count++] = i;
}

static void square(struct polynomial *p)
{
    struct polynomial product = { 0 };
    for (size_t i = 0; i < DEGREE; i++)
        product.terms[2 * i] = p->terms[i];
    for (int excess = DEGREE / RUN * RUN; excess >= 0; excess -= RUN) {
        unsigned char run[RUN];
        memcpy(run, product.terms + DEGREE + excess, RUN);
        for (unsigned k = 0; k < lower_count; k++) {
            unsigned char *to = product.terms + excess + lower_exponents[k];
            for (int i = 0; i < RUN; i++)
                to[i] ^= run[i];
        }
    }
    memcpy(p->terms, product.terms, DEGREE);
}

int main(void)
{
    find_characteristic_polynomial();
    struct polynomial jump = { { 0, 1 } };
    for (int row = 0, power = 0; row < MT_JUMPS; row++) {
        int wanted = SEQUENCE_LENGTH_LOG + (row ? __builtin_ctz(MT_SEQUENCES) + row - 1 : 0);
        for (; power < wanted; power++)
            square(&jump);
        printf("{");
        for (int i = 0; i < DEGREE; i++)
            if (jump.terms[i])
                printf("%d,", i);
        printf("%d},\n", MT_END_OF_TERMS);
    }
    return fflush(stdout) != 0;
}
