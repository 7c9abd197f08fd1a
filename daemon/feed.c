#include "daemon/feed.h"

#include "daemon/server.h"
#include "daemon/stream.h"
#include "daemon/trace.h"

enum { PAYLOAD_ALIGNMENT = 128 };

#define SLOT(sequence) ((sequence) % KILN_RING_ENTRIES)

struct command *feed_command(const struct feed *feed, uint64_t sequence)
{
    bool inside = sequence > feed->collected && sequence <= feed->submitted;
    return inside ? feed->slots[SLOT(sequence)].command : NULL;
}

static uint32_t payload_bytes(const struct command *command)
{
    return command->kind == COMMAND_WORK ? command->entry.payload_bytes : 0;
}

/* A payload never wraps round the end of its area. */
static uint64_t payload_position(const struct feed *feed, uint32_t bytes)
{
    uint64_t position = (feed->payload_end + PAYLOAD_ALIGNMENT - 1) & -(uint64_t)PAYLOAD_ALIGNMENT;
    uint64_t left = KILN_RING_PAYLOAD_BYTES - position % KILN_RING_PAYLOAD_BYTES;
    return bytes <= left ? position : position + left;
}

bool feed_has_room(const struct feed *feed, const struct command *command)
{
    uint32_t bytes = payload_bytes(command);
    return feed->submitted - feed->collected < KILN_RING_ENTRIES &&
           payload_position(feed, bytes) + bytes - feed->payload_start <= KILN_RING_PAYLOAD_BYTES;
}

static void raise_peak(struct peak *peak, unsigned workers, uint64_t sequence)
{
    if (workers > 0 && workers >= peak->workers)
        *peak = (struct peak){ workers, sequence };
}

static void note_peaks(struct feed *feed, const struct command *command)
{
    bool is_gang = command->entry.kind == KILN_ENTRY_LAUNCH && command->workers > 1 &&
                   command->entry.launch.placement != KILN_PLACE_FREELY;
    raise_peak(&feed->widest, command->workers, command->sequence);
    raise_peak(&feed->largest_gang, is_gang ? command->workers : 0, command->sequence);
}

void feed_push(struct feed *feed, struct command *command, uint64_t orders)
{
    uint64_t sequence = command->sequence = ++feed->submitted;
    struct kiln_entry *entry = &command->entry;
    entry->payload_bytes = payload_bytes(command);
    uint64_t position = payload_position(feed, entry->payload_bytes);
    entry->payload_offset = position % KILN_RING_PAYLOAD_BYTES;
    entry->command = command->number;
    entry->orders = orders;
    entry->stream = command->stream->id;
    entry->epoch = command->stream->epoch;
    feed->ring->entries[SLOT(sequence)] = *entry;
    memcpy(feed->ring->payload + entry->payload_offset, command->payload, entry->payload_bytes);

    feed->payload_end = position + entry->payload_bytes;
    feed->slots[SLOT(sequence)] = (__typeof__(*feed->slots)){ command, feed->payload_end };
    note_peaks(feed, command);
}

bool feed_publish(struct feed *feed)
{
    if (feed->published == feed->submitted)
        return false;
    feed->ring->submitted = feed->published = feed->submitted;
    return true;
}

void feed_hurry(struct feed *feed, uint64_t sequence)
{
    feed->slots[SLOT(sequence)].urgent = true;
    feed->first_urgent = MIN(feed->first_urgent, sequence);
    feed->last_urgent = MAX(feed->last_urgent, sequence);
}

bool feed_ask_for_notice(struct feed *feed)
{
    uint64_t next = UINT64_MAX;
    if (feed->last_urgent > feed->collected)
        for (next = MAX(feed->first_urgent, feed->collected + 1); !feed->slots[SLOT(next)].urgent;)
            next++;
    feed->first_urgent = next;
    if (feed->ring->notify_at != next)
        feed->ring->notify_at = next;
    /* A claim that waits for reports is taken up when they come. */
    return next == UINT64_MAX || feed->claimed > feed->collected || feed->ring->completed < next;
}

void feed_end_first(struct feed *feed, uint64_t time_ns)
{
    struct stream *stream = feed_first(feed)->stream;
    feed->collected++;
    feed->payload_start = feed->slots[SLOT(feed->collected)].payload_end;
    stream_end_first(stream, time_ns);
    if (!stream_last_fed(stream) && (stream->unfed || stream->closing))
        stream_wake(stream);
}

static void collect_claim(struct feed *feed)
{
    struct context *context = feed_first(feed)->stream->context;
    while (feed->collected < feed->claimed) {
        const struct command *command = feed_first(feed);
        uint64_t ended_ns = feed->ring->ended_ns[SLOT(command->sequence)];
        if (context->server->traces.head && !sink_cause(&command->stream->sink))
            trace_command(command, feed->ring->started_ns[SLOT(command->sequence)], ended_ns);
        feed_end_first(feed, ended_ns ?: uv_hrtime());
    }
    streams_wake(&context->awaiting_ring);
}

void feed_collect(struct feed *feed)
{
    /* Twice: an older claim may have been waiting for its reports. */
    for (int round = 0; round < 2; round++) {
        if (feed->claimed <= feed->collected) {
            uint64_t completed = feed->ring->completed;
            feed->claimed = MIN(completed, feed->published);
            feed->claimed_reports = feed->ring->reports;
            round++;
        }
        if (feed->claimed <= feed->collected || feed->reports < feed->claimed_reports)
            return;
        collect_claim(feed);
    }
}

struct demand feed_demand(struct feed *feed)
{
    bool gang_gone = feed->largest_gang.workers && feed->largest_gang.sequence <= feed->collected;
    if (feed->widest.sequence <= feed->collected || gang_gone) {
        feed->widest = feed->largest_gang = (struct peak){ 0 };
        for (uint64_t sequence = feed->collected + 1; sequence <= feed->submitted; sequence++)
            note_peaks(feed, feed_command(feed, sequence));
    }
    struct demand demand = { feed->widest.workers, feed->largest_gang.workers };
    for (int i = 0; demand.workers > 0 && i < CORE_SET_WORDS; i++)
        demand.held.words[i] = feed->ring->holding.words[i];
    return demand;
}
