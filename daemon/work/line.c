#include "daemon/work/line.h"

#include "daemon/server.h"

void context_wake(struct context *context)
{
    chore_schedule(&context->server->loop, &context->pump);
}

void stream_line_up(struct stream *stream, GQueue *line)
{
    if (stream->line)
        queue_leave(stream->line, &stream->line_link);
    if ((stream->line = line))
        queue_join(line, &stream->line_link, stream);
}

void stream_wake(struct stream *stream)
{
    if (stream->line != &stream->context->ready)
        stream_line_up(stream, &stream->context->ready);
    context_wake(stream->context);
}

void streams_wake(GQueue *line)
{
    while (line->head)
        stream_wake(line->head->data);
}
