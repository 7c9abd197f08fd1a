/* Loaded kernels. The main thread adds and drops them; workers look them up. */
#pragma once

#include "proto/executor.pb-c.h"
#include "proto/failure.h"
#include "proto/module.pb-c.h"
#include "proto/ring.h"
#include "runtime/device/abi.h"
#include "runtime/device/check.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <uthash.h>

/* Something that one job at a time may have. It is NULL while it is free. */
typedef _Atomic(struct job *) claim;

/* contest.c: which code runs a variant's launches. Changed under that file's lock. */
struct contest {
    struct variant *_Atomic champion, *_Atomic rival;
    struct variant *_Atomic general; /* The last champion that fits every launch. */
    _Atomic uint64_t
        due_ns; /* The `busy_ns` at which to call the client. Zero: nothing is timed. */
    alignas(64) _Atomic uint64_t busy_ns;
    _Atomic uint64_t chunk_ns; /* The champion's latest. */
    struct trial {
        double champion_ns, rival_ns; /* For a block, in a chunk that has no partner yet. */
        int score, pairs;
        bool has_won;
    } trial;
};

/* habits.c */
struct habits {
    atomic_int state;
    atomic_bool has_overlapped;
    _Atomic uint64_t varied_words;
    uint32_t first_words[KILN_HABIT_WORDS];
};

struct variant {
    uint64_t id, client_id;
    Kiln__Manifest *manifest;
    struct kiln_failure refusal; /* If its code is set, every launch fails with it. */

    bool simd;

    void *library;
    kiln_entry_function *entry;
    struct kiln_check *check; /* NULL unless it is instrumented. */
    uintptr_t base, code_start, code_end, end;
    Kiln__SourceMap *map;

    /* What a unit took in recent launches, of several items and of one. Zero before the first. */
    _Atomic double unit_ns, lone_unit_ns;
    _Atomic uint32_t patience_seconds; /* The watchdog's, once it has told of this kernel. */
    UT_hash_handle hh, by_client;

    /* Its rivals live as long as it does. The sizes are the most that any of them needs. */
    struct variant *_Atomic adopted, *next_adopted;
    _Atomic uint64_t stack_bytes, scratch_bytes;
    unsigned holders;
    struct habits habits;
    struct contest contest;
};

/* Ids never recur, so a dropped variant is never asked for again. */
struct variant_cache {
    uint64_t id;
    struct variant *variant;
};

/* Closes `image`. */
struct variant *variant_load(const Kiln__LoadVariant *order, int image);
void variant_adopt(struct variant *host, struct variant *rival);
void variant_drop(uint64_t id);

/* By the daemon's id or the client's. NULL if there is none. */
struct variant *variant_find(struct variant_cache *cache, uint64_t id, bool is_clients);

/* Whether the address is in the library of any variant. */
bool variants_hold(uintptr_t address);

static inline bool variant_has_code_at(const struct variant *variant, uintptr_t address)
{
    return address >= variant->code_start && address < variant->code_end;
}

uint32_t variant_site_at(const struct variant *variant, uintptr_t address);

/* NULL if the site is unknown. */
const Kiln__Site *variant_site(const struct variant *variant, uint32_t site);

/* Zero if the site is unknown. */
uint32_t variant_line(const struct variant *variant, uint32_t site);

/* Fills `location` and returns it, or returns NULL if the site is unknown. */
Kiln__Location *variant_locate(const struct variant *variant, uint32_t site,
                               Kiln__Location *location);
