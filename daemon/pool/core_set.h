/* A set of the pool's cores, numbered like its workers. */
#pragma once

#include "proto/device_limits.h"

#include <stdbool.h>

enum { CORE_SET_WORDS = KILN_MAX_WORKERS / 64 };

struct core_set {
    uint64_t words[CORE_SET_WORDS];
};

static inline bool cores_have(const struct core_set *set, unsigned core)
{
    return set->words[core / 64] >> core % 64 & 1;
}

static inline void cores_add(struct core_set *set, unsigned core)
{
    set->words[core / 64] |= UINT64_C(1) << core % 64;
}

static inline struct core_set cores_union(struct core_set a, struct core_set b)
{
    for (int i = 0; i < CORE_SET_WORDS; i++)
        a.words[i] |= b.words[i];
    return a;
}

static inline struct core_set cores_common(struct core_set a, struct core_set b)
{
    for (int i = 0; i < CORE_SET_WORDS; i++)
        a.words[i] &= b.words[i];
    return a;
}

static inline struct core_set cores_without(struct core_set a, struct core_set b)
{
    for (int i = 0; i < CORE_SET_WORDS; i++)
        a.words[i] &= ~b.words[i];
    return a;
}

static inline bool cores_within(const struct core_set *part, const struct core_set *whole)
{
    uint64_t outside = 0;
    for (int i = 0; i < CORE_SET_WORDS; i++)
        outside |= part->words[i] & ~whole->words[i];
    return outside == 0;
}

static inline unsigned cores_count(const struct core_set *set)
{
    unsigned count = 0;
    for (int i = 0; i < CORE_SET_WORDS; i++)
        if (set->words[i])
            count += __builtin_popcountll(set->words[i]);
    return count;
}

/* The first core at or after `core`, or KILN_MAX_WORKERS. */
static inline unsigned cores_next(const struct core_set *set, unsigned core)
{
    for (; core < KILN_MAX_WORKERS; core = (core / 64 + 1) * 64) {
        uint64_t rest = set->words[core / 64] >> core % 64;
        if (rest)
            return core + __builtin_ctzll(rest);
    }
    return KILN_MAX_WORKERS;
}

#define FOR_EACH_CORE(core, set)                                                                   \
    for (unsigned core = cores_next(set, 0); core < KILN_MAX_WORKERS;                              \
         core = cores_next(set, core + 1))
