/* Tells the daemon of an error or a finding in the running job. */
#pragma once

#include "proto/executor.pb-c.h"
#include "runtime/device/abi.h"

#include <stdbool.h>

/* A site and who was there, as far as that is known. */
struct whereabouts {
    uint32_t site;
    bool has_block, has_unit;
    uint32_t block[3], unit[3];
};

enum { MAX_NOTES = 2 };

struct remark {
    uint32_t site;
    const char *sentence;
};

struct account {
    Kiln__Code code;
    const char *sentence;
    struct whereabouts where;
    const struct remark *notes;
    size_t note_count;
    uint64_t count; /* How often a finding occurred. */
};

/* `unit` may be NULL. */
struct whereabouts whereabouts_of(const struct kiln_unit *unit, uint32_t site);

void send_error(Kiln__Report__KindCase kind, const struct account *account);
