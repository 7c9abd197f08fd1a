#include "client/lib/thread.h"

#include <errno.h>
#include <signal.h>

int kiln_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
    sigset_t blocked, previous;
    sigfillset(&blocked);
    /* A fault in a callback belongs to the program's handler; blocked, it would only kill. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        return errno = error;
    pthread_setname_np(*thread, name);
    return 0;
}
