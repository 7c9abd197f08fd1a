extern __device__ int scale(int value);
__managed__ int calls;
__constant__ int base;
static __device__ int own;

static __global__ void answer(int *out)
{
    *out = scale(base + own);
}

bool launch(int *out)
{
    int four = 4;
    cudaMemcpyToSymbol(own, &four, sizeof four);
    answer<<<1, 1>>>(out);
    return cudaDeviceSynchronize() == cudaSuccess && calls == 1;
}
