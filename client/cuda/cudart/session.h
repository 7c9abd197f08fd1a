/* The process's one context, and its errors.
 *
 * One lock guards all of the runtime's state. Every internal function expects it to be held, and
 * those that wait for the device release it meanwhile. An error becomes the thread's last where it
 * is made, so callers only pass it up. */
#pragma once

#include "cuda_runtime_api.h"
#include "kiln.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

extern kiln_context *session_context;

/* Set while a host callback runs, which may make no call. */
extern _Thread_local bool session_in_callback;

void session_lock(void);
void session_unlock(void);

/* Opens the context at the first call. Fails for good after a fault. */
cudaError_t session_open(void);

/* For SESSION_ENTER(). Unless it fails, the caller holds the lock. */
cudaError_t session_enter(void);

static inline void session_leave(const cudaError_t *refusal)
{
    if (!*refusal)
        session_unlock();
}

/* Begins an entry point: takes the lock to the end of the scope and opens the context. */
#define SESSION_ENTER()                                                                            \
    __attribute__((cleanup(session_leave))) const cudaError_t refusal_ = session_enter();          \
    if (refusal_)                                                                                  \
    return refusal_

/* Makes a libkiln call without the lock. */
#define SESSION_UNLOCKED(call)                                                                     \
    ({                                                                                             \
        session_unlock();                                                                          \
        kiln_code code_ = (call);                                                                  \
        session_lock();                                                                            \
        code_;                                                                                     \
    })

/* Makes `error` the thread's last, and returns it. */
cudaError_t session_fail(cudaError_t error);

/* Likewise, with a sentence on standard error for what the code alone would not explain. */
__attribute__((format(printf, 2, 3))) cudaError_t session_explain(cudaError_t error,
                                                                  const char *format, ...);

/* Takes the result of a call on a stream or an event. A failure there is a fault: it is printed,
 * ends all work and stays for the life of the process. */
cudaError_t session_check(kiln_code code);

/* The fault, if one has been seen. Needs no lock. */
cudaError_t session_fault(void);

static inline cudaError_t require_value(bool valid)
{
    return valid ? cudaSuccess : session_fail(cudaErrorInvalidValue);
}

static inline cudaError_t require_device(int device)
{
    return device == 0 ? cudaSuccess : session_fail(cudaErrorInvalidDevice);
}

/* Gives a query's answer, unless the place for it is NULL. */
#define ANSWER(place, value) ((place) ? (*(place) = (value), cudaSuccess) : require_value(false))
