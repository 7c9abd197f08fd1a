/* Whether the program still wants the work that it waits for. OpenCL has no way to say that it does
 * not: the clean-up after Ctrl-C makes the same calls as that of a program which is done. */
#include "client/opencl/driver.h"

#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define PATIENCE_NS UINT64_C(2000000000)
#define LONG_WAIT_NS UINT64_C(10000000000)
/* A pause adds at most a sixteenth to a wait, beyond the shortest. */
enum { PAUSE_SHARE = 16, MIN_PAUSE_NS = 20000, MAX_PAUSE_NS = 20000000 };

/* glibc's, behind the destructors of C++'s thread_local. */
int add_thread_destructor(void (*function)(void *), void *data,
                          void *symbol_of_library) __asm__("__cxa_thread_atexit_impl");

static atomic_bool is_exiting;

void note(const char *sentence)
{
    (void)fprintf(stderr, "kiln: note: %s\n", sentence);
}

static void on_exit_begun(__attribute__((unused)) void *unused)
{
    is_exiting = true;
}

static void on_exit_reached(void)
{
    is_exiting = true;
}

/* exit() runs its thread's destructors before any atexit() function, even one that was added later.
 * Those of another thread than the first also run when only that thread ends. */
void watch_for_exit(void)
{
    static _Thread_local bool is_watched;
    static atomic_flag is_registered = ATOMIC_FLAG_INIT;
    if (!is_watched && gettid() == getpid())
        is_watched = add_thread_destructor(on_exit_begun, NULL, &is_exiting) == 0;
    if (!atomic_flag_test_and_set(&is_registered))
        (void)atexit(on_exit_reached);
}

/* Python releases its objects before it calls exit(). The function lost its underscore in 3.13. */
bool process_is_ending(void)
{
    int (*is_finalizing)(void) =
        dlsym(RTLD_DEFAULT, "Py_IsFinalizing") ?: dlsym(RTLD_DEFAULT, "_Py_IsFinalizing");
    return is_exiting || (is_finalizing && is_finalizing());
}

/* A signal is blocked while its handler runs, and one that was to be caught once has had its
 * handler reset by then. */
static bool is_in_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    struct sigaction action;
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
            ((action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ||
             action.sa_flags & SA_RESETHAND))
            return true;
    return false;
}

bool vigil_pause(struct vigil *vigil)
{
    vigil->began_ns = vigil->began_ns ?: now_ns();
    uint64_t waited_ns = now_ns() - vigil->began_ns;
    struct timespec pause = { .tv_nsec =
                                  MIN(MIN_PAUSE_NS + waited_ns / PAUSE_SHARE, MAX_PAUSE_NS) };

    /* Other signals, such as a profiler's, are delivered after the pause. */
    sigset_t blocked, held;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    sigfillset(&held);
    sigdelset(&held, SIGINT);
    sigdelset(&held, SIGTERM);
    sigorset(&held, &held, &blocked);
    vigil->was_interrupted |= ppoll(NULL, 0, &pause, &held) < 0;
    return waited_ns < PATIENCE_NS;
}

bool vigil_is_long(const struct vigil *vigil)
{
    return vigil->began_ns && now_ns() - vigil->began_ns > LONG_WAIT_NS;
}

static bool refuse_wait(void)
{
    note("a signal handler cannot wait for this work, which is abandoned if the program ends");
    return false;
}

bool may_wait_for(const struct substream *substream)
{
    static atomic_bool has_given_up;
    if (in_library)
        return refuse_wait();
    if (!is_exiting || !is_in_handler())
        return true;
    for (struct vigil vigil = { 0 }; !IN_LIBRARY(substream_is_idle(substream));) {
        if (has_given_up || !vigil_pause(&vigil)) {
            has_given_up = true;
            return refuse_wait();
        }
    }
    return true;
}
