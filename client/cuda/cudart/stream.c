#include "client/cuda/cudart/stream.h"

#include "client/cuda/cudart/exit.h"
#include "client/cuda/cudart/sentry.h"
#include "client/cuda/cudart/watch.h"

#include <sys/param.h>

_Thread_local bool stream_null_is_per_thread;

static cudaStream_t streams, default_stream;
static uint64_t default_work;
static unsigned long long last_id;
static pthread_key_t thread_stream;

static void release_thread_stream(void *stream)
{
    session_lock();
    ((cudaStream_t)stream)->destroyed = true;
    session_unlock();
}

__attribute__((constructor)) static void create_key(void)
{
    pthread_key_create(&thread_stream, release_thread_stream);
}

cudaStream_t streams_first(void)
{
    return streams;
}

static cudaStream_t find_reusable(void)
{
    for (cudaStream_t stream = streams; stream; stream = stream->hh.next) {
        bool idle;
        if (stream->destroyed && kiln_stream_is_idle(stream->queue, &idle) == KILN_OK && idle)
            return stream;
    }
    return NULL;
}

static cudaError_t add_stream(cudaStream_t *ret)
{
    cudaStream_t stream = calloc(1, sizeof *stream);
    if (!stream)
        return refuse_for_lack_of_memory();
    stream->self = stream;
    kiln_code code = kiln_stream_open(session_context, &stream->queue);
    if (!code)
        HASH_ADD_PTR(streams, self, stream);
    if (stream->hh.tbl) {
        *ret = stream;
        return cudaSuccess;
    }
    kiln_stream_close(stream->queue);
    free(stream);
    return code ? SESSION_REFUSE(code, cudaErrorMemoryAllocation, "cannot create a stream")
                : refuse_for_lack_of_memory();
}

/* CUDA clamps it to the device's range. */
static cudaError_t set_priority(cudaStream_t stream, int priority)
{
    priority = MAX(MIN(priority, 0), GREATEST_PRIORITY);
    if (priority == stream->priority)
        return cudaSuccess;
    stream->priority = priority;
    return session_check(kiln_stream_set_priority(stream->queue, -priority));
}

static cudaError_t create(unsigned flags, cudaStream_t *ret)
{
    cudaStream_t stream = find_reusable();
    cudaError_t error = stream ? cudaSuccess : add_stream(&stream);
    if (error)
        return error;
    stream->id = ++last_id;
    stream->flags = flags;
    stream->implicit = stream->destroyed = stream->unjoined = false;
    *ret = stream;
    return set_priority(stream, 0);
}

static cudaError_t find_thread_stream(cudaStream_t *ret)
{
    if ((*ret = pthread_getspecific(thread_stream)))
        return cudaSuccess;
    cudaError_t error = create(cudaStreamDefault, ret);
    if (!error) {
        (*ret)->implicit = true;
        pthread_setspecific(thread_stream, *ret);
    }
    return error;
}

static cudaError_t find(cudaStream_t handle, cudaStream_t *ret)
{
    if (handle == cudaStreamPerThread || (!handle && stream_null_is_per_thread))
        return find_thread_stream(ret);
    if (!handle || handle == cudaStreamLegacy) {
        cudaError_t error = default_stream ? cudaSuccess : create(0, &default_stream);
        if (!error)
            (*ret = default_stream)->implicit = true;
        return error;
    }
    HASH_FIND_PTR(streams, &handle, *ret);
    if (*ret && !(*ret)->destroyed)
        return cudaSuccess;
    return REFUSE(cudaErrorInvalidResourceHandle, "%p is no stream, or one that was destroyed",
                  (void *)handle);
}

cudaError_t stream_check(cudaStream_t handle)
{
    cudaStream_t stream;
    return find(handle, &stream);
}

static kiln_code follow(cudaStream_t later, cudaStream_t earlier)
{
    kiln_event *event = NULL;
    kiln_code code =
        kiln_event_record(earlier->queue, &event) ?: kiln_stream_wait_event(later->queue, event);
    kiln_event_release(event);
    return code;
}

static kiln_code join_blocking_streams(void)
{
    kiln_code code = KILN_OK;
    for (cudaStream_t stream = streams; stream && !code; stream = stream->hh.next) {
        if (stream->unjoined)
            code = follow(default_stream, stream);
        stream->unjoined = false;
    }
    return code;
}

static kiln_code order_next_command(cudaStream_t stream)
{
    if (stream == default_stream) {
        default_work++;
        return join_blocking_streams();
    }
    if (stream->flags & cudaStreamNonBlocking)
        return KILN_OK;
    stream->unjoined = true;
    if (stream->default_seen == default_work)
        return KILN_OK;
    stream->default_seen = default_work;
    return follow(stream, default_stream);
}

