#define KERNEL __global__
#define FUNCTION __device__
#define GLOBAL
#define SHARED __shared__
#define SYNC() __syncthreads()
#define UNIT_X threadIdx.x
#define UNIT_Y threadIdx.y
#define UNITS_X blockDim.x
#define BLOCK_X blockIdx.x
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)

#include "twins.h"
