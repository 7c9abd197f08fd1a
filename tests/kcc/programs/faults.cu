/* Each case goes wrong, and the test looks at what the program prints. */
#include "check.h"

#include <unistd.h>

__global__ void store(int *to)
{
    *to = 1;
}

__global__ void insist(int value)
{
    printf("value %d\n", value);
    assert(value < 3);
}

static void check_stays(cudaError_t error)
{
    int *data;
    CHECK(cudaGetLastError() == error && cudaGetLastError() == error);
    CHECK(cudaMalloc(&data, 4) == error && cudaDeviceSynchronize() == error);
    CHECK(cudaDeviceReset() == error && cudaFree(nullptr) == error);
}

CASE(seen_by_a_copy_in_another_stream)
{
    int *data, value = 5;
    cudaStream_t stream;
    OK(cudaMalloc(&data, 4));
    OK(cudaStreamCreate(&stream));
    store<<<1, 1, 0, stream>>>(nullptr);
    OK(cudaGetLastError());
    CHECK(cudaMemcpy(&value, data, 4, cudaMemcpyDeviceToHost) == cudaErrorIllegalAddress);
    CHECK(value == 5);
    check_stays(cudaErrorIllegalAddress);
}

CASE(seen_by_an_event)
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    insist<<<1, 1>>>(3);
    OK(cudaEventRecord(event));
    CHECK(cudaEventSynchronize(event) == cudaErrorAssert);
    check_stays(cudaErrorAssert);
}

CASE(seen_beside_a_callback_that_waits)
{
    static volatile bool entered;
    auto wait_for_ever = [](void *) {
        for (entered = true;;)
            sleep(1);
    };
    cudaStream_t held;
    OK(cudaStreamCreateWithFlags(&held, cudaStreamNonBlocking));
    OK(cudaLaunchHostFunc(held, wait_for_ever, nullptr));
    while (!entered)
        usleep(500);
    store<<<1, 1>>>(nullptr);
    CHECK(cudaStreamSynchronize(0) == cudaErrorIllegalAddress);
}

__managed__ int shared_count;

__global__ void store_through(int **to)
{
    **to = 1;
}

CASE(a_managed_variables_host_address_in_a_buffer)
{
    int **table;
    OK(cudaMallocManaged(&table, sizeof *table));
    *table = &shared_count;
    store_through<<<1, 1>>>(table);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

CASE(a_larger_heap)
{
    size_t fixed, after;
    OK(cudaDeviceGetLimit(&fixed, cudaLimitMallocHeapSize));
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, fixed));
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, fixed + 1));
    OK(cudaDeviceGetLimit(&after, cudaLimitMallocHeapSize));
    CHECK(after == fixed);
}

CASE(never_checked)
{
    insist<<<1, 1>>>(3);
}

CASE(never_launched)
{
    for (int i = 0; i < 3; i++)
        store<<<1, 2048>>>(nullptr);
}
