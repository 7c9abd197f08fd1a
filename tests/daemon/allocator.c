#include "daemon/memory/allocator.h"

#include <criterion/criterion.h>

Test(allocator, ranges_never_overlap_and_all_comes_back, .timeout = 60)
{
    enum { SIZE = 1 << 16, SLOTS = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static bool taken[SIZE];
    struct span spans[SLOTS] = { 0 };
    struct allocator allocator;
    allocator_init(&allocator, SIZE);
    for (int round = 0; round < 20000; round++) {
        struct span *span = &spans[g_rand_int_range(random, 0, SLOTS)];
        if (span->size > 0) {
            memset(taken + span->offset, false, span->size);
            allocator_give(&allocator, *span);
            span->size = 0;
            continue;
        }
        uint64_t size = g_rand_int_range(random, 1, 1200);
        uint64_t alignment = 1 << g_rand_int_range(random, 0, 9), phase = round % alignment;
        if (!allocator_take(&allocator, size, alignment, phase, &span->offset))
            continue;
        if (span->offset % alignment != phase || span->offset + size > SIZE ||
            memchr(taken + span->offset, true, size))
            cr_assert_fail("round %d", round);
        memset(taken + span->offset, true, span->size = size);
    }
    for (int i = 0; i < SLOTS; i++)
        if (spans[i].size > 0)
            allocator_give(&allocator, spans[i]);
    cr_assert(allocator_take(&allocator, SIZE, 1, 0, &spans[0].offset));
    allocator_done(&allocator);
}
