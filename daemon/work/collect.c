#include "daemon/work/collect.h"

#include "daemon/server.h"
#include "daemon/work/executor.h"
#include "daemon/work/line.h"
#include "daemon/work/recorder.h"
#include "daemon/work/stream.h"

void collect_first(struct feed *feed, uint64_t time_ns)
{
    struct stream *stream = feed->stream;
    feed->collected++;
    feed->payload_start = feed->slots[kiln_slot_of(feed->collected)].payload_end;
    stream_end_first(stream, time_ns);
    if (feed_first(feed))
        return;
    stream->feed = NULL;
    if (!feed_is_direct(feed))
        feed_close(feed);
    if (stream->unfed || stream->closing)
        stream_wake(stream);
    streams_wake(&stream->context->awaiting_ring);
}

static void collect_claim(struct feed *feed)
{
    struct context *context = feed->stream->context;
    while (feed->collected < feed->claimed) {
        const struct command *command = feed_first(feed);
        struct kiln_times times = feed->queue->times[kiln_slot_of(command->sequence)];
        if (context->server->traces.head && !sink_cause(&command->stream->sink))
            record_command(command, times.started_ns, times.ended_ns);
        collect_first(feed, times.ended_ns ?: uv_hrtime());
    }
    streams_wake(&context->awaiting_ring);
}

static void collect(struct feed *feed, const struct executor *executor)
{
    /* Twice: an older claim may have been waiting for its reports. */
    for (int round = 0; round < 2; round++) {
        if (feed->claimed <= feed->collected) {
            uint64_t completed = feed->queue->completed;
            feed->claimed = MIN(completed, feed->published);
            feed->claimed_reports = executor->context->ring->control.reports;
            round++;
        }
        if (feed->claimed <= feed->collected || executor->reports < feed->claimed_reports)
            return;
        collect_claim(feed);
    }
}

void collect_feeds(struct context *context)
{
    FOR_EACH (struct feed, feed, &context->open_feeds)
        if (feed_first(feed))
            collect(feed, context->executor);
}
