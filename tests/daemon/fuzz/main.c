/* The libFuzzer target. KINDS says whether the executor is hostile too. See docs/security.md. */
#include "tests/daemon/fuzz/stage.h"

byte_mutator LLVMFuzzerMutate;
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    return script_mutate(data, size, capacity, KINDS, random, LLVMFuzzerMutate);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stage_play(data, size, KINDS);
    return 0;
}
