/* Vector clocks against plain arrays. */
#include "runtime/exec/check/arena.h"
#include "runtime/exec/check/clock.h"

#include <criterion/criterion.h>
#include <glib.h>

enum { CLOCKS = 6, KEYS = 40, NODE_WORDS = 4, MAX_NODES = 4 * CLOCKS * KEYS };

/* So small that a node which is never given back uses it up. */
void *scratch_take(size_t bytes)
{
    static uint64_t nodes[MAX_NODES][NODE_WORDS];
    static size_t taken;
    cr_assert(bytes <= sizeof *nodes && taken < MAX_NODES);
    return nodes[taken++];
}

Test(clocks, agree_with_arrays_and_reuse_their_nodes, .timeout = 60)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct clock *clocks[CLOCKS] = { 0 };
    uint64_t keys[KEYS], times[CLOCKS][KEYS] = { 0 };
    for (uint64_t k = 0; k < KEYS; k++)
        keys[k] = k | (uint64_t)g_rand_int_range(random, 0, 4) << g_rand_int_range(random, 6, 60);

    for (int step = 0; step < 20000; step++) {
        int a = g_rand_int_range(random, 0, CLOCKS), b = g_rand_int_range(random, 0, CLOCKS);
        int action = g_rand_int_range(random, 0, 8), key = g_rand_int_range(random, 0, KEYS);
        if (action == 0) {
            clock_set(&clocks[a], a == b ? NULL : clocks[b]);
            for (int k = 0; k < KEYS; k++)
                times[a][k] = a == b ? 0 : times[b][k];
        } else if (action < 3) {
            clock_join(&clocks[a], clocks[b]);
            for (int k = 0; k < KEYS; k++)
                times[a][k] = MAX(times[a][k], times[b][k]);
        } else {
            uint64_t time = step + g_rand_int_range(random, 1, 500);
            clock_raise(&clocks[a], keys[key], time);
            times[a][key] = MAX(times[a][key], time);
        }
        for (int i = 0; i < CLOCKS * KEYS; i++)
            if (clock_time(clocks[i / KEYS], keys[i % KEYS]) != times[i / KEYS][i % KEYS])
                cr_assert_fail("step %d, clock %d, key %d", step, i / KEYS, i % KEYS);
    }
}
