/* A context's connection, shared by all threads: requests leave in batches, and a thread of its own
 * hands each reply to the call that waits for it. */
#pragma once

#include "client/lib/callbacks.h"
#include "client/lib/link.h"

#include <semaphore.h>
#include <stdatomic.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* A request that is to be answered. */
struct kiln_call {
    /* With `callback.run`, the answer is handled on `callbacks`. Without, a thread waits for it,
     * and wakes once those that are in the list by then have run. */
    struct kiln_callback callback;
    struct kiln_callbacks *callbacks;
    uint8_t *data; /* Where Data goes: `room` bytes are still due. */
    size_t room;
    Kiln__Reply *reply;         /* The call owns it. NULL if the connection was lost. */
    _Atomic uint64_t *failures; /* Counts an outcome that failed, in the order of the replies. */
    uint64_t tag;
    sem_t answered;
    UT_hash_handle hh;
};

/* What has yet to be sent. Its lock is never taken by the thread that receives. */
struct kiln_outbox {
    pthread_mutex_t lock;
    struct kiln_bytes frames;
    struct kiln_bytes trailer; /* Requests that can wait for the end of the batch. */
    uint32_t open_stream;      /* If not zero, the last frame is its Submit, and can grow. */
    size_t open_frame;
    int timer;
    bool timer_set, stopping;
};

struct kiln_channel {
    struct kiln_link link;
    struct kiln_outbox outbox;
    /* Takes the replies that answer no call. */
    void (*on_notice)(const Kiln__Reply *reply, void *data);
    void *data;

    pthread_mutex_t lock;
    struct kiln_call *calls;
    uint64_t last_tag;
    atomic_bool broken;
    struct kiln_failure failure; /* Fixed once `broken`. */

    pthread_t receiver, flusher;
    bool receiving, flushing;
};

void kiln_channel_init(struct kiln_channel *channel);
/* Once the link is connected. */
kiln_code kiln_channel_start(struct kiln_channel *channel);
/* Ends every call that is still open. */
void kiln_channel_stop(struct kiln_channel *channel);
void kiln_channel_done(struct kiln_channel *channel);
/* In a forked child: closes the descriptors, and touches no lock. */
void kiln_channel_disown(struct kiln_channel *channel);

/* The first failure sticks, and ends every call. */
void kiln_channel_break(struct kiln_channel *channel, const struct kiln_failure *failure);

/* Reports why the channel is broken, if it is. */
kiln_code kiln_channel_check(struct kiln_channel *channel);

/* Gives a tag for the call's request. From now on it may be answered, if only by the loss of the
 * connection. */
kiln_code kiln_call_begin(struct kiln_channel *channel, struct kiln_call *call, uint64_t *ret_tag);
void kiln_call_await(struct kiln_call *call);
/* Reports a lost connection, a refusal, or a reply of another kind. */
kiln_code kiln_call_check(struct kiln_channel *channel, const struct kiln_call *call,
                          Kiln__Reply__KindCase kind);
void kiln_call_done(struct kiln_call *call);
#define KILN_AUTO_CALL __attribute__((cleanup(kiln_call_done)))

/* Sends a request at once, waits for its answer and checks it. */
kiln_code kiln_channel_ask(struct kiln_channel *channel, Kiln__Request *request,
                           Kiln__Reply__KindCase kind, struct kiln_call *call);

/* These add to the batch, which leaves within a millisecond. If they cannot, they break the
 * channel, since no later command may run as if nothing were missing. */
void kiln_outbox_post(struct kiln_channel *channel, const Kiln__Request *request);
/* For a request that may be overtaken, so that it splits no Submit. */
void kiln_outbox_post_last(struct kiln_channel *channel, const Kiln__Request *request);
/* Returns the size of the command. */
size_t kiln_outbox_submit(struct kiln_channel *channel, uint32_t stream, uint64_t bypassed,
                          const Kiln__Command *command);
void kiln_outbox_flush(struct kiln_channel *channel);
/* For a program that is ending, whose other threads may never release the lock. */
void kiln_outbox_try_flush(struct kiln_channel *channel);

kiln_code kiln_outbox_start(struct kiln_channel *channel);
void kiln_outbox_stop(struct kiln_channel *channel);
