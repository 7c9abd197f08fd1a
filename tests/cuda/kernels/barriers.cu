#include "case.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

/* Averages each cell with its neighbours in a ring. Integers keep the result exact. */
__global__ void jacobi(unsigned *now, unsigned *next, int rounds)
{
    cg::grid_group grid = cg::this_grid();
    unsigned own = grid.thread_rank(), cells = grid.size();
    for (int round = 0; round < rounds; round++) {
        next[own] =
            (now[own ? own - 1 : cells - 1] + now[own + 1 < cells ? own + 1 : 0]) / 2 + round;
        grid.sync();
        unsigned *old = now;
        now = next;
        next = old;
    }
}

__global__ void increment(unsigned *cells)
{
    cells[threadIdx.x]++;
}

CASE(early_return)
{
    __shared__ unsigned cells[128];
    unsigned own = threadIdx.x, count = OPAQUE(70);
    if (own >= count)
        return;
    cells[own] = own;
    __syncthreads();
    assert(cells[count - 1 - own] == count - 1 - own);
}

CASE(clusters)
{
    __shared__ unsigned cells[32], visits;
    cg::cluster_group cluster = cg::this_cluster();
    unsigned next = (cluster.block_rank() + 1) % cluster.num_blocks();
    assert(cluster.num_blocks() == 6 &&
           cluster.block_rank() == blockIdx.x % 3 + blockIdx.y % 2 * 3);
    assert(cluster.thread_rank() == cluster.block_rank() * 32 + threadIdx.x &&
           cluster.size() == 192);
    cells[threadIdx.x] = cg::this_grid().cluster_rank() * 1000 + cluster.thread_rank();
    if (threadIdx.x == 0)
        visits = 0;
    cluster.sync();
    assert(cluster.map_shared_rank(cells, next)[threadIdx.x] ==
           (blockIdx.x / 3 + blockIdx.y / 2 * 2) * 1000 + next * 32 + threadIdx.x);
    atomicAdd(cluster.map_shared_rank(&visits, 0), 1);
    cluster.barrier_wait(cluster.barrier_arrive());
    assert(visits == (cluster.block_rank() == 0 ? 192 : 0));
}

CASE(generic_grid)
{
    cg::thread_group group = cg::this_grid();
    memory[group.thread_rank()] = 1;
    group.sync();
    assert(memory[group.size() - 1 - group.thread_rank()] == 1);
}

CASE(group_sync_from_two_branches)
{
    __shared__ unsigned cells[64];
    cg::thread_block block = cg::this_thread_block();
    unsigned own = threadIdx.x;
    if (own < 32) {
        cells[own] = 1;
        block.sync();
        assert(cells[own + 32] == 2);
    } else {
        cells[own] = 2;
        block.sync();
        assert(cells[own - 32] == 1);
    }
}

/* Barriers that cannot complete ---------------------------------------------------------------- */

CASE(two_barriers)
{
    if (threadIdx.x < 40)
        __syncthreads(); // Blamed.
    else
        __syncthreads(); // Blamed.
}

CASE(lane_waits_elsewhere)
{
    if (threadIdx.x != 3)
        memory[threadIdx.x] = __shfl_sync(~0u, threadIdx.x, 0); // Blamed.
    __syncthreads();                                            // Blamed.
}

CASE(block_and_grid_barriers)
{
    if (threadIdx.x == 0)
        cg::this_grid().sync(); // Blamed.
    __syncthreads();            // Blamed.
}
