#include "tests/opencl/session.h"

TestSuite(buffers, .init = session_start, .fini = session_stop, .timeout = 60);

Test(buffers, creation_checks_flags_size_and_pointer)
{
    cl_context context = session.context;
    cl_ulong most = DEVICE_INFO(cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    int host;
    assert_status(STATUS_OF(clCreateBuffer, context, 0, 0, NULL), CL_INVALID_BUFFER_SIZE);
    assert_status(STATUS_OF(clCreateBuffer, context, 0, most + 1, NULL), CL_INVALID_BUFFER_SIZE);
    assert_status(STATUS_OF(clCreateBuffer, context, 0, 4, &host), CL_INVALID_HOST_PTR);
    assert_status(STATUS_OF(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL),
                  CL_INVALID_VALUE);
}

Test(buffers, transfers_are_checked_at_enqueue)
{
    cl_command_queue queue = session.queue;
    cl_mem buffer = new_buffer(NULL, 64);
    char host[64];
    assert_status(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 64, host, NO_EVENTS),
                  CL_INVALID_VALUE);
    assert_status(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, host, NO_EVENTS),
                  CL_INVALID_VALUE);
    assert_status(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 8, 9, NO_EVENTS),
                  CL_MEM_COPY_OVERLAP);
    assert_status(clEnqueueFillBuffer(queue, buffer, host, 8, 4, 8, NO_EVENTS), CL_INVALID_VALUE);
    assert_status(clEnqueueUnmapMemObject(queue, buffer, host, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl(clFinish(queue));
}

Test(buffers, a_kernel_sees_a_sub_buffer_at_its_origin)
{
    size_t alignment = DEVICE_INFO(cl_uint, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    cl_mem parent = new_buffer(NULL, 2 * alignment);
    assert_status(STATUS_OF(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                            &(cl_buffer_region){ 4, 4 }),
                  CL_MISALIGNED_SUB_BUFFER_OFFSET);
    cl_mem part = CREATE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                         &(cl_buffer_region){ alignment, 4 });
    enqueue(adding_kernel(part, 7), 1, NULL);
    assert_cl(clReleaseMemObject(part));
    cr_assert_eq(read_int(parent, 0), 0);
    cr_assert_eq(read_int(parent, alignment / sizeof(cl_int)), 7);
}

enum { SIDE = 6, PLANE = SIDE * SIDE, CUBE = SIDE * PLANE };

static size_t cell(const size_t *origin, const size_t *region, size_t i)
{
    return origin[0] + i % region[0] + (origin[1] + i / region[0] % region[1]) * SIDE +
           (origin[2] + i / region[0] / region[1]) * PLANE;
}

Test(buffers, a_rectangle_is_copied_unless_it_shares_a_byte_with_its_target)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t expected[CUBE], got[CUBE];
    for (size_t i = 0; i < CUBE; i++)
        expected[i] = i;
    cl_mem buffer = new_buffer(expected, CUBE);

    for (int round = 0; round < 200; round++) {
        size_t from[3], to[3], region[3], count = 1;
        bool overlaps = true;
        for (int axis = 0; axis < 3; axis++) {
            count *= region[axis] = g_rand_int_range(random, 1, SIDE - 1);
            from[axis] = g_rand_int_range(random, 0, SIDE - region[axis] + 1);
            to[axis] = g_rand_int_range(random, 0, SIDE - region[axis] + 1);
            overlaps &=
                from[axis] < to[axis] + region[axis] && to[axis] < from[axis] + region[axis];
        }
        assert_status(clEnqueueCopyBufferRect(session.queue, buffer, buffer, from, to, region, SIDE,
                                              PLANE, SIDE, PLANE, NO_EVENTS),
                      overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
        for (size_t i = 0; !overlaps && i < count; i++)
            expected[cell(to, region, i)] = expected[cell(from, region, i)];

        assert_cl(clEnqueueReadBufferRect(session.queue, buffer, CL_TRUE, to, SIZES(0, 0, 0),
                                          region, SIDE, PLANE, 0, 0, got, NO_EVENTS));
        for (size_t i = 0; i < count; i++)
            cr_assert_eq(got[i], expected[cell(to, region, i)], "round %d, byte %zu", round, i);
    }
}

Test(buffers, a_map_sees_earlier_commands_and_feeds_later_ones)
{
    cl_mem buffer = new_buffer(NULL, 4 * sizeof(cl_int));
    assert_cl(clEnqueueFillBuffer(session.queue, buffer, &(cl_int){ 5 }, 4, 4, 8, NO_EVENTS));
    cl_int *mapped = CREATE(clEnqueueMapBuffer, session.queue, buffer, CL_TRUE,
                            CL_MAP_READ | CL_MAP_WRITE, 8, 8, NO_EVENTS);
    cr_assert(mapped[0] == 5 && mapped[1] == 0);
    mapped[1] = 40;
    assert_cl(clEnqueueUnmapMemObject(session.queue, buffer, mapped, NO_EVENTS));
    enqueue(adding_kernel(buffer, 2), 4, NULL);
    cr_assert_eq(read_int(buffer, 3), 42);
}

Test(buffers, a_write_takes_the_hosts_data_at_its_turn)
{
    cl_mem from = new_buffer(&(cl_int){ 9 }, 4), to = new_buffer(NULL, 4);
    cl_event gate = new_user_event();
    cl_int host = 0;
    assert_cl(clEnqueueReadBuffer(session.queue, from, CL_FALSE, 0, 4, &host, 1, &gate, NULL));
    assert_cl(clEnqueueWriteBuffer(session.queue, to, CL_FALSE, 0, 4, &host, NO_EVENTS));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert_eq(read_int(to, 0), 9);
}

Test(buffers, a_host_pointer_is_current_without_a_map)
{
    cl_int host[3] = { 1, 2, 3 };
    cl_mem buffer = CREATE(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, sizeof host, host);
    cl_kernel kernel = adding_kernel(buffer, 10);
    enqueue(kernel, 3, NULL);
    enqueue(kernel, 3, NULL);
    assert_cl(clFinish(session.queue));
    cr_assert_eq(host[2], 23);

    host[2] = 100;
    cl_event *done = new_event_slot();
    enqueue(kernel, 3, done);
    assert_cl(clWaitForEvents(1, done));
    cr_assert_eq(host[2], 110);
    assert_cl(clReleaseMemObject(buffer));
}

Test(buffers, a_released_one_waits_for_no_queue_that_does_not_use_it)
{
    cl_ulong most = DEVICE_INFO(cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    cl_event gate = new_user_event();
    assert_cl(clEnqueueTask(new_queue(0), adding_kernel(new_buffer(NULL, 4), 1), 1, &gate, NULL));
    cl_kernel kernel = adding_kernel(NULL, 1);
    for (int round = 0; round < 4; round++) {
        cl_mem buffer = CREATE(clCreateBuffer, session.context, 0, most / 2 + 1, NULL);
        set_buffer(kernel, 0, buffer);
        enqueue(kernel, 1, NULL);
        assert_cl(clReleaseMemObject(buffer));
    }
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void raise_flag(cl_mem buffer, void *flag)
{
    (void)buffer;
    *(_Atomic int *)flag = true;
}

Test(buffers, a_destructor_waits_for_the_commands_that_use_the_buffer)
{
    cl_int host = 1;
    _Atomic int destroyed = false;
    cl_mem buffer = CREATE(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, 4, &host);
    assert_cl(clSetMemObjectDestructorCallback(buffer, raise_flag, (void *)&destroyed));
    cl_event gate = new_user_event();
    assert_cl(clEnqueueBarrierWithWaitList(session.queue, 1, &gate, NULL));
    enqueue(adding_kernel(buffer, 1), 1, new_event_slot());
    assert_cl(clReleaseMemObject(buffer));
    cr_assert_not(destroyed);

    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    await_flag(&destroyed);
    cr_assert_eq(host, 2);
}
