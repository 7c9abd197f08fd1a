#include "daemon/base/id_table.h"

#include <stdint.h>

static uint64_t multiplier;

/* Multiply-shift hashing (Dietzfelbinger et al., 1997). */
static guint hash_id(const void *id)
{
    return *(const uint64_t *)id * multiplier >> 32;
}

GHashTable *id_table_new(GDestroyNotify release_value)
{
    if (multiplier == 0)
        multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    return g_hash_table_new_full(hash_id, g_int64_equal, NULL, release_value);
}
