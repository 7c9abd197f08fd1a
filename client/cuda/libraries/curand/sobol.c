#include "client/cuda/libraries/curand/sobol.h"

#include "client/cuda/libraries/curand/status.h"

#include <pthread.h>
#include <rocrand/rocrand_sobol32_precomputed.h>
#include <stdint.h>
#include <stdlib.h>

_Static_assert(SOBOL_DIM >= SOBOL_DIMENSIONS, "rocRAND's table has become shorter");

/* The recurrence of Bratley and Fox, "Algorithm 659" (1988), if one of this degree gives the known
 * directions. Direction i ends at bit i from the top, so the next one shows which were added. */
static bool extend(const unsigned known[32], int degree, uint64_t directions[64])
{
    unsigned taps = 0, rest = known[degree] ^ known[0] >> degree;
    for (int i = degree - 1; i >= 0; i--) {
        directions[i] = (uint64_t)known[i] << 32;
        if (rest >> (31 - i) & 1)
            taps |= 1U << i, rest ^= known[i];
    }
    for (int i = degree; i < 64; i++) {
        directions[i] = directions[i - degree] >> degree;
        for (unsigned left = taps; left; left &= left - 1)
            directions[i] ^= directions[i - degree + __builtin_ctz(left)];
        if (i < 32 && directions[i] >> 32 != known[i])
            return false;
    }
    return true;
}

/* rocRAND has Joe and Kuo's directions for 64 bits too, but they would take 10 MB. */
static void find_directions(size_t dimension, uint64_t directions[64])
{
    for (int degree = 1; degree < 32; degree++)
        if (extend(h_sobol32_direction_vectors + 32 * dimension, degree, directions))
            return;
}

void sobol_fill(void *vectors, int bits, unsigned first_dimension, unsigned end_dimension)
{
    for (unsigned dimension = first_dimension; dimension < end_dimension; dimension++) {
        uint64_t directions[64];
        find_directions(dimension, directions);
        for (int i = 0; i < bits; i++)
            if (bits == 32)
                ((curandDirectionVectors32_t *)vectors)[dimension][i] = directions[i] >> 32;
            else
                ((curandDirectionVectors64_t *)vectors)[dimension][i] = directions[i];
    }
}

cudaError_t refuse_scrambling(void)
{
    return REFUSE(WRONG_TYPE,
                  "%s() lacks the tables that NVIDIA scrambles Sobol's sequences with; the plain "
                  "sequences are there",
                  current_call->name);
}

static void *make_table(int bits)
{
    void *table = calloc(SOBOL_DIMENSIONS, bits * bits / 8);
    if (table)
        sobol_fill(table, bits, 0, SOBOL_DIMENSIONS);
    return table;
}

static cudaError_t get_table(int bits, curandDirectionVectorSet_t set, void **ret)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *tables[2];
    curandDirectionVectorSet_t plain =
        bits == 32 ? CURAND_DIRECTION_VECTORS_32_JOEKUO6 : CURAND_DIRECTION_VECTORS_64_JOEKUO6;
    cudaError_t error = set == plain + 1 ? refuse_scrambling() : REQUIRE_NUMBER(set, set == plain);
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    void *table = tables[bits / 64] = tables[bits / 64] ?: make_table(bits);
    pthread_mutex_unlock(&lock);
    return table ? ANSWER(ret, table) : refuse_for_lack_of_memory();
}

LOCAL_ENTRY(curandGetDirectionVectors32,
            (curandDirectionVectors32_t * vectors[], curandDirectionVectorSet_t set),
            get_table(32, set, (void **)vectors))
LOCAL_ENTRY(curandGetDirectionVectors64,
            (curandDirectionVectors64_t * vectors[], curandDirectionVectorSet_t set),
            get_table(64, set, (void **)vectors))
LOCAL_ENTRY(curandGetScrambleConstants32, (unsigned **constants), refuse_scrambling())
LOCAL_ENTRY(curandGetScrambleConstants64, (unsigned long long **constants), refuse_scrambling())
