__constant__ int step = 11;

template <int extra> __global__ void swap(int *out)
{
    out[threadIdx.x] = __shfl_xor_sync(0xf, threadIdx.x * (step + extra), 1);
}
template __global__ void swap<3>(int *);
