/* The buffers that a client's program has freed, and that its library keeps to use again. They are
 * charged like any other. The counts are the client's word, and can mislead only its own user. */
#pragma once

#include "daemon/work/context.h"

static inline uint64_t spares_count(const struct context *context)
{
    uint64_t told = context->progress->spare_buffers;
    return MIN(told, context->memory->buffer_count);
}

static inline uint64_t spares_bytes(const struct context *context)
{
    uint64_t told = context->progress->spare_bytes;
    return MIN(told, context->memory->buffer_bytes);
}

/* These two concern all the contexts of this one's user. */
uint64_t spares_user_bytes(const struct context *context);
void spares_recall(const struct context *context);

int spares_drop(struct context *context, const Kiln__DropSpare *request,
                struct kiln_failure *failure);
