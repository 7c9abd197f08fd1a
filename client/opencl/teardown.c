/* The last release of a queue waits for its work, so that a program which is about to exit hears
 * of its errors. But after Ctrl-C nobody wants that work, and the two cannot be told apart. So the
 * release gives up after a while, and the thread's next command waits in its place. */
#include "client/opencl/driver.h"

#include <signal.h>
#include <stdio.h>

enum { PATIENCE_SECONDS = 2 };

struct closing {
    cl_command_queue queue;
    void (*close)(cl_command_queue);
    bool is_awaited;
};

static atomic_uint awaited_queues;
static unsigned awaited_generation;

void run_teardown(void *(*function)(void *), void *data, unsigned seconds)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, function, data);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    /* Without a thread the object leaks, which is better than a deadlock. */
    if (error)
        return;

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    if (seconds == 0 || pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        pthread_detach(thread);
}

/* Returns whether the thread has waited in vain for another queue. */
static bool begin_awaiting(cl_context context)
{
    LOCK(&context->lock);
    if (awaited_generation != generation)
        awaited_queues = 0;
    awaited_generation = generation;
    awaited_queues++;
    bool is_behind =
        context->released_queues++ > 0 && pthread_equal(context->releaser, pthread_self());
    context->releaser = pthread_self();
    return is_behind;
}

static void end_awaiting(cl_context context)
{
    LOCK(&context->lock);
    awaited_queues--;
    context->released_queues--;
    pthread_cond_broadcast(&context->queue_closed);
}

static void *close_and_free(void *data)
{
    struct closing *closing = data;
    closing->close(closing->queue);
    if (closing->is_awaited)
        end_awaiting(closing->queue->object.context);
    object_free(closing->queue);
    free(closing);
    return NULL;
}

void teardown_queue(cl_command_queue queue, void (*close)(cl_command_queue))
{
    cl_context context = queue->object.context;
    struct closing *closing = malloc(sizeof *closing);
    if (!closing)
        return;
    /* The program may be about to complete a user event that the queue waits for. */
    *closing = (struct closing){ queue, close, !in_callback && context->pending_user_events == 0 };
    bool waits = closing->is_awaited && !begin_awaiting(context);
    run_teardown(close_and_free, closing, waits ? PATIENCE_SECONDS : 0);
}

void teardown_await(cl_context context)
{
    LOCK(&context->lock);
    while (context->released_queues > 0 && pthread_equal(context->releaser, pthread_self()))
        pthread_cond_wait(&context->queue_closed, &context->lock);
}

__attribute__((destructor)) static void tell_of_abandoned_work(void)
{
    if (awaited_queues > 0 && awaited_generation == generation)
        (void)fputs("kiln: note: the program ends while a released queue still has work, which is "
                    "abandoned\n",
                    stderr);
}
