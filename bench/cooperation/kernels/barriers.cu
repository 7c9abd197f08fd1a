#include <kiln/group.h>

/* The least work that needs its barriers: neighbours trade values through shared memory.
 * A lone thread trades with itself, which gives the cost of the work without them. */
template <class Level>
__global__ void exchange(const float *in, const float *, float *out, int rounds)
{
    __shared__ float cells[256];
    Level group;
    unsigned own = threadIdx.x, partner = __is_same(Level, kiln::this_thread) ? own : own ^ 1;
    float value = in[blockIdx.x * 256 + own];
    for (int round = 0; round < rounds; round++) {
        cells[own] = value;
        group.sync_aligned();
        value = cells[partner] + 1;
        group.sync_aligned();
    }
    out[blockIdx.x * 256 + own] = value;
}

template __global__ void exchange<kiln::this_thread>(const float *, const float *, float *, int);
template __global__ void exchange<kiln::this_warp>(const float *, const float *, float *, int);
template __global__ void exchange<kiln::this_block>(const float *, const float *, float *, int);
template __global__ void exchange<kiln::this_cluster>(const float *, const float *, float *, int);
template __global__ void exchange<kiln::this_grid>(const float *, const float *, float *, int);
