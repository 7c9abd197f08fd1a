/* A short, repeatable run of what the fuzzers do. */
#include "tests/daemon/fuzz/stage.h"

#include <criterion/criterion.h>

static GRand *random_source;

static size_t change_a_byte(uint8_t *bytes, size_t size, size_t capacity)
{
    (void)capacity;
    /* Most changes make a frame invalid, which ends the script early. */
    if (g_rand_int(random_source) % 8 == 0)
        bytes[g_rand_int(random_source) % size] ^= 1 << g_rand_int(random_source) % 8;
    return size;
}

Test(fuzz, random_clients_and_executors_leave_nothing_behind, .timeout = 120)
{
    random_source = g_rand_new_with_seed(1);
    uint64_t ended = 0;
    for (int round = 0; round < 300; round++) {
        unsigned kinds = round % 2 ? ALL_MOVES : CLIENT_MOVES;
        uint8_t script[4096];
        size_t size = 0;
        for (int change = 0; change < 80; change++)
            size = script_mutate(script, size, sizeof script, kinds, random_source, change_a_byte);
        ended += stage_play(script, size, kinds);
    }
    cr_assert_gt(ended, 500, "the scripts hardly reach the streams");
}
