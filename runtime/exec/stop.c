#include "runtime/exec/stop.h"

#include "proto/cleanup.h"
#include "runtime/exec/worker.h"

#include <sys/timerfd.h>

_Atomic uint64_t stopped_sequence;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fault cause; /* Of stopped_sequence. */
static bool stopped_from_outside;

/* The running entry's sequence and stream, in one word so that the main thread reads a pair. */
static _Atomic uint64_t running;
enum { STREAM_VALUES = KILN_MAX_STREAMS + 1 };

static struct {
    _Atomic uint64_t until;
    struct kiln_failure *failure;
} aborts[STREAM_VALUES];

static struct {
    int fd;
    uint64_t armed_for; /* Zero if it is not armed. */
    uint64_t sequence, deadline, timeout_ns;
} timer;

/* Holds the lock. The job may have ended meanwhile, and then nobody looks at the result. */
static void stop_sequence(uint64_t sequence, const struct fault *fault, bool from_outside)
{
    if (stopped_sequence >= sequence)
        return;
    cause = *fault;
    stopped_from_outside = from_outside;
    stopped_sequence = sequence;
    workers_interrupt();
}

void stop_job(const struct fault *fault)
{
    pthread_mutex_lock(&lock);
    if (fault->failure.code)
        stop_sequence(job.sequence, fault, false);
    else if (stopped_from_outside && !cause.where.site &&
             (fault->where.site || fault->where.has_block))
        cause.where = fault->where;
    pthread_mutex_unlock(&lock);
}

static void send_fault(const struct fault *fault, Kiln__Report__KindCase kind)
{
    struct remark note = { fault->note_site, fault->note };
    send_error(kind, &(struct account){ fault->failure.code, fault->failure.sentence, fault->where,
                                        &note, fault->note[0] != '\0' });
}

bool stop_report(void)
{
    if (!job_is_stopped())
        return false;
    /* Whoever gathers a checked program's findings must see this one among them. */
    if (cause.failure.code == KILN__CODE__DIVERGENCE && job.variant->check)
        send_fault(&cause, KILN__REPORT__KIND_FINDING);
    send_fault(&cause, KILN__REPORT__KIND_FAULT);
    return true;
}

void stop_executor(const struct fault *fault)
{
    send_fault(fault, KILN__REPORT__KIND_CRASH);
    _exit(EXIT_FAILURE);
}

static void arm_timer(uint64_t deadline)
{
    struct itimerspec when = { .it_value = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND } };
    timerfd_settime(timer.fd, TFD_TIMER_ABSTIME, &when, NULL);
    timer.armed_for = deadline;
}

static void watch_timeout(uint64_t timeout_ns)
{
    pthread_mutex_lock(&lock);
    timer.sequence = job.sequence;
    timer.timeout_ns = timeout_ns;
    timer.deadline = job.started_ns + MIN(timeout_ns, INT64_MAX / 2);
    /* A timer that fires early is set again, which spares most launches the system call. */
    if (!timer.armed_for || timer.deadline < timer.armed_for)
        arm_timer(timer.deadline);
    pthread_mutex_unlock(&lock);
}

void stop_watch_job(void)
{
    const struct kiln_entry *entry = job.entry;
    atomic_store_explicit(&executor.ring->started, job.sequence, memory_order_release);
    /* Either this worker sees an abort here, or stop_stream() sees that the entry runs. */
    running = job.sequence * STREAM_VALUES + entry->stream;
    if (aborts[entry->stream].until >= job.sequence) {
        pthread_mutex_lock(&lock);
        stop_sequence(job.sequence, &(struct fault){ *aborts[entry->stream].failure }, true);
        pthread_mutex_unlock(&lock);
    }
    if (entry->kind == KILN_ENTRY_LAUNCH && entry->launch.timeout_ns)
        watch_timeout(entry->launch.timeout_ns);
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
    bool runs = timer.sequence > executor.ring->completed;
    bool overdue = runs && now_ns() >= timer.deadline;
    arm_timer(runs && !overdue ? timer.deadline : 0);
    if (overdue) {
        struct fault fault = { 0 };
        KILN_FAIL(&fault.failure, TIMEOUT, "the kernel was still running after its timeout of %g s",
                  (double)timer.timeout_ns / NS_PER_SECOND);
        stop_sequence(timer.sequence, &fault, true);
    }
    pthread_mutex_unlock(&lock);
}

void stop_stream(const Kiln__Abort *order)
{
    struct kiln_failure *failure = malloc(sizeof *failure);
    if (!failure)
        die("no memory to end a stream's work");
    kiln_fail(failure, order->code, "%s", order->sentence);

    pthread_mutex_lock(&lock);
    free(KILN_EXCHANGE(aborts[order->stream].failure, failure));
    aborts[order->stream].until = order->sequence;
    uint64_t pair = running, sequence = pair / STREAM_VALUES;
    if (pair % STREAM_VALUES == order->stream && sequence <= order->sequence)
        stop_sequence(sequence, &(struct fault){ *failure }, true);
    pthread_mutex_unlock(&lock);
}
