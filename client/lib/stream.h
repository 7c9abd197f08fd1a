/* The client's side of a stream: it numbers the commands, and knows when it may go round the
 * daemon. */
#pragma once

#include "client/lib/access.h"
#include "client/lib/direct.h"

struct kiln_stream {
    kiln_context *context;
    uint32_t id;
    struct kiln_stream_progress *progress; /* NULL where no memory is shared. */
    struct kiln_callbacks steps;
    bool reserved; /* Its id is in use. Under the context's lock. */
    /* Odd while the stream is open. It tells an event that its stream's id has a new owner. */
    _Atomic uint64_t generation;

    pthread_mutex_t group_lock;      /* Held through a group, and while a drain is submitted. */
    const void *_Atomic group_owner; /* Stands for the thread that holds it. */

    pthread_mutex_t staging_lock;
    struct kiln_staged *_Atomic staged;
    _Atomic uint64_t host_writes; /* Its share of the context's. */

    /* Orders the commands of several threads. Held during a copy that bypasses the daemon. */
    pthread_mutex_t lock;
    uint64_t sent;         /* The last command that went through the socket. */
    uint64_t bypassed;     /* The numbers taken since then. */
    _Atomic uint64_t last; /* The last that was sent or posted, which progress will reach. */
    struct kiln_direct direct;
    /* The last command that output or findings may precede, which only the socket brings. */
    _Atomic uint64_t noisy;
    _Atomic uint64_t drained; /* The last draining command whose outcome has arrived. */
    _Atomic uint64_t failed_drains;
};

/* A command of one kind, such as KILN_COMMAND(DRAIN, drain, tag). */
#define KILN_COMMAND(KIND, field, value)                                                           \
    (&(Kiln__Command){ PROTOBUF_C_MESSAGE_INIT(&kiln__command__descriptor),                        \
                       .kind_case = KILN__COMMAND__KIND_##KIND, .field = (value) })

kiln_code kiln_stream_open_as(kiln_context *context, uint32_t id, kiln_stream **ret);
kiln_stream *kiln_stream_by_id(kiln_context *context, uint32_t id);

/* Refuses a closed stream or a broken context. The functions below need it to have passed. */
kiln_code kiln_stream_check(kiln_stream *stream);
/* Likewise, and ends a run of launches: it comes before any other command. */
kiln_code kiln_stream_prepare(kiln_stream *stream);
/* Refuses a host step that would wait for itself. */
kiln_code kiln_stream_check_can_wait(kiln_stream *stream);
/* Both of these, for a call that is about to drain. */
kiln_code kiln_stream_prepare_drain(kiln_stream *stream);

/* Returns the command's number. May pause a producer that is far ahead. */
uint64_t kiln_stream_submit(kiln_stream *stream, const Kiln__Command *command, bool noisy);
/* Puts an error in the sink, in place of a command with this access or with NULL. With `blocking`,
 * it then drains. */
kiln_code kiln_stream_refuse(kiln_stream *stream, const struct kiln_failure *failure,
                             Kiln__Access *access, bool blocking);
/* Submits a command and drains, and gives no other thread the chance to take its error. */
kiln_code kiln_stream_submit_and_drain(kiln_stream *stream, const Kiln__Command *command);
/* Waits and drains, as a command with this access or with NULL. */
kiln_code kiln_stream_drain(kiln_stream *stream, Kiln__Access *access);
/* Submits a command that drains, with the tag of `call` at `tag`, and reports its outcome. */
kiln_code kiln_stream_await_drain(kiln_stream *stream, const Kiln__Command *command, uint64_t *tag,
                                  struct kiln_call *call);

/* True if everything has run with success, after waiting for that if asked. The caller then has the
 * stream to itself, as its next command, until kiln_stream_end_bypass(). */
bool kiln_stream_begin_bypass(kiln_stream *stream, bool wait);
void kiln_stream_end_bypass(kiln_stream *stream);

/* Whether the progress page must not be believed. Ask after reading it. */
static inline bool kiln_stream_sees_marks(const kiln_stream *stream)
{
    return stream->context->memory.progress->spoiled;
}

/* What other streams have pushed of the program's memory may be out of date. */
static inline void kiln_stream_count_host_write(kiln_stream *stream)
{
    stream->context->host_writes++;
    stream->host_writes++;
}

/* Before a close: gives the daemon the numbers that it has not heard of, which it may have to count
 * as skipped. */
void kiln_stream_catch_up(kiln_stream *stream);

/* Holds back a producer once `bytes` more have been queued, if the daemon's backlog is long. */
void kiln_pace(kiln_context *context, uint64_t bytes);

/* What the progress page says of a command. Failures up to `forgiven` do not count. */
enum kiln_progress { KILN_PROGRESS_PENDING, KILN_PROGRESS_SUCCEEDED, KILN_PROGRESS_ASK_DAEMON };

enum kiln_progress kiln_progress_peek(struct kiln_stream_progress *progress, uint64_t command,
                                      uint64_t forgiven);

/* Past this the daemon's answer adds little, and the socket tells of a daemon that has died. */
enum { KILN_PATIENCE_NS = 20000000 };

enum kiln_progress kiln_progress_await(const kiln_stream *stream, uint64_t command,
                                       uint64_t forgiven, uint64_t patience_ns);
