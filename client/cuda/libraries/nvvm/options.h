/* Turns libnvvm's options into libkiln's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct nvvm_options {
    unsigned architecture;
    bool makes_lto, flushes, fuses;
    /* For libkiln. */
    const char *words[4];
    size_t word_count;
    char architecture_word[32];
};

/* Gives the first option that is not known, or NULL. */
const char *nvvm_read_options(const char *const *options, size_t count, struct nvvm_options *ret);
