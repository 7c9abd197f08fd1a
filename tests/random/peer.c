#include "tests/random/peer.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;

const char *peer_open(void)
{
    static char name[256];
    cl_platform_id platform;
    cl_device_id device;
    cl_int status = clGetPlatformIDs(1, &platform, NULL);
    status = status ? status : clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = status ? NULL : clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    queue = status ? NULL : clCreateCommandQueue(context, device, 0, &status);
    if (status) {
        g_printerr("no OpenCL device opens: error %d\n", status);
        exit(EXIT_FAILURE);
    }
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof name, name, NULL);
    return name;
}

static cl_int launch(cl_kernel handle, const struct kernel *kernel, const uint32_t *input,
                     struct result *result)
{
    cl_int status;
    cl_mem buffers[RESULT_BUFFERS + 2] = { clCreateBuffer(
        context, CL_MEM_COPY_HOST_PTR, INPUT_WORDS * sizeof *input, (void *)input, &status) };
    for (size_t i = 0; !status && i < RESULT_BUFFERS; i++)
        buffers[i + 1] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * result->counts[i],
                                        result->words[i], &status);
    kiln_argument scalars[SCALAR_ARGUMENTS];
    scalar_arguments(kernel, scalars);
    for (size_t i = 0; !status && i < G_N_ELEMENTS(buffers); i++)
        status = clSetKernelArg(handle, i, sizeof(cl_mem), &buffers[i]);
    for (size_t i = 0; !status && i < G_N_ELEMENTS(scalars); i++)
        status =
            clSetKernelArg(handle, G_N_ELEMENTS(buffers) + i, scalars[i].size, scalars[i].value);

    const struct shape *shape = &kernel->shape;
    if (!status)
        status = clEnqueueNDRangeKernel(queue, handle, shape->dimensions, shape->offset,
                                        shape->global, shape->block, 0, NULL, NULL);
    for (size_t i = 0; !status && i < RESULT_BUFFERS; i++)
        status = clEnqueueReadBuffer(queue, buffers[i + 1], CL_TRUE, 0, 4 * result->counts[i],
                                     result->words[i], 0, NULL, NULL);
    for (size_t i = 0; buffers[i]; i++)
        clReleaseMemObject(buffers[i]);
    return status;
}

char *peer_run(const struct kernel *kernel, const uint32_t *input, struct result *result)
{
    const char *texts[] = { kernel_prelude(kernel->language), kernel->source };
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 2, texts, NULL, &status);
    status = status ? status : clBuildProgram(program, 0, NULL, "-w -D" UNSIGNED_MACRO, NULL, NULL);
    cl_kernel handle = status ? NULL : clCreateKernel(program, kernel->name, &status);
    if (handle) {
        status = launch(handle, kernel, input, result);
        clReleaseKernel(handle);
    }
    clReleaseProgram(program);
    return status ? g_strdup_printf("the OpenCL platform gave error %d", status) : NULL;
}
