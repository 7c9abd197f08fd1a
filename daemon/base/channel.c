#include "daemon/base/channel.h"

#include "proto/device_limits.h"

#include <stdalign.h>

#define READ_BYTES (64 * KILN_KIB)
#define KEPT_BYTES (4 * KILN_MIB) /* A larger queue is freed once it is empty. */
#define TURN_NS 200000            /* How long one peer's frames may keep the others waiting. */

enum { MAX_ATTACHED = 2 };

struct attachment {
    uint64_t position; /* In all the bytes ever sent. */
    int fds[MAX_ATTACHED];
    size_t count;
};

static void attachment_free(void *data)
{
    struct attachment *attachment = data;
    for (size_t i = 0; i < attachment->count; i++)
        close(attachment->fds[i]);
    g_free(attachment);
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(struct channel *channel)
{
    bool reading = !channel->paused && !channel->ended;
    int events = (reading ? UV_READABLE : 0) | (channel_unsent(channel) ? UV_WRITABLE : 0);
    if (channel->closed || events == channel->events)
        return;
    channel->events = events;
    uv_poll_start(&channel->poll, events, on_poll);
}

static void end(struct channel *channel, const struct kiln_failure *failure)
{
    if (channel->ended)
        return;
    channel->ended = true;
    watch(channel);
    channel->handlers->ended(channel, failure);
}

static void drop_output(struct channel *channel)
{
    channel->deaf = true;
    kiln_bytes_done(&channel->out);
    g_queue_clear_full(&channel->attachments, attachment_free);
}

/* Stops short of the next attachment, so that each arrives with the first byte of its frame. */
static ssize_t write_some(struct channel *channel)
{
    struct iovec data = { channel->out.data + channel->out.start, channel_unsent(channel) };
    struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
    alignas(struct cmsghdr) char control[CMSG_SPACE(MAX_ATTACHED * sizeof(int))] = { 0 };

    const struct attachment *next = g_queue_peek_head(&channel->attachments);
    if (next && next->position == channel->written) {
        message.msg_control = control;
        message.msg_controllen = CMSG_SPACE(next->count * sizeof(int));
        struct cmsghdr *header = (struct cmsghdr *)control;
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(next->count * sizeof(int));
        memcpy(CMSG_DATA(header), next->fds, next->count * sizeof(int));
        next = g_queue_peek_nth(&channel->attachments, 1);
    }
    if (next)
        data.iov_len = next->position - channel->written;

    ssize_t count = sendmsg(channel->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0 && message.msg_control)
        attachment_free(g_queue_pop_head(&channel->attachments));
    return count;
}

/* A peer that missed a frame must not wait for it, but what it has sent still counts. */
static void hang_up(struct channel *channel)
{
    shutdown(channel->fd, SHUT_RDWR);
    drop_output(channel);
}

void channel_flush(struct channel *channel)
{
    while (channel_unsent(channel) > 0) {
        ssize_t count = write_some(channel);
        if (count < 0) {
            if (errno != EAGAIN)
                hang_up(channel);
            break;
        }
        channel->out.start += count;
        channel->written += count;
    }
    if (channel_unsent(channel) == 0 && channel->out.capacity > KEPT_BYTES)
        kiln_bytes_done(&channel->out);
    watch(channel);
}

static void flush_and_tell(struct channel *channel)
{
    channel_flush(channel);
    if (channel_unsent(channel) == 0 && channel->handlers->drained)
        channel->handlers->drained(channel);
}

static void run_flush(struct chore *chore)
{
    flush_and_tell(CONTAINER_OF(chore, struct channel, flush));
}

void channel_send(struct channel *channel, const ProtobufCMessage *message)
{
    if (channel->deaf)
        return;
    struct kiln_failure failure;
    if (kiln_frame_put(&channel->out, message, &failure))
        hang_up(channel);
    chore_schedule(channel->loop, &channel->flush);
}

int channel_attach(struct channel *channel, const int *fds, size_t count,
                   struct kiln_failure *failure)
{
    if (channel->deaf)
        return 0;
    struct attachment *attachment = g_new0(struct attachment, 1);
    attachment->position = channel->written + channel_unsent(channel);
    for (; attachment->count < count; attachment->count++) {
        int copy = fcntl(fds[attachment->count], F_DUPFD_CLOEXEC, 0);
        if (copy < 0) {
            KILN_FAIL(failure, SYSTEM, "kilnd cannot pass a descriptor: %m");
            attachment_free(attachment);
            return failure->code;
        }
        attachment->fds[attachment->count] = copy;
    }
    g_queue_push_tail(&channel->attachments, attachment);
    return 0;
}

static void deliver(struct channel *channel, uint64_t deadline)
{
    while (!channel->ended && !channel->paused) {
        ProtobufCMessage *message;
        struct kiln_failure failure;
        if (kiln_frame_take(&channel->in, channel->handlers->type, &channel->loop->arena, &message,
                            &failure))
            end(channel, &failure);
        if (!message)
            return;
        channel->handlers->message(channel, message);
        if (channel->closed || channel->in.start == channel->in.end)
            return;
        if (uv_hrtime() > deadline) {
            chore_schedule(channel->loop, &channel->backlog);
            return;
        }
    }
}

static void run_backlog(struct chore *chore)
{
    deliver(CONTAINER_OF(chore, struct channel, backlog), uv_hrtime() + TURN_NS);
}

static ssize_t read_some(struct channel *channel)
{
    uint8_t *room = kiln_bytes_reserve(&channel->in, READ_BYTES);
    ssize_t count = room ? recv(channel->fd, room, READ_BYTES, MSG_DONTWAIT) : 0;
    if (count > 0)
        channel->in.end += count;
    return count;
}

void channel_read_rest(struct channel *channel)
{
    /* The socket's other end may live on in some other process, which must not keep us here. */
    shutdown(channel->fd, SHUT_RDWR);
    do
        deliver(channel, UINT64_MAX);
    while (!channel->ended && read_some(channel) > 0);
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct channel *channel = CONTAINER_OF(poll, struct channel, poll);
    if (status < 0) {
        drop_output(channel);
        channel_read_rest(channel);
        end(channel, NULL);
        return;
    }
    if (events & UV_WRITABLE)
        flush_and_tell(channel);
    if (!(events & UV_READABLE) || channel->ended || channel->backlog.link.data)
        return;
    ssize_t count = read_some(channel);
    if (count > 0)
        deliver(channel, uv_hrtime() + TURN_NS);
    else if (count == 0 || errno != EAGAIN)
        end(channel, NULL);
}

void channel_pause(struct channel *channel, bool paused)
{
    if (channel->paused == paused || channel->closed)
        return;
    channel->paused = paused;
    if (!paused)
        chore_schedule(channel->loop, &channel->backlog);
    watch(channel);
}

void channel_open(struct channel *channel, struct loop *loop, int fd,
                  const struct channel_handlers *handlers)
{
    *channel = (struct channel){
        .loop = loop,
        .handlers = handlers,
        .fd = fd,
        .flush.run = run_flush,
        .backlog.run = run_backlog,
    };
    loop_watch(loop, &channel->poll, fd);
    watch(channel);
}

static void on_closed(uv_handle_t *poll)
{
    struct channel *channel = CONTAINER_OF(poll, struct channel, poll);
    kiln_bytes_done(&channel->in);
    channel->handlers->closed(channel);
}

void channel_close(struct channel *channel)
{
    channel->closed = channel->ended = true;
    channel_flush(channel);
    drop_output(channel);
    chore_cancel(channel->loop, &channel->flush);
    chore_cancel(channel->loop, &channel->backlog);
    uv_close((uv_handle_t *)&channel->poll, on_closed);
    close(channel->fd);
}
