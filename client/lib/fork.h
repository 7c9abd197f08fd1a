/* What a forked child gets of a context's memory. */
#pragma once

#include "kiln.h"

struct kiln_bequest {
    uint64_t extent; /* From the start of the memory to the end of its last buffer. */
    bool needs_view; /* Some buffers are not copied. */
    uint8_t *copy;   /* The copied buffers, in the order of their addresses. */
    uint64_t copy_bytes;
};

/* The three steps of pthread_atfork(). The context's lock is held from the first to the others. */
void kiln_fork_prepare(kiln_context *context);
void kiln_fork_finish_in_parent(kiln_context *context);
void kiln_fork_finish_in_child(kiln_context *context);
