#include "client/cuda/cudart/session.h"

#include "client/cuda/cudart/memory.h"
#include "client/cuda/cudart/stream.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

kiln_context *session_context;
_Thread_local bool session_in_callback;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic cudaError_t fault;
static _Thread_local cudaError_t last_error;

void session_lock(void)
{
    pthread_mutex_lock(&lock);
}

void session_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* As in CUDA, a child can use the device only if its parent had not begun to. */
static void disown_context(void)
{
    if (session_context)
        fault = cudaErrorInitializationError;
    session_unlock();
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(session_lock, session_unlock, disown_context);
}

/* A program that never waits for its last kernel still gets its output and hears of its fault. */
__attribute__((destructor)) static void finish_work(void)
{
    if (session_in_callback)
        return;
    session_lock();
    if (session_context && !fault)
        streams_synchronize();
    session_unlock();
}

cudaError_t session_fail(cudaError_t error)
{
    return last_error = error;
}

cudaError_t session_explain(cudaError_t error, const char *format, ...)
{
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kiln: %s: %s\n", cudaGetErrorName(error), sentence);
    return session_fail(error);
}

cudaError_t session_fault(void)
{
    return fault;
}

cudaError_t session_open(void)
{
    if (!fault && !session_context && kiln_context_open(NULL, &session_context) != KILN_OK) {
        (void)fputs(kiln_last_report()->text, stderr);
        /* Not cudaErrorNoDevice, at which test suites skip their tests and pass. */
        fault = cudaErrorInitializationError;
    }
    return fault ? session_fail(fault) : cudaSuccess;
}

cudaError_t session_enter(void)
{
    if (session_in_callback)
        return session_fail(cudaErrorNotPermitted);
    session_lock();
    cudaError_t error = session_open();
    if (error)
        session_unlock();
    return error;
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

static void declare_fault(kiln_code code, const char *text)
{
    fault = fault_for(code);
    (void)fputs(text, stderr);
    const char *address = code == KILN_ERROR_MEMORY_FAULT ? strstr(text, " address 0x") : NULL;
    if (address)
        host_range_explain_fault((void *)strtoul(address + strlen(" address "), NULL, 16));
}

/* A stream that only waited for the one that failed does not know the fault's kind. */
static void end_all_work(kiln_code code)
{
    char *text = code == KILN_ERROR_DEPENDENCY ? strdup(kiln_last_report()->text) : NULL;
    if (!text)
        declare_fault(code, kiln_last_report()->text);
    for (cudaStream_t stream = streams_first(); stream; stream = stream->hh.next) {
        kiln_stream_cancel(stream->queue);
        /* One that is still busy is in a callback, which may be waiting for this thread. */
        bool idle = false;
        kiln_stream_is_idle(stream->queue, &idle);
        kiln_code cause = idle ? kiln_stream_sync(stream->queue) : KILN_OK;
        if (!fault && cause && cause != KILN_ERROR_DEPENDENCY && cause != KILN_ERROR_CANCELLED)
            declare_fault(cause, kiln_last_report()->text);
    }
    if (!fault)
        declare_fault(code, text);
    free(text);
}

cudaError_t session_check(kiln_code code)
{
    if (code && !fault)
        end_all_work(code);
    return fault ? session_fail(fault) : cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void)
{
    return fault ?: last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

struct description {
    cudaError_t error;
    const char *name, *text;
};

static const struct description *describe(cudaError_t error)
{
#define DESCRIBE(name, number, text) { number, "cudaError" #name, text },
    static const struct description known[] = { { cudaSuccess, "cudaSuccess", "no error" },
                                                __KILN_FOR_EACH_ERROR(DESCRIBE) };
    static const struct description unknown = { .name = "unrecognized error code",
                                                .text = "unrecognized error code" };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].error == error)
            return &known[i];
    return &unknown;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error)->text;
}
