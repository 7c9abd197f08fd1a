/* The page through which a local client sees a stream advance without asking the daemon.
 * The client, the daemon and the executor all map it; it can only mislead its own context. */
#pragma once

#include "proto/device_limits.h"

#include <stdalign.h>
#include <stdatomic.h>

/* A stream's progress is the larger of `executed` and `settled`. While it equals the number of the
 * last command submitted, everything has run and the sink is empty. */
struct kiln_stream_progress {
    /* Executor: the last command that it ran with success. */
    alignas(64) _Atomic uint64_t executed;
    /* Daemon: the last command that it ended itself, with an empty sink after it. */
    _Atomic uint64_t settled;
    /* Daemon: the last command that failed or was skipped, stored before `settled` passes it. */
    _Atomic uint64_t failed;
    /* Client: the lowest number that a sleeper waits for, or zero. A writer that reaches it, or
     * stores `failed`, sets it to zero, increments `wakeups` and wakes that futex. */
    _Atomic uint64_t awaited;
    _Atomic uint32_t wakeups;
};

struct kiln_progress_page {
    struct kiln_stream_progress streams[KILN_MAX_STREAMS + 1]; /* By id. */
    /* Daemon: some buffer is spoiled. Only the daemon knows which, and it must hear of each
     * command's end before the client acts on it, so the progress above is then of no use.
     * It is stored before the failure is told, and is to be read after the progress. */
    alignas(64) _Atomic uint32_t spoiled;
    /* The buffers that the client keeps to use again. It changes the counts as it keeps and takes
     * them, and the daemon at DropSpare. */
    alignas(64) _Atomic uint64_t spare_buffers;
    _Atomic uint64_t spare_bytes;
    /* Daemon: one of the user's buffers was refused. The client clears it, and drops its spares. */
    _Atomic uint32_t room_wanted;
};
