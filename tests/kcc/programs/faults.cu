/* Each case goes wrong, and the test looks at what the program prints. */
#include "check.h"

#include <pthread.h>
#include <signal.h>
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
    CHECK(cudaMemcpy(&value, data, 4, cudaMemcpyDeviceToHost) == cudaErrorIllegalAddress);
    CHECK(value == 5);
    check_stays(cudaErrorIllegalAddress);
}

CASE(seen_by_an_event)
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    insist<<<1, 1>>>(3);
    CHECK((cudaEventRecord(event) ?: cudaEventSynchronize(event)) == cudaErrorAssert);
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

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

CASE(seen_by_a_program_that_only_asks)
{
    store<<<1, 1, 0, new_stream()>>>(nullptr);
    while (cudaPeekAtLastError() == cudaSuccess)
        usleep(1000);
    check_stays(cudaErrorIllegalAddress);
}

/* The callback of a stream that has failed runs without draining it. */
static void fault_unseen()
{
    static volatile bool failed;
    cudaStream_t stream = new_stream();
    store<<<1, 1, 0, stream>>>(nullptr);
    auto note = [](cudaStream_t, cudaError_t, void *) { failed = true; };
    if (cudaStreamAddCallback(stream, note, nullptr, 0) == cudaSuccess)
        while (!failed)
            usleep(100);
}

CASE(seen_by_a_wait_for_an_unrelated_stream)
{
    cudaStream_t other = new_stream();
    fault_unseen();
    CHECK(cudaStreamSynchronize(other) == cudaErrorIllegalAddress);
}

CASE(seen_by_a_query_of_an_unrelated_event)
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event));
    OK(cudaEventSynchronize(event));
    fault_unseen();
    CHECK(cudaEventQuery(event) == cudaErrorIllegalAddress);
}

CASE(seen_by_an_unrelated_symbol_copy)
{
    int value;
    OK(cudaMemcpyFromSymbol(&value, shared_count, 4));
    fault_unseen();
    CHECK(cudaMemcpyFromSymbol(&value, shared_count, 4) == cudaErrorIllegalAddress);
}

CASE(seen_by_every_thread_that_waits)
{
    enum { THREADS = 8 };
    static int waiting;
    auto hold = [](void *) {
        while (__atomic_load_n(&waiting, __ATOMIC_RELAXED) < THREADS)
            usleep(1000);
    };
    OK(cudaLaunchHostFunc(0, hold, nullptr));
    store<<<1, 1>>>(nullptr);
    pthread_t threads[THREADS];
    auto wait = [](void *) -> void * {
        __atomic_add_fetch(&waiting, 1, __ATOMIC_RELAXED);
        CHECK(cudaStreamSynchronize(0) == cudaErrorIllegalAddress);
        return nullptr;
    };
    for (auto &thread : threads)
        CHECK(pthread_create(&thread, nullptr, wait, nullptr) == 0);
    for (auto &thread : threads)
        pthread_join(thread, nullptr);
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        ;
}

CASE(seen_while_waiting_for_what_the_failed_kernel_would_write)
{
    cudaStream_t waiter = new_stream(), writer = new_stream();
    store<<<1, 1, 0, writer>>>(nullptr);
    await<<<1, 1, 0, waiter>>>(&shared_count);
    CHECK(cudaStreamSynchronize(waiter) == cudaErrorIllegalAddress);
}

CASE(refusals_that_nobody_looks_at)
{
    char host[64], *data;
    unsigned flags;
    cudaPointerAttributes attributes;
    cudaMalloc(&data, 32);
    for (int i = 0; i < 100; i++) {
        cudaMemcpy(host, data, 64, cudaMemcpyDeviceToHost);
        cudaFree(data + 1 + i % 30);
        cudaHostGetFlags(&flags, host);
        cudaPointerGetAttributes(&attributes, host);
    }
    cudaMalloc(&data, (size_t)1 << 60);
    cudaMemcpyToSymbol(host, host, 1);
    cudaStreamSynchronize((cudaStream_t)host);
    cudaGetDeviceCount(nullptr);
}

/* A destructor then makes a call that waits for all work. */
static void start_endless_kernel()
{
    static struct owner {
        int *flag;
        owner() { OK(cudaMallocHost(&flag, 4)); }
        ~owner() { cudaFreeHost(flag); }
    } owner;
    await<<<1, 1>>>(owner.flag);
}

CASE(exit_beside_an_endless_kernel)
{
    start_endless_kernel();
}

CASE(exit_from_another_thread)
{
    pthread_t thread;
    start_endless_kernel();
    pthread_create(&thread, nullptr, [](void *) -> void * { exit(0); }, nullptr);
    cudaDeviceSynchronize();
    pause();
}

CASE(exit_from_a_signal_handler)
{
    static pthread_t waiter = pthread_self();
    signal(SIGINT, [](int) { exit(0); });
    cudaStream_t other = new_stream();
    start_endless_kernel();
    auto interrupt = [](void *) { usleep(20000), pthread_kill(waiter, SIGINT); };
    OK(cudaLaunchHostFunc(other, interrupt, nullptr));
    cudaDeviceSynchronize();
    abort();
}

CASE(exit_from_a_callback)
{
    start_endless_kernel();
    OK(cudaLaunchHostFunc(new_stream(), [](void *) { exit(0); }, nullptr));
    pause();
}
