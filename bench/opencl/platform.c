#include "bench/opencl/platform.h"

#include "bench/measure.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define REQUIRE(call) require((call), #call)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

struct launch {
    const char *name;
    const struct workload *work;
    cl_kernel kernel;
    cl_mem buffers[G_N_ELEMENTS(((struct workload *)NULL)->arguments)];
};

static void require(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        give_up("%.*s gave error %d", (int)strcspn(what, "("), what, status);
}

const char *platform_open(void)
{
    static char version[256];
    cl_platform_id platform;
    cl_int status;
    REQUIRE(clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "clCreateCommandQueue");
    return version;
}

static cl_kernel build(const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s.cl", KERNEL_FOLDER, name), *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        give_up("%s", error->message);
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, &status);
    require(status, "clCreateProgramWithSource");
    if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        give_up("%s does not build:\n%s", path, log);
    }
    cl_kernel kernel = clCreateKernel(program, name, &status);
    require(status, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
}

static cl_mem upload(const struct argument *argument)
{
    if (argument->role != ROLE_INPUT && argument->role != ROLE_OUTPUT)
        return NULL;
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, argument->size, argument->data, &status);
    require(status, "clCreateBuffer");
    return buffer;
}

static double time_launch(const struct launch *launch)
{
    const struct workload *work = launch->work;
    double start = milliseconds_now();
    REQUIRE(clEnqueueNDRangeKernel(queue, launch->kernel, work->dimensions, NULL, work->global,
                                   work->local, 0, NULL, NULL));
    REQUIRE(clFinish(queue));
    return milliseconds_now() - start;
}

static bool output_is_right(const struct launch *launch, unsigned index)
{
    const struct argument *output = &launch->work->arguments[index];
    g_autofree void *result = g_malloc(output->size);
    REQUIRE(clEnqueueReadBuffer(queue, launch->buffers[index], CL_TRUE, 0, output->size, result, 0,
                                NULL, NULL));
    size_t wrong = first_wrong_byte(output, result);
    if (wrong < output->size)
        g_printerr("%s: argument %u is wrong at byte %zu\n", launch->name, index + 1, wrong);
    return wrong == output->size;
}

static double time_checked_launch(const struct launch *launch, bool *right)
{
    const struct workload *work = launch->work;
    for (unsigned i = 0; i < work->argument_count; i++)
        if (work->arguments[i].role == ROLE_OUTPUT)
            REQUIRE(clEnqueueFillBuffer(queue, launch->buffers[i], "", 1, 0,
                                        work->arguments[i].size, 0, NULL, NULL));
    REQUIRE(clFinish(queue));
    double taken = time_launch(launch);
    for (unsigned i = 0; i < work->argument_count; i++)
        if (work->arguments[i].role == ROLE_OUTPUT)
            *right &= output_is_right(launch, i);
    return taken;
}

struct timing platform_measure(const char *name, const struct workload *work, int samples)
{
    double start = milliseconds_now();
    struct launch launch = { name, work, build(name) };
    struct timing timing = { .build_ms = milliseconds_now() - start, .right = true };
    for (unsigned i = 0; i < work->argument_count; i++) {
        const struct argument *argument = &work->arguments[i];
        launch.buffers[i] = upload(argument);
        REQUIRE(launch.buffers[i]
                    ? clSetKernelArg(launch.kernel, i, sizeof(cl_mem), &launch.buffers[i])
                    : clSetKernelArg(launch.kernel, i, argument->size, argument->data));
    }

    timing.build_ms += time_checked_launch(&launch, &timing.right);
    g_autofree double *times = g_new(double, samples);
    for (int i = 0; i < samples; i++)
        times[i] = time_launch(&launch);
    time_checked_launch(&launch, &timing.right);
    timing.run_ms = median_of(times, samples);
    timing.build_ms -= timing.run_ms;

    for (unsigned i = 0; i < work->argument_count; i++)
        if (launch.buffers[i])
            clReleaseMemObject(launch.buffers[i]);
    clReleaseKernel(launch.kernel);
    return timing;
}
