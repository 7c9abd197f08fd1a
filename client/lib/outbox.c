/* Batching. A batch leaves when it is large, when somebody waits for it, or when the timer that its
 * first request set runs out. Sending does not stop the timer, so a program that launches and
 * waits in a loop sets it once a millisecond, and an idle one never. */
#include "client/lib/channel.h"
#include "client/lib/descriptor.h"
#include "client/lib/report.h"
#include "proto/device_limits.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>

enum {
    BATCH_NS = 700000, /* Leaves time to wake up within the promised millisecond. */
    BATCH_BYTES = 8 << 10,
    /* A Submit grows in place, so its length is a varint padded to hold that of any frame. */
    LENGTH_BYTES = 3,
    ENVELOPE_BYTES = KILN_FRAME_HEADER_BYTES + 1 + LENGTH_BYTES,
    SUBMIT_KEY = KILN__REQUEST__KIND_SUBMIT << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
};

static void set_timer(struct kiln_outbox *outbox, long delay_ns)
{
    timerfd_settime(outbox->timer, 0, &(struct itimerspec){ .it_value.tv_nsec = delay_ns }, NULL);
    outbox->timer_set = true;
}

static void break_for_memory(struct kiln_channel *channel)
{
    struct kiln_failure failure;
    KILN_FAIL(&failure, NO_MEMORY, "no memory to queue a request, so the context is lost");
    kiln_channel_break(channel, &failure);
}

static void send_batch(struct kiln_channel *channel)
{
    struct kiln_outbox *outbox = &channel->outbox;
    struct kiln_bytes *frames = &outbox->frames;
    size_t trailing = KILN_EXCHANGE(outbox->trailer.end, 0);
    if (trailing > 0 && kiln_bytes_reserve(frames, trailing)) {
        memcpy(frames->data + frames->end, outbox->trailer.data, trailing);
        frames->end += trailing;
    } else if (trailing > 0) {
        break_for_memory(channel);
    }
    outbox->open_stream = 0;

    struct kiln_failure failure;
    if (kiln_link_write(&channel->link, frames, &failure))
        kiln_channel_break(channel, &failure);
}

static void schedule(struct kiln_channel *channel)
{
    struct kiln_outbox *outbox = &channel->outbox;
    if (outbox->frames.end + outbox->trailer.end >= BATCH_BYTES)
        send_batch(channel);
    else if (!outbox->timer_set)
        set_timer(outbox, BATCH_NS);
}

static void put(struct kiln_channel *channel, struct kiln_bytes *out, const Kiln__Request *request)
{
    struct kiln_failure failure;
    if (kiln_frame_put(out, &request->base, &failure))
        kiln_channel_break(channel, &failure);
    else
        schedule(channel);
}

void kiln_outbox_post(struct kiln_channel *channel, const Kiln__Request *request)
{
    if (channel->broken)
        return;
    KILN_LOCKED(&channel->outbox.lock);
    channel->outbox.open_stream = 0;
    put(channel, &channel->outbox.frames, request);
}

void kiln_outbox_post_last(struct kiln_channel *channel, const Kiln__Request *request)
{
    if (channel->broken)
        return;
    KILN_LOCKED(&channel->outbox.lock);
    put(channel, &channel->outbox.trailer, request);
}

static void write_envelope(uint8_t *frame, size_t frame_bytes)
{
    uint32_t header = htole32(frame_bytes - KILN_FRAME_HEADER_BYTES);
    uint8_t *field = mempcpy(frame, &header, sizeof header);
    size_t length = frame_bytes - ENVELOPE_BYTES;
    field[0] = SUBMIT_KEY;
    field[1] = length | 0x80;
    field[2] = length >> 7 | 0x80;
    field[3] = length >> 14;
}

size_t kiln_outbox_submit(struct kiln_channel *channel, uint32_t stream, uint64_t bypassed,
                          const Kiln__Command *command)
{
    struct kiln_outbox *outbox = &channel->outbox;
    struct kiln_bytes *frames = &outbox->frames;
    KILN_LOCKED(&outbox->lock);
    /* No command comes near a frame's limit, and room for that spares a pass to measure it. */
    if (!kiln_bytes_reserve(frames, KILN_MAX_FRAME_BYTES)) {
        break_for_memory(channel);
        return 0;
    }

    /* Packed after an open Submit, one that holds only a command extends it. */
    Kiln__Submit submit = KILN__SUBMIT__INIT;
    submit.n_commands = 1;
    submit.commands = (Kiln__Command **)&command;
    if (outbox->open_stream != stream || bypassed) {
        submit.stream = outbox->open_stream = stream;
        submit.bypassed = bypassed;
        outbox->open_frame = frames->end;
        frames->end += ENVELOPE_BYTES;
    }
    size_t bytes = kiln__submit__pack(&submit, frames->data + frames->end);
    frames->end += bytes;
    write_envelope(frames->data + outbox->open_frame, frames->end - outbox->open_frame);
    schedule(channel);
    return bytes;
}

void kiln_outbox_flush(struct kiln_channel *channel)
{
    if (channel->broken)
        return;
    KILN_LOCKED(&channel->outbox.lock);
    send_batch(channel);
}

void kiln_outbox_try_flush(struct kiln_channel *channel)
{
    if (channel->broken || pthread_mutex_trylock(&channel->outbox.lock) != 0)
        return;
    send_batch(channel);
    pthread_mutex_unlock(&channel->outbox.lock);
}

static void *flush_when_due(void *data)
{
    struct kiln_channel *channel = data;
    uint64_t expirations;
    while (TEMP_FAILURE_RETRY(read(channel->outbox.timer, &expirations, sizeof expirations)) > 0) {
        KILN_LOCKED(&channel->outbox.lock);
        if (channel->outbox.stopping)
            break;
        channel->outbox.timer_set = false;
        send_batch(channel);
    }
    return NULL;
}

kiln_code kiln_outbox_start(struct kiln_channel *channel)
{
    channel->outbox.timer = kiln_move_descriptor_up(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
    if (channel->outbox.timer < 0 ||
        kiln_thread_start(&channel->flusher, "kiln-send", flush_when_due, channel))
        return kiln_report_errno("cannot start the timer that sends commands");
    channel->flushing = true;
    return KILN_OK;
}

void kiln_outbox_stop(struct kiln_channel *channel)
{
    if (!KILN_EXCHANGE(channel->flushing, false))
        return;
    pthread_mutex_lock(&channel->outbox.lock);
    channel->outbox.stopping = true;
    set_timer(&channel->outbox, 1);
    pthread_mutex_unlock(&channel->outbox.lock);
    pthread_join(channel->flusher, NULL);
}
