/* A CUDA event can be recorded again and again, so it points to the latest of libkiln's. */
#include "client/cuda/cudart/watch.h"

/* Shared with the threads that wait for it. */
struct recording {
    kiln_event *event;
    unsigned references;
};

struct CUevent_st {
    cudaEvent_t self; /* The table's key. */
    unsigned flags;
    struct recording *latest; /* NULL until it is recorded. */
    UT_hash_handle hh;
};

static cudaEvent_t events;

static void release(struct recording *recording)
{
    if (!recording || --recording->references > 0)
        return;
    kiln_event_release(recording->event);
    free(recording);
}

static cudaError_t check(cudaEvent_t handle)
{
    cudaEvent_t event;
    HASH_FIND_PTR(events, &handle, event);
    if (event)
        return cudaSuccess;
    return REFUSE(cudaErrorInvalidResourceHandle, "%p is no event, or one that was destroyed",
                  (void *)handle);
}

static void destroy(cudaEvent_t event)
{
    HASH_DEL(events, event);
    release(event->latest);
    free(event);
}

void events_destroy(void)
{
    while (events)
        destroy(events);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *ret, unsigned flags)
{
    SESSION_ENTER();
    if (flags & cudaEventInterprocess)
        return REFUSE(cudaErrorNotSupported, "processes cannot share an event");
    cudaError_t error =
        REQUIRE_NUMBER(flags, !(flags & ~(cudaEventBlockingSync | cudaEventDisableTiming)))
            ?: ANSWER(ret, NULL);
    if (error)
        return error;
    cudaEvent_t event = malloc(sizeof *event);
    if (!event)
        return refuse_for_lack_of_memory();
    *event = (struct CUevent_st){ event, flags };
    HASH_ADD_PTR(events, self, event);
    if (event->hh.tbl)
        return ANSWER(ret, event);
    free(event);
    return refuse_for_lack_of_memory();
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    SESSION_ENTER();
    cudaError_t error = check(event);
    if (!error)
        destroy(event);
    return error;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    SESSION_ENTER();
    cudaError_t error = check(event) ?: REQUIRE_NUMBER(flags, flags == 0) ?: stream_prepare(stream, &stream);
    if (error)
        return error;
    struct recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return refuse_for_lack_of_memory();
    recording->references = 1;
    release(event->latest);
    event->latest = recording;
    return session_check(kiln_event_record(stream->queue, &recording->event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    SESSION_ENTER();
    cudaError_t error = check(event) ?: REQUIRE_NUMBER(flags, flags == 0) ?: stream_prepare(stream, &stream);
    if (error || !event->latest)
        return error;
    return session_check(kiln_stream_wait_event(stream->queue, event->latest->event));
}

/* cudaErrorNotReady is an answer, and never the last error. */
static cudaError_t query(cudaEvent_t event)
{
    bool pending = false;
    kiln_code code =
        event->latest ? kiln_event_is_pending(event->latest->event, &pending) : KILN_OK;
    return session_check(code) ?: pending ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    SESSION_ENTER();
    return check(event) ?: query(event) ?: watch_look();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    SESSION_ENTER();
    cudaError_t error = check(event);
    if (error || !event->latest)
        return error;
    struct recording *recording = event->latest;
    recording->references++;
    error = session_check(SESSION_UNLOCKED(kiln_event_wait(recording->event)));
    release(recording);
    return error ?: watch_look();
}

static cudaError_t check_timed(cudaEvent_t event)
{
    cudaError_t error = check(event);
    if (!error && (!event->latest || event->flags & cudaEventDisableTiming))
        return REFUSE(cudaErrorInvalidResourceHandle, "an event has no time: it was %s",
                      event->latest ? "created with cudaEventDisableTiming" : "never recorded");
    return error;
}

static cudaError_t time_of(cudaEvent_t event, uint64_t *ret_ns)
{
    return query(event) ?: session_check(kiln_event_time(event->latest->event, ret_ns));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    SESSION_ENTER();
    uint64_t start_ns, end_ns;
    return REQUIRE_POINTER(milliseconds)
               ?: check_timed(start)
               ?: check_timed(end)
               ?: time_of(start, &start_ns)
               ?: time_of(end, &end_ns) ?: watch_look()
               ?: ANSWER(milliseconds, (int64_t)(end_ns - start_ns) / 1e6);
}
