/* A thread that runs the program's callbacks in order. Each stream has one for its host steps
 * and each context one for its notifications, so a callback that blocks holds up only its own. */
#pragma once

#include "client/lib/thread.h"

struct kiln_callback {
    void (*run)(struct kiln_callback *callback);
    struct kiln_callback *prev, *next;
};

/* All zero is an empty list whose thread has not started. */
struct kiln_callbacks {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    struct kiln_callback *waiting;
    bool started, busy, stopping;
};

/* Must have succeeded before a callback is pushed. */
kiln_code kiln_callbacks_start(struct kiln_callbacks *callbacks);
void kiln_callbacks_push(struct kiln_callbacks *callbacks, struct kiln_callback *callback);
bool kiln_callbacks_are_idle(struct kiln_callbacks *callbacks);

/* The list whose thread the caller is, or NULL. */
struct kiln_callbacks *kiln_current_callbacks(void);

/* These return when no callback is left. One of the list's own may call them, and runs the rest. */
void kiln_callbacks_settle(struct kiln_callbacks *callbacks);
/* Afterwards the list may be freed or started again. */
void kiln_callbacks_stop(struct kiln_callbacks *callbacks);
