/* No host code needs this file, and its variable has the name of one in kernel.cu. */
extern __managed__ int calls;
static __device__ int own = FACTOR;

__device__ int scale(int value)
{
    calls++;
    return own++ * value;
}
