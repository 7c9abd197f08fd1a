/* Events: their status, waits, callbacks and times. */
#include "client/opencl/driver.h"

#include <stdio.h>

typedef void(CL_CALLBACK *event_function)(cl_event, cl_int, void *);

static void destroy_event(void *self)
{
    cl_event event = self;
    kiln_event_release(event->start);
    kiln_event_release(event->end);
    if (!event->queue && event->end && event->status == CL_SUBMITTED)
        event->object.context->pending_user_events--;
    release(event->queue);
    object_free(event);
}

cl_event event_new(cl_context context, cl_command_type type)
{
    cl_event event = object_new(sizeof *event, KIND_EVENT, context, destroy_event);
    if (event) {
        event->type = type;
        event->status = CL_SUBMITTED;
    }
    return event;
}

cl_int check_events(cl_context context, cl_uint count, const cl_event *events, cl_int invalid)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!is_valid(events[i], KIND_EVENT))
            return invalid;
        if (events[i]->object.context != context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

/* Returns whether this call was the one to end the event. */
static bool set_status(cl_event event, cl_int status)
{
    int pending = CL_SUBMITTED;
    if (!atomic_compare_exchange_strong(&event->status, &pending, status))
        return false;
    if (!event->queue)
        event->object.context->pending_user_events--;
    return true;
}

static cl_int settle(cl_event event, kiln_code outcome)
{
    if (outcome == KILN_OK)
        set_status(event, CL_COMPLETE);
    else if (outcome == KILN_ERROR_DEPENDENCY)
        set_status(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    else
        set_status(event, CL_OUT_OF_RESOURCES);
    return event->status;
}

/* A program that polls, or lives by callbacks, may never make a call that drains. */
static void tell_cause(cl_event event, const char *text)
{
    unsigned failure = event->drained_failures + 1;
    if (event_is_undrained(event) &&
        atomic_exchange(&event->substream->told_failures, failure) != failure)
        context_report(event->object.context, "%s", text);
}

cl_int event_status(cl_event event)
{
    if (event->status <= CL_COMPLETE || !event->queue)
        return event->status;
    bool pending = false;
    kiln_code outcome = kiln_event_is_pending(event->end, &pending);
    if (outcome != KILN_OK)
        tell_cause(event, kiln_last_report()->text);
    if (!pending)
        return settle(event, outcome);
    bool has_started =
        event->start && kiln_event_is_pending(event->start, &pending) == KILN_OK && !pending;
    return has_started ? CL_RUNNING : CL_SUBMITTED;
}

static void tell_failure(cl_event event)
{
    if (kiln_event_wait(event->end) != KILN_OK)
        tell_cause(event, kiln_last_report()->text);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    if (!is_valid(events[0], KIND_EVENT))
        return CL_INVALID_EVENT;
    cl_context context = events[0]->object.context;
    TRY(check_events(context, count, events, CL_INVALID_EVENT));

    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_event event = events[i];
        if (event->status > CL_COMPLETE && event->substream && !may_wait_for(event->substream))
            return CL_OUT_OF_RESOURCES;
        if (event->status > CL_COMPLETE)
            settle(event, IN_LIBRARY(kiln_event_wait(event->end)));
        if (event->substream)
            host_use_after_event(event);
        if (event->status == CL_COMPLETE)
            continue;
        status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        /* All that follows is skipped, but a wait for another queue is not. That one may be held
         * by a user event which this thread has yet to complete. */
        if (context->pending_user_events > 0 && event->substream && event->substream->has_joined)
            tell_failure(event);
        else if (event_is_undrained(event))
            queue_drain(event->queue, event->substream);
    }
    return status;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    if (!is_valid(context, KIND_CONTEXT))
        return refused(CL_INVALID_CONTEXT, errcode_ret);
    cl_event event = event_new(context, CL_COMMAND_USER);
    if (!event)
        return refused(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    cl_int status = context_check(context, kiln_event_create(context->kiln, &event->end));
    if (status != CL_SUCCESS) {
        release(event);
        return refused(status, errcode_ret);
    }
    context->pending_user_events++;
    return created(event, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!is_valid(event, KIND_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    char failure[64] = "";
    if (status < 0)
        snprintf(failure, sizeof failure, "a user event was given the status %d", status);

    /* Whoever sees the new status may release the event at once. */
    retain(event);
    cl_int result = CL_INVALID_OPERATION;
    if (set_status(event, status))
        result = context_check(event->object.context,
                               kiln_event_complete(event->end, status < 0 ? failure : NULL));
    release(event);
    return result;
}

struct callback {
    cl_event event; /* Retained. */
    cl_int awaited;
    bool is_at_end;
    event_function function;
    void *data;
};

static void run_callback(void *data, const kiln_error *cause)
{
    struct callback *callback = data;
    cl_event event = callback->event;
    in_callback = true;
    if (cause)
        tell_cause(event, cause->text);
    if (cause || callback->is_at_end)
        settle(event, cause ? cause->code : KILN_OK);
    callback->function(event, cause ? event->status : callback->awaited, callback->data);
    release(event);
    free(callback);
}

cl_int clSetEventCallback(cl_event event, cl_int awaited, event_function function, void *data)
{
    if (!is_valid(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    if (!function || (awaited != CL_SUBMITTED && awaited != CL_RUNNING && awaited != CL_COMPLETE))
        return CL_INVALID_VALUE;
    cl_int status = event->status;
    if (status <= awaited) {
        function(event, status < 0 ? status : awaited, data);
        return CL_SUCCESS;
    }

    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    bool is_at_end = awaited == CL_COMPLETE || !event->start;
    *callback = (struct callback){ retain(event), awaited, is_at_end, function, data };
    cl_context context = event->object.context;
    kiln_code code =
        kiln_event_notify(is_at_end ? event->end : event->start, run_callback, callback);
    if (code != KILN_OK) {
        release(event);
        free(callback);
    }
    return context_check(context, code);
}

cl_int clRetainEvent(cl_event event)
{
    return retain_handle(event, KIND_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return release_handle(event, KIND_EVENT, CL_INVALID_EVENT);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value,
                      size_t *size_ret)
{
    if (!is_valid(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    struct query query = { size, value, size_ret };
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return ANSWER(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return ANSWER(query, cl_context, event->object.context);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(query, cl_int, event_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value,
                               size_t *size_ret)
{
    if (!is_valid(event, KIND_EVENT))
        return CL_INVALID_EVENT;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
        return CL_INVALID_VALUE;
    if (!event->start || event_status(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;

    uint64_t time;
    if (kiln_event_time(name >= CL_PROFILING_COMMAND_END ? event->end : event->start, &time))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    /* Only a daemon that shares memory is known to share this process's clock. */
    if (name < CL_PROFILING_COMMAND_START && event->object.context->device->shares_memory &&
        event->queued_ns < time)
        time = event->queued_ns;
    return ANSWER(((struct query){ size, value, size_ret }), cl_ulong, time);
}
