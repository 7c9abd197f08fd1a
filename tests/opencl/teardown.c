/* A release keeps the work that the program wants, and does not hold up one that is ending. */
#include "tests/opencl/session.h"

#include <criterion/redirect.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

static void start(void)
{
    cr_redirect_stderr();
    session_start();
}

TestSuite(teardown, .init = start, .fini = session_stop, .timeout = 60);

/* A queue whose kernel sets `flags[1]` once `flags[0]` is set. */
static struct {
    cl_command_queue queue;
    cl_mem buffer;
    volatile cl_int *flags;
} held;

static void hold_queue(void)
{
    held.buffer = new_buffer(NULL, 8);
    held.flags = CREATE(clEnqueueMapBuffer, session.queue, held.buffer, CL_TRUE, CL_MAP_WRITE, 0, 8,
                        NO_EVENTS);
    cl_kernel kernel = new_kernel(
        "kernel void k(volatile global int *flags) { while (!flags[0]) {} flags[1] = 42; }", NULL);
    set_buffer(kernel, 0, held.buffer);
    held.queue = CREATE(clCreateCommandQueue, session.context, session.device, 0);
    assert_cl(clEnqueueTask(held.queue, kernel, NO_EVENTS));
}

static cl_int read_result(cl_bool blocking, cl_int *result)
{
    return clEnqueueReadBuffer(held.queue, held.buffer, blocking, 4, 4, result, NO_EVENTS);
}

static void assert_noted(const char *text)
{
    char line[512];
    cr_assert(fgets(line, sizeof line, cr_get_redirected_stderr()));
    cr_assert(strstr(line, text), "%s", line);
}

static void repeat_alarm(void (*handler)(int), suseconds_t period_us)
{
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handler }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, period_us }, { 0, period_us } }, NULL);
}

Test(teardown, other_work_goes_on_with_a_note_and_later_commands_follow_it)
{
    hold_queue();
    assert_cl(clReleaseCommandQueue(held.queue));
    assert_noted("still has work");
    enqueue(adding_kernel(held.buffer, 1), 2, NULL);
    assert_cl(clFlush(session.queue));
    g_usleep(50000);
    held.flags[0] = 1;
    cr_assert_eq(read_int(held.buffer, 1), 43);
}

static void raise_flag_after_three_seconds(int signal_number)
{
    static int ticks;
    held.flags[0] = signal_number == SIGALRM && ++ticks >= 30;
}

Test(teardown, a_read_is_waited_for_however_long_it_takes_and_whatever_timer_ticks)
{
    cl_int result = 0;
    hold_queue();
    assert_cl(read_result(CL_FALSE, &result));
    repeat_alarm(raise_flag_after_three_seconds, 100000);
    assert_cl(clReleaseCommandQueue(held.queue));
    repeat_alarm(SIG_IGN, 0);
    cr_assert_eq(result, 42);
}

static atomic_bool has_released;

static void catch_signal(int signal_number)
{
    (void)signal_number;
}

static void *keep_interrupting(void *thread)
{
    for (; !has_released; g_usleep(20000))
        pthread_kill(*(pthread_t *)thread, SIGINT);
    return NULL;
}

Test(teardown, an_interrupt_cancels_a_read_so_that_it_cannot_land_later)
{
    cl_int result = 0;
    hold_queue();
    assert_cl(read_result(CL_FALSE, &result));
    sigaction(SIGINT, &(struct sigaction){ .sa_handler = catch_signal }, NULL);
    GThread *interrupter = g_thread_new(NULL, keep_interrupting, &(pthread_t){ pthread_self() });
    assert_cl(clReleaseCommandQueue(held.queue));
    has_released = true;
    g_thread_join(interrupter);
    assert_noted("cancelled");
    held.flags[0] = 1;
    assert_status(
        clEnqueueReadBuffer(session.queue, held.buffer, CL_TRUE, 4, 4, &result, NO_EVENTS),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(result, 0);
}

enum { CLEANED_UP = 42 };

static void clean_up(void)
{
    cl_int result;
    bool refused =
        clFinish(held.queue) != CL_SUCCESS && read_result(CL_TRUE, &result) != CL_SUCCESS;
    _exit(refused && clReleaseCommandQueue(held.queue) == CL_SUCCESS ? CLEANED_UP : 1);
}

static pid_t fork_exiting_by_handler(bool waits)
{
    pid_t child = fork();
    if (child > 0)
        return child;
    die_with_parent(NULL);
    session_open(true);
    hold_queue();
    cl_int result;
    read_result(CL_FALSE, &result);
    (void)atexit(clean_up);
    repeat_alarm(exit, 100000);
    _exit(waits ? clFinish(held.queue) : pause());
}

Test(teardown, a_handler_can_exit_through_functions_that_wait)
{
    pid_t idle = fork_exiting_by_handler(false), waiting = fork_exiting_by_handler(true);
    cr_assert_eq(wait_for_exit(idle), CLEANED_UP);
    cr_assert_eq(wait_for_exit(waiting), CLEANED_UP);
    assert_noted("a signal handler cannot wait");
}
