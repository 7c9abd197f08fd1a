/* How the daemon and an executor wake those who sleep on shared memory. */
#pragma once

#include "proto/progress.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

/* Wakes a client that waits for no command beyond `reached`. */
static inline void wake_client(struct kiln_stream_progress *progress, uint64_t reached)
{
    uint64_t awaited = progress->awaited;
    if (awaited == 0 || awaited > reached)
        return;
    progress->awaited = 0;
    progress->wakeups++;
    futex_wake(&progress->wakeups);
}
