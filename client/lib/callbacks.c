#include "client/lib/callbacks.h"

#include "client/lib/report.h"

#include <utlist.h>

static _Thread_local struct kiln_callbacks *current;

struct kiln_callbacks *kiln_current_callbacks(void)
{
    return current;
}

static struct kiln_callback *next_callback(struct kiln_callbacks *callbacks, bool wait)
{
    KILN_LOCKED(&callbacks->lock);
    if (wait && !callbacks->waiting) {
        callbacks->busy = false;
        pthread_cond_broadcast(&callbacks->changed);
        while (!callbacks->waiting && !callbacks->stopping)
            pthread_cond_wait(&callbacks->changed, &callbacks->lock);
    }
    struct kiln_callback *callback = callbacks->waiting;
    if (callback)
        DL_DELETE(callbacks->waiting, callback);
    return callback;
}

static void *serve(void *callbacks)
{
    current = callbacks;
    /* A callback that stops its own thread clears `current`, and the list may then be gone. */
    for (struct kiln_callback *callback; current && (callback = next_callback(callbacks, true));)
        callback->run(callback);
    return NULL;
}

kiln_code kiln_callbacks_start(struct kiln_callbacks *callbacks)
{
    KILN_LOCKED(&callbacks->lock);
    if (!callbacks->started &&
        kiln_thread_start(&callbacks->thread, "kiln-callbacks", serve, callbacks))
        return kiln_report_errno("cannot start a thread for callbacks");
    callbacks->started = true;
    return KILN_OK;
}

void kiln_callbacks_push(struct kiln_callbacks *callbacks, struct kiln_callback *callback)
{
    KILN_LOCKED(&callbacks->lock);
    DL_APPEND(callbacks->waiting, callback);
    callbacks->busy = true;
    pthread_cond_broadcast(&callbacks->changed);
}

bool kiln_callbacks_are_idle(struct kiln_callbacks *callbacks)
{
    KILN_LOCKED(&callbacks->lock);
    return !callbacks->busy;
}

void kiln_callbacks_settle(struct kiln_callbacks *callbacks)
{
    if (callbacks == current) {
        for (struct kiln_callback *callback; (callback = next_callback(callbacks, false));)
            callback->run(callback);
        return;
    }
    KILN_LOCKED(&callbacks->lock);
    while (callbacks->busy)
        pthread_cond_wait(&callbacks->changed, &callbacks->lock);
}

static bool ask_to_stop(struct kiln_callbacks *callbacks)
{
    KILN_LOCKED(&callbacks->lock);
    callbacks->stopping = callbacks->started;
    pthread_cond_broadcast(&callbacks->changed);
    return callbacks->stopping;
}

void kiln_callbacks_stop(struct kiln_callbacks *callbacks)
{
    if (!ask_to_stop(callbacks))
        return;
    if (callbacks == current) {
        kiln_callbacks_settle(callbacks);
        current = NULL;
        pthread_detach(callbacks->thread);
    } else {
        pthread_join(callbacks->thread, NULL);
    }
    callbacks->started = callbacks->busy = callbacks->stopping = false;
}
