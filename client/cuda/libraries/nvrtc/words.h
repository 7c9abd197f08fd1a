/* Lists of strings that they own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct words {
    char **items;
    size_t count;
    bool lacks_memory; /* A word has been left out. */
};

__attribute__((format(printf, 2, 3))) void words_add(struct words *words, const char *format, ...);
void words_clear(struct words *words);
