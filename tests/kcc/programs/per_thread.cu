/* With the legacy default stream, this program would wait for ever. */
#include "check.h"

#include <semaphore.h>

__global__ void twice(int *data)
{
    *data *= 2;
}

CASE(the_null_stream_waits_for_no_other)
{
    static sem_t gate;
    int *data, value = 21;
    cudaStream_t held;
    OK(cudaMalloc(&data, 4));
    OK(cudaStreamCreate(&held));
    sem_init(&gate, 0, 0);
    OK(cudaLaunchHostFunc(held, [](void *) { sem_wait(&gate); }, nullptr));
    OK(cudaMemcpy(data, &value, 4, cudaMemcpyHostToDevice));
    twice<<<1, 1>>>(data);
    OK(cudaMemcpyAsync(&value, data, 4, cudaMemcpyDeviceToHost));
    OK(cudaStreamSynchronize(0));
    CHECK(value == 42 && cudaStreamQuery(cudaStreamLegacy) == cudaErrorNotReady);
    sem_post(&gate);
}
