/* Loaded kernels. The main thread adds and drops them; workers look them up. */
#pragma once

#include "proto/executor.pb-c.h"
#include "proto/failure.h"
#include "proto/module.pb-c.h"
#include "runtime/device/abi.h"
#include "runtime/device/check.h"

#include <stdbool.h>
#include <uthash.h>

/* Something that one job at a time may have. It is NULL while it is free. */
typedef _Atomic(struct job *) claim;

struct variant {
    uint64_t id, client_id;
    Kiln__Manifest *manifest;
    struct kiln_failure refusal; /* If its code is set, every launch fails with it. */

    bool simd;

    void *library;
    kiln_entry_function *entry;
    struct kiln_check *check; /* NULL unless it is instrumented. */
    uintptr_t base, code_start, code_end;
    Kiln__SourceMap *map;

    /* What a unit took in recent launches, of several items and of one. Zero before the first. */
    _Atomic double unit_ns, lone_unit_ns;
    UT_hash_handle hh, by_client;
};

/* Ids never recur, so a dropped variant is never asked for again. */
struct variant_cache {
    uint64_t id;
    struct variant *variant;
};

/* Closes `image`. */
void variant_load(const Kiln__LoadVariant *order, int image);
void variant_drop(uint64_t id);

/* By the daemon's id or the client's. NULL if there is none. */
struct variant *variant_find(struct variant_cache *cache, uint64_t id, bool is_clients);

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
