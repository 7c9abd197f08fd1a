#include "client/cuda/libraries/curand/twisters.h"

#include "client/cuda/libraries/curand/curand_mtgp32dc_p_11213.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

void mtgp32_fill_constants(struct mtgp32_states *states)
{
    enum { NVIDIAS_FIRST_POSITION = 88 };
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (mtgp32dc_params_fast_11213[0].pos != NVIDIAS_FIRST_POSITION &&
        !atomic_flag_test_and_set(&told))
        (void)fputs("kiln: note: MTGP32 has other parameter sets than in NVIDIA's cuRAND, so its "
                    "numbers differ; Kiln's build option mtgp32_sets chooses them\n",
                    stderr);
    __kiln_mtgp32_arrange(mtgp32dc_params_fast_11213, &states->sets);
}

/* cuRAND's permutation. The first row has eight single words. The others are dealt in turn, seven
 * to each column of seven rows. */
static void fill_order(unsigned short order[MT_ROWS][MT_RUN])
{
    static const unsigned short singles[MT_RUN] = { 0, 113, 170, 283, 340, 397, 510, 567 };
    enum { DEAL = 7 };
    memcpy(order[0], singles, sizeof singles);
    for (unsigned word = 0, single = 0, dealt = 0; word < MT_WORDS; word++) {
        if (single < MT_RUN && word == singles[single]) {
            single++;
            continue;
        }
        order[1 + dealt / (DEAL * MT_RUN) * DEAL + dealt % DEAL][dealt / DEAL % MT_RUN] = word;
        dealt++;
    }
}

void mt19937_fill_constants(struct mt19937_states *states)
{
    static const unsigned short jumps[MT_JUMPS][MT_MAX_TERMS] = {
#include "client/cuda/libraries/curand/mt19937_jumps.inc"
    };
    memcpy(states->jumps, jumps, sizeof jumps);
    fill_order(states->order);
}
