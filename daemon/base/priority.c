#include "daemon/base/priority.h"

#include <linux/sched.h>
#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHORTEST_SLICE_NS = 100000 };

/* As in sched_setattr(2). The header that has it clashes with the C library's. */
struct attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
};

/* From Linux 6.12, a waking thread preempts one that has a longer slice. */
void priority_favour_this_thread(void)
{
    struct attributes attributes = {
        .size = sizeof attributes,
        .policy = SCHED_OTHER,
        .flags = SCHED_FLAG_RESET_ON_FORK,
        .nice = getpriority(PRIO_PROCESS, 0),
        .runtime_ns = SHORTEST_SLICE_NS,
    };
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* A batch thread has its full share, but never preempts the daemon that has just woken it. */
void priority_mark_worker(pid_t thread)
{
    if (sched_getscheduler(thread) == SCHED_OTHER)
        sched_setscheduler(thread, SCHED_BATCH, &(struct sched_param){ 0 });
}
