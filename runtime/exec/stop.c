#include "runtime/exec/stop.h"

#include "proto/cleanup.h"
#include "runtime/exec/worker.h"

#include <sys/timerfd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    int fd;
    uint64_t armed_for; /* Zero if it is not armed. */
} timer;

/* Holds the lock. The job may have ended meanwhile, and then nobody looks at the result. */
static void stop_sequence(struct stop *stop, uint64_t sequence, const struct fault *fault,
                          bool from_outside)
{
    if (stop->sequence >= sequence)
        return;
    stop->cause = *fault;
    stop->is_from_outside = from_outside;
    stop->sequence = sequence;
    workers_interrupt();
}

void stop_job(struct job *job, const struct fault *fault)
{
    struct stop *stop = &job->stop;
    pthread_mutex_lock(&lock);
    if (fault->failure.code)
        stop_sequence(stop, job->sequence, fault, false);
    else if (stop->is_from_outside && !stop->cause.where.site &&
             (fault->where.site || fault->where.has_block))
        stop->cause.where = fault->where;
    pthread_mutex_unlock(&lock);
}

static void send_fault(const struct job *job, const struct fault *fault,
                       Kiln__Report__KindCase kind)
{
    struct remark note = { fault->note_site, fault->note };
    send_error(job, kind,
               &(struct error){ fault->failure.code, fault->failure.sentence, fault->where, &note,
                                fault->note[0] != '\0' });
}

bool stop_report(struct job *job)
{
    if (!job_is_stopped(job))
        return false;
    const struct fault *cause = &job->stop.cause;
    /* Whoever gathers a checked program's findings must see this one among them. */
    if (cause->failure.code == KILN__CODE__DIVERGENCE && job->variant->check)
        send_fault(job, cause, KILN__REPORT__KIND_FINDING);
    send_fault(job, cause, KILN__REPORT__KIND_FAULT);
    return true;
}

void stop_executor(const struct job *job, const struct fault *fault)
{
    send_fault(job, fault, KILN__REPORT__KIND_CRASH);
    _exit(EXIT_FAILURE);
}

static void arm_timer(uint64_t deadline)
{
    struct itimerspec when = { .it_value = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND } };
    timerfd_settime(timer.fd, TFD_TIMER_ABSTIME, &when, NULL);
    timer.armed_for = deadline;
}

static void watch_timeout(struct job *job, uint64_t timeout_ns)
{
    struct stop *stop = &job->stop;
    pthread_mutex_lock(&lock);
    stop->timed_sequence = job->sequence;
    stop->timeout_ns = timeout_ns;
    stop->deadline = job->started_ns + MIN(timeout_ns, INT64_MAX / 2);
    /* A timer that fires early is set again, which spares most launches the system call. */
    if (!timer.armed_for || stop->deadline < timer.armed_for)
        arm_timer(stop->deadline);
    pthread_mutex_unlock(&lock);
}

void stop_watch_job(struct job *job)
{
    struct stop *stop = &job->stop;
    /* Either this worker sees an abort here, or stop_queue() sees that the entry runs. */
    stop->running = job->sequence;
    if (stop->abort_until >= job->sequence) {
        pthread_mutex_lock(&lock);
        stop_sequence(stop, job->sequence, &(struct fault){ *stop->abort }, true);
        pthread_mutex_unlock(&lock);
    }
    if (job->entry.kind == KILN_ENTRY_LAUNCH && job->entry.launch.timeout_ns)
        watch_timeout(job, job->entry.launch.timeout_ns);
}

int stop_open_timer(void)
{
    timer.fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (timer.fd < 0)
        die("cannot create a timer: %m");
    return timer.fd;
}

void stop_if_overdue(void)
{
    pthread_mutex_lock(&lock);
    uint64_t now = now_ns(), next = 0;
    FOR_EACH_OPEN_JOB (job) {
        struct stop *stop = &job->stop;
        if (stop->timed_sequence <= queue_of(job)->completed)
            continue;
        if (now < stop->deadline) {
            next = MIN(next ?: UINT64_MAX, stop->deadline);
            continue;
        }
        struct fault fault = { 0 };
        KILN_FAIL(&fault.failure, TIMEOUT, "the kernel was still running after its timeout of %g s",
                  (double)stop->timeout_ns / NS_PER_SECOND);
        stop_sequence(stop, stop->timed_sequence, &fault, true);
    }
    arm_timer(next);
    pthread_mutex_unlock(&lock);
}

void stop_queue(const Kiln__Abort *order)
{
    struct kiln_failure *failure = malloc(sizeof *failure);
    if (!failure)
        die("no memory to end a stream's work");
    kiln_fail(failure, order->code, "%s", order->sentence);

    struct stop *stop = &jobs[order->queue].stop;
    pthread_mutex_lock(&lock);
    free(KILN_EXCHANGE(stop->abort, failure));
    stop->abort_until = order->sequence;
    uint64_t running = stop->running;
    if (running <= order->sequence)
        stop_sequence(stop, running, &(struct fault){ *failure }, true);
    pthread_mutex_unlock(&lock);
}
