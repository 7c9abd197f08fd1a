#include "tests/opencl/session.h"

#include <criterion/redirect.h>

TestSuite(launches, .init = session_start, .fini = session_stop, .timeout = 60);

static cl_int try_range(cl_kernel kernel, cl_uint dimensions, const size_t *global,
                        const size_t *local)
{
    return clEnqueueNDRangeKernel(session.queue, kernel, dimensions, NULL, global, local,
                                  NO_EVENTS);
}

Test(launches, a_wrong_range_is_refused_at_enqueue)
{
    size_t most = DEVICE_INFO(size_t, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    cl_kernel kernel = adding_kernel(new_buffer(NULL, 4), 1);
    assert_status(try_range(kernel, 0, SIZES(1), NULL), CL_INVALID_WORK_DIMENSION);
    assert_status(try_range(kernel, 2, SIZES(most, 2), SIZES(most, 2)), CL_INVALID_WORK_GROUP_SIZE);
    g_autofree char *numbers =
        g_strdup_printf("%zu items is over the limit of %zu", 2 * most, most);
    assert_reported(numbers);
    assert_status(try_range(kernel, 1, SIZES(3), SIZES(2)), CL_INVALID_WORK_GROUP_SIZE);
    assert_status(clEnqueueNDRangeKernel(session.queue, kernel, 1, SIZES(SIZE_MAX), SIZES(1), NULL,
                                         NO_EVENTS),
                  CL_INVALID_GLOBAL_OFFSET);
    assert_cl(clFinish(session.queue));
}

Test(launches, an_empty_range_runs_nothing_whatever_its_group)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_kernel kernel = adding_kernel(buffer, 1);
    assert_cl(try_range(kernel, 1, SIZES(0), SIZES(0)));
    assert_cl(try_range(kernel, 2, SIZES(1, 0), SIZES(5000, 1)));
    cr_assert_eq(read_int(buffer, 0), 0);
}

Test(launches, arguments_are_checked)
{
    cl_kernel kernel = new_kernel("kernel void k(global int *a, local int *b, float3 c) {}", NULL);
    cl_float3 value = { 0 };
    assert_status(clSetKernelArg(kernel, 3, 4, &value), CL_INVALID_ARG_INDEX);
    assert_status(clSetKernelArg(kernel, 0, sizeof(cl_mem), &kernel), CL_INVALID_MEM_OBJECT);
    assert_status(clSetKernelArg(kernel, 0, 8, &(cl_long){ 5 }), CL_INVALID_MEM_OBJECT);
    assert_status(clSetKernelArg(kernel, 1, 4, &value), CL_INVALID_ARG_VALUE);
    assert_status(clSetKernelArg(kernel, 2, 12, &value), CL_INVALID_ARG_SIZE);
    assert_status(try_range(kernel, 1, SIZES(1), NULL), CL_INVALID_KERNEL_ARGS);

    cl_mem buffer = CREATE(clCreateBuffer, session.context, 0, 4, NULL);
    cl_ulong most = DEVICE_INFO(cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE);
    set_buffer(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 2, sizeof value, &value));
    assert_cl(clSetKernelArg(kernel, 1, most + 1, NULL));
    assert_status(try_range(kernel, 1, SIZES(1), NULL), CL_OUT_OF_RESOURCES);
    assert_cl(clSetKernelArg(kernel, 1, most, NULL));
    assert_cl(try_range(kernel, 1, SIZES(1), NULL));

    assert_cl(clReleaseMemObject(buffer));
    assert_status(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), CL_INVALID_MEM_OBJECT);
    assert_status(try_range(kernel, 1, SIZES(1), NULL), CL_INVALID_KERNEL_ARGS);
    assert_cl(clFinish(session.queue));
}

Test(launches, a_clone_has_its_own_arguments)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_kernel original = adding_kernel(buffer, 1);
    cl_kernel clone = CREATE(clCloneKernel, original);
    assert_cl(clSetKernelArg(original, 1, 4, &(cl_int){ 10 }));
    enqueue(original, 1, NULL);
    enqueue(clone, 1, NULL);
    assert_cl(clReleaseKernel(clone));
    cr_assert_eq(read_int(buffer, 0), 11);
}

Test(launches, the_last_group_may_be_partial_in_opencl_c_3)
{
    cl_mem buffer = new_buffer(NULL, 16 * sizeof(cl_int));
    cl_kernel kernel = new_kernel("kernel void k(global int *out) {\n"
                                  "    out[get_global_id(0)] = work_group_reduce_add(1);\n"
                                  "}",
                                  "-cl-std=CL3.0");
    set_buffer(kernel, 0, buffer);
    assert_cl(
        clEnqueueNDRangeKernel(session.queue, kernel, 1, SIZES(2), SIZES(11), SIZES(8), NO_EVENTS));
    for (int i = 0; i < 16; i++)
        cr_assert_eq(read_int(buffer, i), i < 2 || i >= 13 ? 0 : i < 10 ? 8 : 3, "item %d", i);
}

#define SUB_GROUP_INFO(kernel, name, input)                                                        \
    INFO(size_t, clGetKernelSubGroupInfo, kernel, session.device, name, sizeof(size_t), &(input))

Test(launches, sub_group_queries_agree_with_the_kernel)
{
    cl_mem buffer = new_buffer(NULL, 3 * sizeof(cl_int));
    cl_kernel kernel = new_kernel("kernel void k(global int *out) {\n"
                                  "    int size = sub_group_reduce_add(1);\n"
                                  "    if (get_local_id(0) == 0)\n"
                                  "        vstore3((int3)(get_max_sub_group_size(), size,\n"
                                  "                       get_num_sub_groups()), 0, out);\n"
                                  "}",
                                  "-cl-std=CL3.0");
    set_buffer(kernel, 0, buffer);
    for (size_t local = 5; local < 100; local += 70) {
        assert_cl(try_range(kernel, 1, &local, &local));
        size_t size = SUB_GROUP_INFO(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local);
        size_t count = SUB_GROUP_INFO(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local);
        cr_assert_eq(read_int(buffer, 0), (cl_int)size, "%zu items", local);
        cr_assert_eq(read_int(buffer, 1), (cl_int)size, "%zu items", local);
        cr_assert_eq(read_int(buffer, 2), (cl_int)count, "%zu items", local);

        size_t fitted = SUB_GROUP_INFO(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, count);
        cr_assert_eq(SUB_GROUP_INFO(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, fitted), count);
    }
}

Test(launches, printf_has_arrived_when_the_event_is_complete)
{
    cr_redirect_stdout();
    cl_event *done = new_event_slot();
    enqueue(
        new_kernel("kernel void k(void) { printf(\"%s %v2hld\\n\", \"at\", (int2)(1, 2)); }", NULL),
        1, done);
    assert_cl(clWaitForEvents(1, done));
    cr_assert_stdout_eq_str("at 1,2\n");
}
