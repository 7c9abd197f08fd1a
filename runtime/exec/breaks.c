#include "runtime/exec/breaks.h"

#include "runtime/exec/executor.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    RUN_NS = 180000, /* Just over the scheduler's shortest slice, at whose end the daemon wakes. */
    PAUSE_NS = 10000,
    SLACK_NS = 1000,
};

#define SIGNAL_PAUSE SIGUSR2

static _Thread_local struct {
    timer_t timer;
    bool exists;
    volatile sig_atomic_t armed;
} own;

static void arm(uint64_t delay_ns)
{
    own.armed = delay_ns != 0;
    struct timespec delay = { delay_ns / NS_PER_SECOND, delay_ns % NS_PER_SECOND };
    timer_settime(own.timer, 0, &(struct itimerspec){ .it_value = delay }, NULL);
}

static void on_timer(int signal)
{
    (void)signal;
    int saved_errno = errno;
    uint64_t start = now_ns();
    own.armed = own.armed && start < executor.control->take_breaks_until;
    if (own.armed) {
        nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
        /* If some other program took the CPU for long, the worker makes up for it. */
        uint64_t paused_ns = now_ns() - start;
        arm(MAX(paused_ns, RUN_NS));
    }
    errno = saved_errno;
}

void breaks_install(void)
{
    struct sigaction action = { .sa_handler = on_timer, .sa_flags = SA_ONSTACK | SA_RESTART };
    sigfillset(&action.sa_mask);
    sigaction(SIGNAL_PAUSE, &action, NULL);
    (void)prctl(PR_SET_TIMERSLACK, SLACK_NS);
}

void breaks_enrol(void)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGNAL_PAUSE };
    event._sigev_un._tid = gettid();
    own.exists = timer_create(CLOCK_MONOTONIC, &event, &own.timer) == 0;
}

void breaks_resume(void)
{
    if (own.exists && now_ns() < executor.control->take_breaks_until)
        arm(RUN_NS);
}

void breaks_suspend(void)
{
    if (own.armed)
        arm(0);
}
