#include "bench/service/clients.h"

#include "bench/measure.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { BLOCK = 64, BLOCKS_PER_CORE = 32, MULTIPLIER = 1664525 };

static const char *source = "kernel void churn(global uint *out, uint rounds)\n"
                            "{\n"
                            "    uint x = get_global_id(0);\n"
                            "    for (uint i = 0; i < rounds; i++)\n"
                            "        x = x * 1664525 + (x >> 7);\n"
                            "    out[get_global_id(0)] = x;\n"
                            "}\n";

struct board *board;

static int started;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem out;
static size_t units;

static void open_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_uint cores;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) ||
        clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cores, &cores, NULL))
        give_up("there is no OpenCL device");
    units = (size_t)cores * BLOCKS_PER_CORE * BLOCK;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    out = clCreateBuffer(context, 0, units * sizeof(cl_uint), NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    kernel = clCreateKernel(program, "churn", NULL);
    if (!queue || clSetKernelArg(kernel, 0, sizeof out, &out))
        give_up("the kernel cannot be set up");
}

static bool try_launch(cl_uint rounds)
{
    return !clSetKernelArg(kernel, 1, sizeof rounds, &rounds) &&
           !clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &units, &(size_t){ BLOCK }, 0, NULL,
                                   NULL) &&
           !clFinish(queue);
}

static double time_launch(cl_uint rounds)
{
    double start = milliseconds_now();
    if (!try_launch(rounds))
        give_up("a launch failed");
    return milliseconds_now() - start;
}

static void check_result(cl_uint rounds)
{
    cl_uint found, expected = units - 1;
    for (cl_uint i = 0; i < rounds; i++)
        expected = expected * MULTIPLIER + (expected >> 7);
    if (clEnqueueReadBuffer(queue, out, CL_TRUE, (units - 1) * sizeof found, sizeof found, &found,
                            0, NULL, NULL) ||
        found != expected)
        give_up("the result is wrong");
}

static void play(enum role role, cl_uint rounds)
{
    time_launch(1);
    check_result(1);
    int index = board->ready++;
    if (role == ROLE_DOOMED) {
        if (try_launch(UINT32_MAX))
            give_up("the kernel was not ended");
        board->failed_at_ms = milliseconds_now();
        return;
    }
    if (role == ROLE_IDLE) {
        pause();
        return;
    }
    do {
        double taken = time_launch(rounds);
        board->launches[index]++;
        if (role == ROLE_TIMED && board->sample_count < MAX_SAMPLES)
            board->samples[board->sample_count++] = taken;
    } while (!board->stop);
    check_result(rounds);
}

static pid_t fork_client(void)
{
    pid_t child = fork();
    if (child < 0)
        give_up("cannot fork");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        open_device();
    }
    return child;
}

pid_t client_start(enum role role, double kernel_ms)
{
    pid_t child = fork_client();
    if (child == 0) {
        play(role, MAX(kernel_ms * board->rounds_per_ms, 1));
        _exit(EXIT_SUCCESS);
    }
    for (started++; board->ready < started; g_usleep(1000))
        if (waitpid(child, NULL, WNOHANG) != 0)
            give_up("client %d did not start", started);
    return child;
}

void clients_stop(void)
{
    board->stop = true;
    for (int status; wait(&status) > 0;)
        if (WIFEXITED(status) ? WEXITSTATUS(status) != 0 : WTERMSIG(status) != SIGKILL)
            give_up("a client failed");
    board->stop = false;
    board->ready = started = 0;
}

void clients_calibrate(void)
{
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork_client() == 0) {
        cl_uint rounds = 1;
        double times[21];
        for (time_launch(1); rounds < 1024 || time_launch(rounds) < 8;)
            rounds *= 2;
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
            times[i] = time_launch(rounds);
        board->rounds_per_ms = rounds / median_of(times, G_N_ELEMENTS(times));
        _exit(EXIT_SUCCESS);
    }
    clients_stop();
}
