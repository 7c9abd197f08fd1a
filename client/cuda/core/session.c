#include "client/cuda/core/session.h"

#include "client/cuda/core/capability.h"
#include "client/cuda/core/exit.h"
#include "client/cuda/core/host_range.h"
#include "client/cuda/core/sentry.h"
#include "client/cuda/core/watch.h"

#include <stdio.h>

kiln_context *session_context;
pthread_mutex_t session_mutex = PTHREAD_MUTEX_INITIALIZER;
_Atomic bool session_is_wanted;
_Thread_local bool session_in_callback;
_Thread_local volatile bool session_in_call;

static _Atomic cudaError_t fault;
static bool inherited;

void session_lock(void)
{
    session_in_call = true;
    pthread_mutex_lock(&session_mutex);
}

void session_unlock(void)
{
    pthread_mutex_unlock(&session_mutex);
    session_in_call = false;
}

static void before_fork(void)
{
    session_lock();
    host_ranges_prepare_fork();
}

static void after_fork_in_parent(void)
{
    host_ranges_finish_fork(false);
    session_unlock();
}

/* As in CUDA, a child can use the device only if its parent had not begun to. */
static void after_fork_in_child(void)
{
    host_ranges_finish_fork(true);
    if ((inherited = session_context))
        fault = cudaErrorInitializationError;
    session_unlock();
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

cudaError_t session_fault(void)
{
    return fault;
}

void session_end(cudaError_t error)
{
    fault = error;
}

static cudaError_t open_context(void)
{
    /* Not cudaErrorNoDevice, at which test suites skip their tests and pass. */
    if (kiln_context_open(NULL, &session_context) == KILN_OK && sentry_start() == KILN_OK)
        return cudaSuccess;
    (void)fputs(kiln_last_report()->text, stderr);
    return cudaErrorInitializationError;
}

cudaError_t session_open(void)
{
    if (!fault && !session_context)
        fault = capability_settle() ?: open_context();
    return session_check(KILN_OK);
}

cudaError_t session_enter(void)
{
    if (inherited)
        return REFUSE(fault, "a forked child cannot use CUDA, since its parent had begun to");
    if (fault)
        return fault;
    if (session_in_callback)
        return REFUSE(cudaErrorNotPermitted, "a stream's callback cannot make CUDA calls");
    if (session_in_call && exit_has_begun())
        return cudaErrorCudartUnloading;
    if (session_in_call)
        return REFUSE(cudaErrorNotPermitted,
                      "a signal handler that interrupts a CUDA call cannot make another");
    if (!exit_lock_in_time())
        return fault;
    cudaError_t error = session_open() ?: session_check(watch_mark_drains());
    if (error)
        session_unlock();
    return error;
}

cudaError_t require_shared_memory(void)
{
    if (kiln_context_device(session_context)->shares_memory)
        return cudaSuccess;
    return REFUSE(cudaErrorNotSupported, "this daemon shares no memory with clients");
}

static cudaError_t fault_for(kiln_code code)
{
    switch (code) {
    case KILN_ERROR_MEMORY_FAULT:
    case KILN_ERROR_STACK_OVERFLOW:
        return cudaErrorIllegalAddress;
    case KILN_ERROR_ASSERTION:
        return cudaErrorAssert;
    case KILN_ERROR_TIMEOUT:
        return cudaErrorLaunchTimeout;
    case KILN_ERROR_LIMIT:
    case KILN_ERROR_NO_MEMORY:
        return cudaErrorLaunchOutOfResources;
    case KILN_ERROR_PLACEMENT:
        return cudaErrorCooperativeLaunchTooLarge;
    case KILN_ERROR_BUILD:
        return cudaErrorInvalidKernelImage;
    case KILN_ERROR_UNSUPPORTED:
        return cudaErrorNotSupported;
    case KILN_ERROR_DISCONNECTED:
        return cudaErrorDevicesUnavailable;
    default:
        return cudaErrorLaunchFailure;
    }
}

static void declare_fault(kiln_code code)
{
    const kiln_report *report = kiln_last_report();
    fault = fault_for(code);
    (void)fputs(report->text, stderr);
    if (report->errors[0]->address)
        host_range_explain_fault((void *)report->errors[0]->address);
}

/* A stream that only waited for the one that failed does not know the fault's kind. */
static void end_all_work(kiln_code code)
{
    char *text = code == KILN_ERROR_DEPENDENCY ? strdup(kiln_last_report()->text) : NULL;
    if (!text)
        declare_fault(code);
    for (cudaStream_t stream = streams_first(); stream; stream = stream->hh.next) {
        kiln_stream_cancel(stream->queue);
        /* One that is still busy is in a callback, which may be waiting for this thread. */
        bool idle = false;
        kiln_stream_is_idle(stream->queue, &idle);
        kiln_code cause = idle ? kiln_stream_sync(stream->queue) : KILN_OK;
        if (!fault && cause && cause != KILN_ERROR_DEPENDENCY && cause != KILN_ERROR_CANCELLED)
            declare_fault(cause);
    }
    if (!fault) {
        fault = fault_for(code);
        (void)fputs(text, stderr);
    }
    free(text);
}

cudaError_t session_check(kiln_code code)
{
    if (code && !fault)
        end_all_work(code);
    return fault;
}
