/* Loaded kernels. The main thread adds and drops them; workers look them up. */
#pragma once

#include "proto/failure.h"
#include "proto/module.pb-c.h"
#include "runtime/device/abi.h"
#include "runtime/device/check.h"

#include <stdbool.h>
#include <uthash.h>

struct variant {
    uint64_t id;
    char *kernel;
    struct kiln_failure refusal; /* If its code is set, every launch fails with it. */

    bool simd, polls;
    Kiln__Level widest_barrier;
    uint64_t stack_bytes, scratch_bytes;

    void *library;
    kiln_entry_function *entry;
    struct kiln_check *check; /* NULL unless it is instrumented. */
    uintptr_t base, code_start, code_end;
    Kiln__SourceMap *map;

    double unit_ns; /* What a unit took in recent launches; zero before the first. */
    UT_hash_handle hh;
};

/* Closes `image`. */
void variant_load(uint64_t id, const Kiln__Manifest *manifest, int image);
void variant_drop(uint64_t id);

/* Only for the worker that drives the ring. */
struct variant *variant_find(uint64_t id);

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
