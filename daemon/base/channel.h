/* A socket that carries frames, to a client or an executor. Nothing here blocks, and no handler is
 * called from inside channel_send(). Descriptors only go out: the kernel drops any that arrive. */
#pragma once

#include "daemon/base/loop.h"

struct channel;

struct channel_handlers {
    const ProtobufCMessageDescriptor *type;
    void (*message)(struct channel *channel, ProtobufCMessage *message);
    /* All that was sent has gone out. May be NULL. */
    void (*drained)(struct channel *channel);
    /* No more will come. `failure` is NULL if the peer only hung up. */
    void (*ended)(struct channel *channel, const struct kiln_failure *failure);
    /* After channel_close(): the owner may be freed. */
    void (*closed)(struct channel *channel);
};

struct channel {
    uv_poll_t poll;
    struct loop *loop;
    const struct channel_handlers *handlers;
    int fd;
    int events;
    struct kiln_bytes in, out;
    uint64_t written;
    GQueue attachments;
    struct chore flush, backlog;
    bool paused, ended, closed;
    bool deaf; /* The peer takes nothing more. */
};

/* Takes `fd`, which must not block. */
void channel_open(struct channel *channel, struct loop *loop, int fd,
                  const struct channel_handlers *handlers);
/* Makes one more try to send what is queued. */
void channel_close(struct channel *channel);

void channel_send(struct channel *channel, const ProtobufCMessage *message);
/* The next frame carries copies of these descriptors, two at most. */
int channel_attach(struct channel *channel, const int *fds, size_t count,
                   struct kiln_failure *failure);
/* Sends now what would go before the loop sleeps. */
void channel_flush(struct channel *channel);

void channel_pause(struct channel *channel, bool paused);
/* Delivers all that a peer sent before it died, unless the channel is paused. */
void channel_read_rest(struct channel *channel);

static inline size_t channel_unsent(const struct channel *channel)
{
    return channel->out.end - channel->out.start;
}
