#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a buffer that was created with `capacity` bytes may be given `size`. What it leaves
 * unused may hold pages that no quota is charged for, so that is an eighth at most, or one page. */
static inline bool kiln_can_resize(uint64_t capacity, uint64_t size)
{
    return size <= capacity && (capacity - size <= capacity / 8 || capacity - size <= 4096);
}
