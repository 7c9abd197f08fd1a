/* What processes hold and use, from /proc. */
#pragma once

struct footprint {
    double resident_mb, proportional_mb; /* The second shares out the pages that several map. */
    double cpu_ms;
};

/* The sum over all other processes of that name. Only root can read an executor's proportional
 * size. */
struct footprint footprint_of(const char *name);
