#include "daemon/work/spares.h"

#include "daemon/server.h"

uint64_t spares_user_bytes(const struct context *context)
{
    uint64_t bytes = 0;
    FOR_EACH (const struct context, other, &context->server->contexts)
        if (context_account(other) == context_account(context))
            bytes += spares_bytes(other);
    return bytes;
}

void spares_recall(const struct context *context)
{
    FOR_EACH (const struct context, other, &context->server->contexts)
        if (context_account(other) == context_account(context) && spares_count(other) > 0)
            other->progress->room_wanted = true;
}

int spares_drop(struct context *context, const Kiln__DropSpare *request,
                struct kiln_failure *failure)
{
    struct memory *memory = context->memory;
    struct buffer *buffer = NULL;
    if (memory_find_buffer(memory, request->buffer, "what was to be freed", &buffer, failure))
        return failure->code;
    context->progress->spare_buffers--;
    context->progress->spare_bytes -= buffer->size;
    if (!request->unreachable)
        return memory_free_buffer(memory, request->buffer, failure);
    buffer->users++;
    memory_free_named(memory, buffer);
    memory_release_buffer(memory, buffer);
    return 0;
}
