/* Tells the daemon of an error, a finding or a long wait in a job. */
#pragma once

#include "runtime/exec/job.h"

enum { MAX_NOTES = 2 };

struct remark {
    uint32_t site;
    const char *sentence;
};

struct error {
    Kiln__Code code;
    const char *sentence;
    struct whereabouts where;
    const struct remark *notes;
    size_t note_count;
    uint64_t count; /* How often a finding occurred. */
};

/* `unit` may be NULL. */
struct whereabouts whereabouts_of(const struct kiln_unit *unit, uint32_t site);

void send_error(const struct job *job, Kiln__Report__KindCase kind, const struct error *told);
