#include "tests/opencl/session.h"

TestSuite(events, .init = session_start, .fini = session_stop, .timeout = 60);

static void enqueue_after(cl_command_queue queue, cl_kernel kernel, cl_event *after, cl_event *ret)
{
    assert_cl(clEnqueueTask(queue, kernel, after != NULL, after, ret));
}

Test(events, a_user_event_holds_its_queue_and_no_other)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_event gate = new_user_event(), *done = new_event_slot();
    enqueue_after(new_queue(0), adding_kernel(buffer, 1), &gate, done);
    cr_assert_eq(read_int(buffer, 0), 0);
    cr_assert_gt(EVENT_STATUS(*done), CL_RUNNING);

    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_status(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_cl(clWaitForEvents(1, done));
    cr_assert_eq(read_int(buffer, 0), 1);
}

Test(events, a_failed_user_event_ends_the_commands_that_wait_for_it)
{
    static cl_int host;
    cl_mem buffer = new_wrapper(0, &host, sizeof host);
    cl_event gate = new_user_event(), *done = new_event_slot();
    enqueue_after(session.queue, adding_kernel(buffer, 1), &gate, done);
    assert_cl(clSetUserEventStatus(gate, -77));
    assert_status(clWaitForEvents(1, done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(EVENT_STATUS(gate), -77);
    assert_status(
        STATUS_OF(clEnqueueMapBuffer, session.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(host, 0);
}

Test(events, out_of_order_a_command_passes_a_held_one_but_not_a_barrier)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = new_buffer(NULL, 4);
    cl_event gate = new_user_event(), *passing = new_event_slot(), *last = new_event_slot();
    enqueue_after(queue, adding_kernel(buffer, 1), &gate, NULL);
    enqueue_after(queue, adding_kernel(buffer, 10), NULL, passing);
    assert_cl(clEnqueueBarrierWithWaitList(queue, NO_EVENTS));
    enqueue_after(queue, adding_kernel(buffer, 100), NULL, last);
    assert_cl(clWaitForEvents(1, passing));
    cr_assert_eq(read_int(buffer, 0), 10);

    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clWaitForEvents(1, last));
    cr_assert_eq(read_int(buffer, 0), 111);
}

static void store_status(cl_event event, cl_int status, void *seen)
{
    (void)event;
    *(_Atomic int *)seen = status == CL_COMPLETE ? 1 : status;
}

Test(events, a_callback_hears_how_the_command_ended_without_a_flush)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_kernel kernels[] = { adding_kernel(buffer, 1), faulting_kernel(buffer) };
    _Atomic int seen[2] = { 0 };
    for (int i = 0; i < 2; i++) {
        cl_event event;
        enqueue(kernels[i], 1, &event);
        assert_cl(clSetEventCallback(event, CL_COMPLETE, store_status, (void *)&seen[i]));
        assert_cl(clReleaseEvent(event));
        await_flag(&seen[i]);
    }
    cr_assert_eq(seen[0], 1);
    cr_assert_lt(seen[1], 0);
    assert_reported(":2:");
}

static void open_gate(cl_event event, cl_int status, void *gate)
{
    (void)event;
    clSetUserEventStatus(gate, status);
}

Test(events, a_callback_can_release_another_command)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_event first = new_user_event(), second = new_user_event();
    assert_cl(clSetEventCallback(first, CL_COMPLETE, open_gate, second));
    enqueue_after(session.queue, adding_kernel(buffer, 1), &second, NULL);
    assert_cl(clSetUserEventStatus(first, CL_COMPLETE));
    cr_assert_eq(read_int(buffer, 0), 1);
}

Test(events, a_queue_can_be_released_while_it_is_held)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_command_queue queue = CREATE(clCreateCommandQueue, session.context, session.device, 0);
    cl_event gate = new_user_event();
    enqueue_after(queue, adding_kernel(buffer, 1), &gate, NULL);
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    while (read_int(buffer, 0) != 1)
        g_usleep(1000);
}

Test(events, profiling_times_ascend_on_the_hosts_clock)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event *events[] = { new_event_slot(), new_event_slot() };
    cl_ulong before, after;
    assert_cl(clGetHostTimer(session.device, &before));
    enqueue_after(queue, adding_kernel(buffer, 1), NULL, events[0]);
    assert_cl(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &(cl_int){ 0 }, 0, NULL, events[1]));

    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        cl_ulong previous = before;
        for (cl_uint at = CL_PROFILING_COMMAND_QUEUED; at <= CL_PROFILING_COMMAND_COMPLETE; at++) {
            cl_ulong time = INFO(cl_ulong, clGetEventProfilingInfo, *events[i], at);
            cr_assert_geq(time, previous, "event %zu, time %#x", i, at);
            previous = time;
        }
        assert_cl(clGetHostTimer(session.device, &after));
        cr_assert_leq(previous, after);
    }
}

Test(events, there_are_no_times_without_profiling)
{
    cl_event *marker = new_event_slot();
    assert_cl(clEnqueueMarkerWithWaitList(session.queue, 0, NULL, marker));
    assert_cl(clFinish(session.queue));
    assert_status(clGetEventProfilingInfo(*marker, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
                  CL_PROFILING_INFO_NOT_AVAILABLE);
}
