#include "case.h"

/* The lanes of the caller's warp, of which a block's last may have fewer than 32. */
static __device__ unsigned warp_lanes()
{
    return ~0u >> (32 - min(block_units() - unit_rank() / 32 * 32, 32u));
}

CASE(shuffles)
{
    unsigned rank = unit_rank(), lane = rank % 32;
    assert(__shfl_sync(~0u, rank, 5) == rank - lane + 5);
    assert(__shfl_sync(~0u, rank, 11, 8) == rank / 8 * 8 + 3);
    assert(__shfl_sync(~0u, rank, hash(rank)) == rank - lane + hash(rank) % 32);
    assert(__shfl_up_sync(~0u, rank, 3) == (lane >= 3 ? rank - 3 : rank));
    assert(__shfl_down_sync(~0u, rank, OPAQUE(3), 16) == (lane % 16 < 13 ? rank + 3 : rank));
    assert(__shfl_xor_sync(~0u, rank + 0.25, 9) == (rank ^ 9) + 0.25);
    /* A segment may read from an earlier one, but not from a later. */
    assert(__shfl_xor_sync(~0u, rank, 8, 8) == (rank & ~8));
    assert(__shfl_down(-1ll * rank << 32, 1) == -1ll * (lane < 31 ? rank + 1 : rank) << 32);
}

CASE(votes_in_partial_warps)
{
    unsigned lanes = warp_lanes(), lane = unit_rank() % 32;
    int all_equal;
    assert(__activemask() == lanes && __ballot_sync(~0u, lane % 2) == (lanes & 0xaaaaaaaa));
    assert(__all_sync(~0u, lanes >> lane & 1) && !__all_sync(lanes, lane));
    assert(__any_sync(lanes, lane == 2) && !__any_sync(lanes, 0) && !__uni_sync(lanes, lane));
    assert(__match_any_sync(lanes, lane % 4 * 0.5) == (0x11111111u << lane % 4 & lanes));
    assert(__match_all_sync(lanes, 7, &all_equal) == lanes && all_equal);
    assert(__match_all_sync(lanes, lane, &all_equal) == 0 && !all_equal);
    assert(__reduce_add_sync(~0u, lane) == sum_of_range(0, __popc(lanes)));
    assert(__reduce_min_sync(lanes, -(int)lane) == 1 - __popc(lanes));
    assert(__reduce_or_sync(lanes, 1u << lane) == lanes);
    if (lane == 1)
        return;
    unsigned matched;
    asm volatile("match.all.sync.b64 %0, 7, -1;" : "=r"(matched));
    assert(matched == (lanes & ~2) && __match_all_sync(~0u, 7, &all_equal) == matched && all_equal);
}

CASE(partial_masks)
{
    unsigned lane = threadIdx.x % 32, chosen = hash(threadIdx.x / 32 + blockIdx.x * 32) | 1 << 7;
    unsigned side = chosen >> lane & 1 ? chosen : ~chosen;
    assert(__reduce_xor_sync(side, 1u << lane) == side);
    if (chosen >> lane & 1) {
        assert(__activemask() == chosen && __shfl_sync(chosen, lane, 7) == 7);
        assert(__ballot_sync(chosen, lane < 16) == (chosen & 0xffff));
    }
    __syncwarp();
    for (unsigned round = 0; round < lane % 4; round++)
        assert(__ballot_sync(0x11111111 * (0xe << round & 0xf), 1) ==
               0x11111111 * (0xe << round & 0xf));
}

CASE(lanes_meet_from_two_branches)
{
    __shared__ unsigned cells[32];
    if (threadIdx.x % 2) {
        cells[threadIdx.x] = threadIdx.x;
        __syncwarp();
        assert(cells[threadIdx.x ^ 1] == 100 + (threadIdx.x ^ 1));
    } else {
        cells[threadIdx.x] = 100 + threadIdx.x;
        __syncwarp();
        assert(cells[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
    }
}

CASE(counting_barriers)
{
    unsigned rank = unit_rank();
    assert(__syncthreads_count(rank % 3 == 0) == (block_units() + 2) / 3);
    assert(__syncthreads_or(rank == 33) && !__syncthreads_or(0) && !__syncthreads_and(rank != 33));
    if (rank < 5 || rank >= 40)
        return;
    assert(__syncthreads_count(1) == 35 && __syncthreads_and(rank >= 5));
}

CASE(volatile_reduction)
{
    __shared__ unsigned partial[128];
    unsigned own = threadIdx.x;
    partial[own] = own;
    __syncthreads();
    if (own < 64)
        partial[own] += partial[own + 64];
    __syncthreads();
    if (own < 32) {
        volatile unsigned *cells = partial;
        cells[own] += cells[own + 32];
        cells[own] += cells[own + 16];
        cells[own] += cells[own + 8];
        cells[own] += cells[own + 4];
        cells[own] += cells[own + 2];
        cells[own] += cells[own + 1];
    }
    assert(own != 0 || partial[0] == sum_of_range(0, 128));
}

CASE(volatile_reduction_in_global_memory)
{
    volatile int *cells = memory + 64 * blockIdx.x;
    unsigned own = threadIdx.x;
    cells[own] = own;
    __syncthreads();
    if (own < 32)
        for (int step = 32; step > 0; step /= 2)
            cells[own] += cells[own + step];
    assert(own != 0 || cells[0] == sum_of_range(0, 64));
}

CASE(volatile_scan)
{
    __shared__ volatile unsigned cells[64];
    unsigned own = threadIdx.x, lane = own % 32;
    cells[own] = own;
    for (unsigned step = 1; step < 32; step *= 2)
        if (lane >= step)
            cells[own] += cells[own - step];
    assert(cells[own] == sum_of_range(own - lane, own + 1));
}
