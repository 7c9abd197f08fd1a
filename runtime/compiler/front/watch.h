/* Between kiln-compile and watch.c, which it preloads into clang. */
#pragma once

#include <stdint.h>

/* Holds the number of the descriptor that takes the records. */
#define KILN_WATCH_VARIABLE "KILN_WATCH_FD"

/* A path and its terminator follow. */
struct kiln_look {
    uint64_t digest; /* See proto/dependency.h. */
    uint64_t opened;
};
