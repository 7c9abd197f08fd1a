#include "client/lib/channel.h"

#include "client/lib/error.h"
#include "client/lib/report.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

void kiln_channel_init(struct kiln_channel *channel)
{
    *channel = (struct kiln_channel){ .link = KILN_LINK_CLOSED, .outbox.timer = -1 };
}

void kiln_channel_break(struct kiln_channel *channel, const struct kiln_failure *failure)
{
    KILN_LOCKED(&channel->lock);
    if (channel->broken)
        return;
    channel->failure = *failure;
    channel->broken = true;
    shutdown(channel->link.socket, SHUT_RDWR);
}

kiln_code kiln_channel_check(struct kiln_channel *channel)
{
    return channel->broken ? kiln_report_failure(&channel->failure) : KILN_OK;
}

kiln_code kiln_call_begin(struct kiln_channel *channel, struct kiln_call *call, uint64_t *ret_tag)
{
    /* A forked child must not reach the lock. */
    if (channel->broken)
        return kiln_channel_check(channel);
    KILN_LOCKED(&channel->lock);
    if (channel->broken)
        return kiln_channel_check(channel);
    sem_init(&call->answered, 0, 0);
    *ret_tag = call->tag = ++channel->last_tag;
    HASH_ADD(hh, channel->calls, tag, sizeof call->tag, call);
    return call->hh.tbl ? KILN_OK : kiln_report_no_memory();
}

void kiln_call_await(struct kiln_call *call)
{
    TEMP_FAILURE_RETRY(sem_wait(&call->answered));
}

kiln_code kiln_call_check(struct kiln_channel *channel, const struct kiln_call *call,
                          Kiln__Reply__KindCase kind)
{
    if (!call->reply)
        return kiln_channel_check(channel);
    struct kiln_failure failure;
    return kiln_reply_expect(call->reply, kind, &failure) ? kiln_report_failure(&failure) : KILN_OK;
}

void kiln_call_done(struct kiln_call *call)
{
    kiln__reply__free_unpacked(KILN_STEAL(call->reply), NULL);
}

kiln_code kiln_channel_ask(struct kiln_channel *channel, Kiln__Request *request,
                           Kiln__Reply__KindCase kind, struct kiln_call *call)
{
    kiln_code code = kiln_call_begin(channel, call, &request->tag);
    if (code)
        return code;
    kiln_outbox_post(channel, request);
    kiln_outbox_flush(channel);
    kiln_call_await(call);
    return kiln_call_check(channel, call, kind);
}

static void wake_waiter(struct kiln_callback *callback)
{
    sem_post(&((struct kiln_call *)callback)->answered);
}

static void end_call(struct kiln_channel *channel, struct kiln_call *call)
{
    pthread_mutex_lock(&channel->lock);
    HASH_DEL(channel->calls, call);
    pthread_mutex_unlock(&channel->lock);

    if (call->failures && call->reply && call->reply->kind_case == KILN__REPLY__KIND_OUTCOME)
        *call->failures += call->reply->outcome->failed;
    if (!call->callback.run && (!call->callbacks || kiln_callbacks_are_idle(call->callbacks))) {
        wake_waiter(&call->callback);
        return;
    }
    call->callback.run = call->callback.run ?: wake_waiter;
    kiln_callbacks_push(call->callbacks, &call->callback);
}

static struct kiln_call *find_call(struct kiln_channel *channel, uint64_t tag)
{
    KILN_LOCKED(&channel->lock);
    struct kiln_call *call;
    HASH_FIND(hh, channel->calls, &tag, sizeof tag, call);
    return call;
}

static struct kiln_call *oldest_call(struct kiln_channel *channel)
{
    KILN_LOCKED(&channel->lock);
    return channel->calls;
}

static int take_data(struct kiln_call *call, ProtobufCBinaryData data, struct kiln_failure *failure)
{
    if (data.len > call->room)
        return KILN_FAIL(failure, PROTOCOL, "kilnd sent %zu bytes where %zu were due", data.len,
                         call->room);
    if (data.len > 0)
        call->data = mempcpy(call->data, data.data, data.len);
    call->room -= data.len;
    return 0;
}

static int dispatch(struct kiln_channel *channel, const Kiln__Reply *reply,
                    struct kiln_failure *failure)
{
    if (reply->tag == 0 && reply->kind_case == KILN__REPLY__KIND_REFUSED)
        return KILN_FAIL(failure, DISCONNECTED, "kilnd closed the connection: %s",
                         reply->refused->sentence);
    if (reply->tag == 0) {
        channel->on_notice(reply, channel->data);
        return 0;
    }

    struct kiln_call *call = find_call(channel, reply->tag);
    if (!call)
        return KILN_FAIL(failure, PROTOCOL, "kilnd answered the unknown request %" PRIu64,
                         reply->tag);
    if (reply->kind_case == KILN__REPLY__KIND_DATA)
        return take_data(call, reply->data, failure);
    if (!(call->reply = kiln_message_copy(&reply->base)))
        return KILN_FAIL(failure, NO_MEMORY, "no memory for an answer of kilnd");
    end_call(channel, call);
    return 0;
}

/* Linux wakes a thread that sleeps in recvmsg() whenever the daemon has read what we sent, which is
 * at every launch. It leaves one in poll() alone. */
static void await_input(const struct kiln_link *link)
{
    if (link->in.start == link->in.end)
        poll(&(struct pollfd){ .fd = link->socket, .events = POLLIN }, 1, -1);
}

static void *receive(void *data)
{
    struct kiln_channel *channel = data;
    struct kiln_failure failure;
    Kiln__Reply *reply;
    do
        await_input(&channel->link);
    while (!kiln_link_receive(&channel->link, &reply, &failure) &&
           !dispatch(channel, reply, &failure));

    kiln_channel_break(channel, &failure);
    for (struct kiln_call *call; (call = oldest_call(channel));)
        end_call(channel, call);
    return NULL;
}

kiln_code kiln_channel_start(struct kiln_channel *channel)
{
    if (kiln_thread_start(&channel->receiver, "kiln-receive", receive, channel))
        return kiln_report_errno("cannot start a thread for the connection");
    channel->receiving = true;
    return kiln_outbox_start(channel);
}

void kiln_channel_stop(struct kiln_channel *channel)
{
    struct kiln_failure failure;
    KILN_FAIL(&failure, DISCONNECTED, "the context has been closed");
    kiln_channel_break(channel, &failure);
    kiln_outbox_stop(channel);
    if (KILN_EXCHANGE(channel->receiving, false))
        pthread_join(channel->receiver, NULL);
}

static void close_descriptors(struct kiln_channel *channel)
{
    kiln_link_hang_up(&channel->link);
    if (channel->outbox.timer >= 0)
        close(KILN_STEAL_FD(channel->outbox.timer));
}

void kiln_channel_done(struct kiln_channel *channel)
{
    close_descriptors(channel);
    kiln_link_done(&channel->link);
    kiln_bytes_done(&channel->outbox.frames);
    kiln_bytes_done(&channel->outbox.trailer);
}

void kiln_channel_disown(struct kiln_channel *channel)
{
    close_descriptors(channel);
    channel->failure = (struct kiln_failure){
        KILN__CODE__DISCONNECTED,
        "the context belongs to the parent process; open a new one after fork()",
    };
    channel->broken = true;
}
