#include <cuda_runtime.h>

int fetch(const int *from)
{
    int value = 0;
    cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
