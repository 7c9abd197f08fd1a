#include "client/lib/surroundings.h"

#include "proto/cleanup.h"
#include "proto/device_limits.h"

#include <fcntl.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <xxhash.h>

#define UNLIMITED RLIM_INFINITY

enum { USUAL_TIMER_SLACK_NS = 50000, IOPRIO_OF_PROCESS = 1, IOPRIO_USUAL = 0 };

static const struct {
    int resource;
    rlim_t enough; /* A hard limit below this is a constraint. */
    rlim_t usual;  /* The soft limit to have, if the hard one allows it. */
} limits[] = {
    { RLIMIT_AS, UNLIMITED, UNLIMITED },
    { RLIMIT_CPU, UNLIMITED, UNLIMITED },
    { RLIMIT_DATA, UNLIMITED, UNLIMITED },
    { RLIMIT_FSIZE, UNLIMITED, UNLIMITED },
    { RLIMIT_STACK, 8 * KILN_MIB, 8 * KILN_MIB },
    /* The lowest defaults that systems have for these three. */
    { RLIMIT_NOFILE, 4096, UNLIMITED },
    { RLIMIT_NPROC, 4096, UNLIMITED },
    { RLIMIT_SIGPENDING, 4096, UNLIMITED },
    { RLIMIT_CORE, 0, 0 },
    { RLIMIT_LOCKS, 0, UNLIMITED },
    { RLIMIT_MEMLOCK, 0, UNLIMITED },
    { RLIMIT_MSGQUEUE, 0, UNLIMITED },
    { RLIMIT_NICE, 0, UNLIMITED },
    { RLIMIT_RSS, 0, UNLIMITED },
    { RLIMIT_RTPRIO, 0, UNLIMITED },
    { RLIMIT_RTTIME, 0, UNLIMITED },
};
enum { LIMITS = sizeof limits / sizeof *limits };

static void shed_limits(void)
{
    for (size_t i = 0; i < LIMITS; i++) {
        struct rlimit limit;
        getrlimit(limits[i].resource, &limit);
        struct rlimit raised = { limit.rlim_cur, limits[i].enough };
        if (limit.rlim_max < raised.rlim_max && setrlimit(limits[i].resource, &raised) == 0)
            limit = raised;
        limit.rlim_cur = MIN(limits[i].usual, limit.rlim_max);
        setrlimit(limits[i].resource, &limit);
    }
}

static void shed_scheduling(void)
{
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
    setpriority(PRIO_PROCESS, 0, 0);
    syscall(SYS_ioprio_set, IOPRIO_OF_PROCESS, 0, IOPRIO_USUAL);
    prctl(PR_SET_TIMERSLACK, USUAL_TIMER_SLACK_NS);
    cpu_set_t all[8];
    memset(all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, all);
}

static void shed_memory_policies(void)
{
    personality(PER_LINUX);
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    syscall(SYS_set_mempolicy, MPOL_DEFAULT, NULL, 0);
    KILN_AUTO_CLOSE int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    (void)!write(score, "0", 1);
}

static void shed_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void kiln_shed_surroundings(void)
{
    shed_limits();
    shed_scheduling();
    shed_memory_policies();
    shed_signals();
    umask(022);
    (void)!chdir("/");
}

uint64_t kiln_constraints(void)
{
    /* Each is zero unless it is a constraint. */
    static const uint64_t none[LIMITS + 2];
    uint64_t found[LIMITS + 2] = { 0 };
    for (size_t i = 0; i < LIMITS; i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_max < limits[i].enough)
            found[i] = limit.rlim_max + 1;
    }
    found[LIMITS] = MAX(getpriority(PRIO_PROCESS, 0), 0);
    found[LIMITS + 1] = (sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_IDLE;
    return memcmp(found, none, sizeof found) == 0 ? 0 : XXH3_64bits(found, sizeof found) | 1;
}