cudaError_t stream_prepare(cudaStream_t handle, cudaStream_t *ret)
{
    cudaError_t error = find(handle, ret) ?: session_check(order_next_command(*ret));
    if (error)
        return error;
    watch_note_work(*ret);
    sentry_wake();
    exit_is_cleaning_up = false;
    return cudaSuccess;
}

static cudaError_t drain(cudaStream_t stream)
{
    return WATCHED_DRAIN(stream, kiln_stream_sync(stream->queue));
}

cudaError_t stream_synchronize(cudaStream_t stream)
{
    return drain(stream) ?: watch_look();
}

cudaError_t streams_synchronize(void)
{
    cudaError_t error = cudaSuccess;
    for (cudaStream_t stream = streams; stream && !error; stream = stream->hh.next)
        error = drain(stream);
    return error ?: watch_look();
}

void streams_destroy(void)
{
    for (cudaStream_t stream = streams; stream; stream = stream->hh.next)
        stream->destroyed |= !stream->implicit;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    SESSION_ENTER();
    return REQUIRE_POINTER(stream) ?: REQUIRE_NUMBER(flags, flags <= cudaStreamNonBlocking)
 ?: create(flags, stream) ?: set_priority(*stream, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    SESSION_ENTER();
    cudaStream_t stream;
    cudaError_t error = find(handle, &stream);
    if (error)
        return error;
    if (stream->implicit)
        return REFUSE(cudaErrorInvalidResourceHandle, "a default stream cannot be destroyed");
    stream->destroyed = true;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
{
    SESSION_ENTER();
    cudaStream_t stream;
    return find(handle, &stream) ?: ANSWER(flags, stream->flags);
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id)
{
    SESSION_ENTER();
    cudaStream_t stream;
    return find(handle, &stream) ?: ANSWER(id, stream->id);
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority)
{
    SESSION_ENTER();
    cudaStream_t stream;
    return find(handle, &stream) ?: ANSWER(priority, stream->priority);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    SESSION_ENTER();
    return stream_check(stream) ?: ANSWER(status, cudaStreamCaptureStatusNone);
}

/* An access policy only tunes a GPU's cache. */
cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    SESSION_ENTER();
    cudaStream_t stream;
    cudaError_t error = find(handle, &stream) ?: REQUIRE_POINTER(value);
    if (error || attribute == cudaLaunchAttributeAccessPolicyWindow)
        return error;
    return REQUIRE_NUMBER(attribute, attribute == cudaLaunchAttributePriority)
               ?: set_priority(stream, value->priority);
}

/* Waiting for the default stream also waits for the blocking ones. */
static cudaError_t find_to_await(cudaStream_t handle, cudaStream_t *ret)
{
    return find(handle, ret)
               ?: session_check(*ret == default_stream ? join_blocking_streams() : KILN_OK);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    SESSION_ENTER();
    cudaStream_t stream;
    return find_to_await(handle, &stream) ?: stream_synchronize(stream);
}

cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    SESSION_ENTER();
    cudaStream_t stream;
    bool idle = false;
    cudaError_t error =
        find_to_await(handle, &stream) ?: session_check(kiln_stream_is_idle(stream->queue, &idle));
    return error ?: idle ? stream_synchronize(stream) : cudaErrorNotReady;
}

cudaError_t cudaDeviceSynchronize(void)
{
    SESSION_ENTER();
    return streams_synchronize();
}

struct callback {
    cudaHostFn_t function;          /* Not called after a fault. */
    cudaStreamCallback_t on_status; /* Told of one. */
    cudaStream_t stream;
    void *data;
};

static kiln_code run_callback(void *data, bool skipped)
{
    struct callback *callback = data;
    cudaError_t status = skipped ? session_fault() ?: cudaErrorLaunchFailure : cudaSuccess;
    session_in_callback = true;
    if (callback->on_status)
        callback->on_status(callback->stream, status, callback->data);
    else if (!skipped)
        callback->function(callback->data);
    session_in_callback = false;
    free(callback);
    return KILN_OK;
}

static cudaError_t submit_callback(struct callback callback)
{
    cudaStream_t stream;
    cudaError_t error = stream_prepare(callback.stream, &stream);
    if (error)
        return error;
    struct callback *copy = malloc(sizeof *copy);
    if (!copy)
        return refuse_for_lack_of_memory();
    *copy = callback;
    kiln_code code = kiln_host_step(stream->queue, run_callback, copy);
    if (code)
        free(copy);
    return session_check(code);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    SESSION_ENTER();
    return REQUIRE_POINTER(function)
               ?: submit_callback((struct callback){ function, NULL, stream, data });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    SESSION_ENTER();
    return REQUIRE_POINTER(callback) ?: REQUIRE_NUMBER(flags, flags == 0)
               ?: submit_callback((struct callback){ NULL, callback, stream, data });
}
