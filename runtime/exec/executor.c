#include "runtime/exec/executor.h"

#include "proto/frame.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct executor executor;

void die(const char *format, ...)
{
    char sentence[KILN_MAX_SENTENCE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kiln-exec: %s\n", sentence);
    _exit(EXIT_FAILURE);
}

void executor_start(const Kiln__Start *start)
{
    executor.memory = mmap((void *)start->address, start->size, PROT_NONE,
                           MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE, KILN_FD_MEMORY, 0);
    if (executor.memory == MAP_FAILED && errno != EEXIST)
        die("cannot map the context's memory: %m");
    if (executor.memory != (void *)start->address)
        _exit(KILN_EXIT_COLLISION);
    close(KILN_FD_MEMORY);

    executor.memory_bytes = start->size;
    executor.pool =
        (struct kiln_pool_facts){ start->workers, .resident_bytes = start->resident_bytes };
    executor.page_bytes = sysconf(_SC_PAGESIZE);
    executor.ring =
        mmap(NULL, sizeof *executor.ring, PROT_READ | PROT_WRITE, MAP_SHARED, KILN_FD_RING, 0);
    if (executor.ring == MAP_FAILED)
        die("cannot map the ring: %m");
    close(KILN_FD_RING);
    executor.control = &executor.ring->control;
}

/* It only grows, so nothing is taken from a job that runs. */
void executor_follow_memory(void)
{
    static _Atomic uint64_t accessible;
    uint64_t used = align_up(executor.control->used_bytes, executor.page_bytes);
    used = MIN(used, executor.memory_bytes);
    uint64_t before = accessible;
    if (used <= before)
        return;
    if (mprotect(executor.memory + before, used - before, PROT_READ | PROT_WRITE) < 0)
        die("cannot open the context's memory: %m");
    while (used > before && !atomic_compare_exchange_weak(&accessible, &before, used))
        continue;
}

void send_report(const Kiln__Report *report)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct kiln_bytes out = { 0 };
    struct kiln_failure failure;
    if (kiln_frame_put(&out, &report->base, &failure))
        die("%s", failure.sentence);

    pthread_mutex_lock(&lock);
    while (out.start < out.end) {
        ssize_t written = write(KILN_FD_ORDERS, out.data + out.start, out.end - out.start);
        if (written >= 0)
            out.start += written;
        else if (errno != EINTR)
            _exit(EXIT_SUCCESS); /* The daemon has closed the context. */
    }
    executor.control->reports++;
    pthread_mutex_unlock(&lock);
    kiln_bytes_done(&out);
}

void notify_daemon(void)
{
    (void)eventfd_write(KILN_FD_NOTIFY, 1);
}

bool futex_wait(_Atomic uint32_t *word, uint32_t seen, const struct timespec *timeout)
{
    return syscall(SYS_futex, word, FUTEX_WAIT, seen, timeout) == 0 || errno != ETIMEDOUT;
}
