#include "client/cuda/libraries/nvrtc/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void words_add(struct words *words, const char *format, ...)
{
    char **items = reallocarray(words->items, words->count + 1, sizeof *items);
    words->items = items ?: words->items;
    va_list values;
    va_start(values, format);
    if (items && vasprintf(&items[words->count], format, values) >= 0)
        words->count++;
    else
        words->lacks_memory = true;
    va_end(values);
}

void words_clear(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){ 0 };
}
