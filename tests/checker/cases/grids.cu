#include <cooperative_groups.h>

#define BUFFERS int *out, const int *in

namespace cg = cooperative_groups;

// launch: 4 x 8 cluster 2
__global__ void cluster_barrier_orders_its_blocks(BUFFERS)
{
    __shared__ int cell[8];
    auto cluster = cg::this_cluster();
    int *other = cluster.map_shared_rank(cell, cluster.block_rank() ^ 1);
    for (int round = 0; round < 2; round++) {
        cell[threadIdx.x] = round;
        out[blockIdx.x * 8 + threadIdx.x] = round;
        cluster.sync();
        out[100 + blockIdx.x * 8 + threadIdx.x] = other[7 - threadIdx.x] + out[(blockIdx.x ^ 1) * 8];
        cluster.sync();
    }
}

// launch: 2 x 8 cluster 2
// says: a cluster barrier is missing
__global__ void block_barrier_does_not_order_a_cluster(BUFFERS)
{
    __shared__ int cell[8];
    auto cluster = cg::this_cluster();
    cell[threadIdx.x] = 1; // race
    __syncthreads();
    int *other = cluster.map_shared_rank(cell, cluster.block_rank() ^ 1);
    out[blockIdx.x * 8 + threadIdx.x] = other[threadIdx.x]; // race
    cluster.sync();
}

// launch: 4 x 1 cluster 2
__global__ void cluster_barrier_does_not_order_other_clusters(BUFFERS)
{
    out[blockIdx.x] = 1; // race
    cg::this_cluster().sync();
    out[4 + blockIdx.x] = out[blockIdx.x ^ 2]; // race
}

// launch: 5 x 8 cooperative
__global__ void grid_barrier_orders_all(BUFFERS)
{
    __shared__ int cell[8];
    int i = blockIdx.x * 8 + threadIdx.x;
    for (int round = 0; round < 3; round++) {
        cell[threadIdx.x] = out[39 - i];
        cg::this_grid().sync();
        out[i] = cell[7 - threadIdx.x] + 1;
        cg::this_grid().sync();
    }
}

// launch: 5 x 8 cooperative
// says: a grid barrier is missing after the write on line 64 and before the read on line 62
__global__ void second_grid_barrier_is_missing(BUFFERS)
{
    int i = blockIdx.x * 8 + threadIdx.x;
    for (int round = 0; round < 3; round++) {
        int seen = out[(i + 8) % 40]; // race
        cg::this_grid().sync();
        out[i] = seen + 1; // race
    }
}

// launch: 6 x 16
__global__ void last_block_adds_up(BUFFERS)
{
    __shared__ bool is_last;
    out[1 + blockIdx.x * 16 + threadIdx.x] = in[threadIdx.x];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicAdd(out, 1) == gridDim.x - 1;
    __syncthreads();
    for (int block = 0; is_last && block < gridDim.x; block++)
        out[200 + threadIdx.x] += out[1 + block * 16 + 15 - threadIdx.x];
    if (is_last && threadIdx.x == 0)
        out[0] = 0;
}

// launch: 6 x 1
__global__ void last_block_adds_up_without_a_fence(BUFFERS)
{
    out[1 + blockIdx.x] = 1; // race
    if (atomicAdd(out, 1) == gridDim.x - 1)
        out[200] = out[1]; // race
}

// launch: 2 x 2
__global__ void fence_covers_only_its_own_unit(BUFFERS)
{
    if (blockIdx.x == 0)
        out[1 + threadIdx.x] = 1; // race
    if (blockIdx.x == 0 && threadIdx.x == 1) {
        __threadfence();
        atomicExch(out, 1);
    }
    if (blockIdx.x == 1 && threadIdx.x == 0 && atomicAdd(out, 0)) {
        out[3] = out[2];
        out[4] = out[1]; // race
    }
}

// launch: 2 x 1
__global__ void write_comes_between_fence_and_flag(BUFFERS)
{
    if (blockIdx.x == 0) {
        __threadfence();
        out[1] = 1; // race
        atomicExch(out, 1);
    } else if (atomicAdd(out, 0)) {
        out[2] = out[1]; // race
    }
}

// launch: 40 x 4
__global__ void each_block_waits_for_the_one_before(BUFFERS)
{
    volatile int *ready = out + 200;
    while (blockIdx.x > 0 && threadIdx.x == 0 && !ready[blockIdx.x - 1]) {}
    __syncthreads();
    out[blockIdx.x * 4 + threadIdx.x] = blockIdx.x ? out[blockIdx.x / 2 * 4 + 3 - threadIdx.x] : 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        ready[blockIdx.x] = 1;
    }
}

// launch: 8 x 4 cooperative
__global__ void hand_made_grid_barrier(BUFFERS)
{
    out[1 + blockIdx.x * 4 + threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(out, 1);
        while (*(volatile int *)out < gridDim.x) {}
    }
    __syncthreads();
    out[100 + blockIdx.x * 4 + threadIdx.x] = out[32 - blockIdx.x * 4 - threadIdx.x];
}
