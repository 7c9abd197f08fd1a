/* The recurrences of the two Mersenne twisters. */
#pragma once

#include <curand_mtgp32.h>
#include <kiln/random/engines.h>

/* How both spread a seed over their words. */
__KILN_RANDOM unsigned __kiln_twister_spread(unsigned previous, unsigned index)
{
    return 1812433253u * (previous ^ previous >> 30) + index;
}

/* MT19937: Matsumoto and Nishimura, "Mersenne twister" (1998).
 * ---------------------------------------------------------------------------------------------- */

#define __KILN_MT_WORDS 624
#define __KILN_MT_MIDDLE 397
#define __KILN_MT_TWIST 0x9908b0dfu

__KILN_RANDOM unsigned __kiln_mt_next(unsigned oldest, unsigned second, unsigned middle)
{
    unsigned joined = (oldest & 0x80000000u) | (second & 0x7fffffffu);
    return middle ^ joined >> 1 ^ ((0 - (joined & 1)) & __KILN_MT_TWIST);
}

__KILN_RANDOM unsigned __kiln_mt_temper(unsigned word)
{
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680u;
    word ^= word << 15 & 0xefc60000u;
    return word ^ word >> 18;
}

/* MTGP32: Saito and Matsumoto, "Variants of Mersenne twister suitable for graphic processors"
 * (2013). Each set of parameters is a sequence of its own.
 * ---------------------------------------------------------------------------------------------- */

static inline void __kiln_mtgp32_arrange(const mtgp32_params_fast_t *sets,
                                         mtgp32_kernel_params_t *k)
{
    k->mask[0] = sets[0].mask;
    for (int set = 0; set < CURAND_NUM_MTGP32_PARAMS; set++) {
        k->pos_tbl[set] = sets[set].pos;
        k->sh1_tbl[set] = sets[set].sh1, k->sh2_tbl[set] = sets[set].sh2;
        for (int i = 0; i < 16; i++) {
            k->param_tbl[set][i] = sets[set].tbl[i];
            k->temper_tbl[set][i] = sets[set].tmp_tbl[i];
            k->single_temper_tbl[set][i] = sets[set].flt_tmp_tbl[i];
        }
    }
}

/* `table` is that of the set's recurrence. */
__KILN_RANDOM void __kiln_mtgp32_seed(unsigned *ring, const unsigned *table, unsigned set,
                                      unsigned long long seed)
{
    unsigned hidden = table[4] ^ table[8] << 16, folded = hidden + (hidden >> 16);
    unsigned filler = ((folded + (folded >> 8)) & 0xff) * 0x01010101u;
    ring[0] = (unsigned)(seed ^ seed >> 32) + set + 1;
    for (unsigned i = 1; i < MTGPDC_N; i++)
        ring[i] = (i == 1 ? hidden : filler) ^ __kiln_twister_spread(ring[i - 1], i);
}

/* Adds the word that follows from the one at `place`, and returns its number. Up to 256 places in a
 * row can be done at once, and again with the same result. */
__KILN_RANDOM unsigned __kiln_mtgp32_step(unsigned *ring, const mtgp32_kernel_params_t *k,
                                          unsigned set, unsigned place)
{
    const unsigned wrap = MTGP32_STATE_MASK, middle = place + k->pos_tbl[set];
    unsigned word = (ring[place & wrap] & k->mask[0]) ^ ring[(place + 1) & wrap];
    word ^= word << k->sh1_tbl[set] ^ ring[middle & wrap] >> k->sh2_tbl[set];
    word ^= k->param_tbl[set][word & 15];
    ring[(place + MTGPDC_N) & wrap] = word;

    unsigned choice = ring[(middle - 1) & wrap];
    choice ^= choice >> 16;
    return word ^ k->temper_tbl[set][(choice ^ choice >> 8) & 15];
}
