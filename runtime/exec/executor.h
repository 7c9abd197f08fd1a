/* What the daemon gave this process, and the ways back to the daemon. */
#pragma once

#include "proto/executor.pb-c.h"
#include "proto/futex.h"
#include "proto/range.h"

#include <stdbool.h>
#include <sys/param.h>
#include <time.h>

/* Constant once the first worker exists, apart from `obeyed`. */
struct executor {
    struct kiln_ring *ring;
    struct kiln_control *control;
    uint8_t *memory;
    uint64_t memory_bytes;
    struct kiln_pool_facts pool;
    size_t page_bytes;
    alignas(64) _Atomic uint64_t obeyed; /* How many of the daemon's orders. */
};

extern struct executor executor;

/* Maps what was inherited, or exits. */
void executor_start(const Kiln__Start *start);

/* Makes as much of the context's memory accessible as has held a buffer. */
void executor_follow_memory(void);

/* For what the executor cannot go on without. The daemon tells the streams. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Any thread may report, though a worker not while it is interruptible. */
void send_report(const Kiln__Report *report);
void notify_daemon(void);

/* Returns false if `timeout`, which may be NULL, passed. May wake for no reason. */
bool futex_wait(_Atomic uint32_t *word, uint32_t seen, const struct timespec *timeout);

enum { NS_PER_SECOND = 1000000000 };

static inline uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & -alignment;
}

static inline uint64_t volume(const uint32_t extents[3])
{
    return (uint64_t)extents[0] * extents[1] * extents[2];
}
