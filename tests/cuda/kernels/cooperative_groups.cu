#include "case.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

/* Joining is associative but not commutative, so it shows that a scan's first operand is the later
 * one. */
struct range {
    unsigned first, end;
};

static __device__ range join(range right, range left)
{
    return { left.first, left.end == right.first ? right.end : 0 };
}

template <class Group> static __device__ void check_collectives(const Group &group)
{
    unsigned rank = group.thread_rank(), size = group.size();
    assert(group.shfl(rank * 3, size - 1) == (size - 1) * 3);
    assert(group.any(rank == size - 1) && group.all(rank < size) && !group.all(rank));
    assert(cg::reduce(group, rank, cg::plus<unsigned>()) == sum_of_range(0, size));
    assert(cg::reduce(group, rank + 0.5, cg::greater<double>()) == size - 0.5);
    assert(cg::exclusive_scan(group, rank) == sum_of_range(0, rank));
    range joined = cg::inclusive_scan(group, range{ rank, rank + 1 }, join);
    assert(joined.first == 0 && joined.end == rank + 1);
}

template <class Group> static __device__ void check_lanes(const Group &group)
{
    unsigned rank = group.thread_rank(), size = group.size(), everyone = ~0u >> (32 - size);
    int all_equal;
    check_collectives(group);
    assert(group.shfl_down(rank, 2) == (rank + 2 < size ? rank + 2 : rank));
    assert(group.shfl_up(rank, 2) == (rank >= 2 ? rank - 2 : rank));
    assert(group.ballot(rank % 2) == (0xaaaaaaaa & everyone));
    assert(group.match_any(rank / 2) == (3u << (rank & ~1) & everyone));
    assert(group.match_all(1.5f, all_equal) == everyone && all_equal);
    assert(cg::invoke_one_broadcast(group, [=](int x) { return rank + x; }, 7) == 7);
}

CASE(tiles_within_a_warp)
{
    __shared__ int copied[64];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    unsigned rank = unit_rank();
    assert(block.thread_rank() == rank && block.size() == 64 &&
           block.thread_index().y == threadIdx.y);
    assert(warp.meta_group_rank() == rank / 32 && warp.meta_group_size() == 2);
    assert(eight.meta_group_rank() == rank % 32 / 8 && eight.meta_group_size() == 4);
    assert(eight.shfl_xor(rank, 5) == (rank ^ 5));
    check_collectives(warp);
    check_lanes(eight);

    memory[rank] = rank;
    cg::sync(block);
    cg::memcpy_async(block, copied, memory, sizeof copied);
    cg::wait(block);
    assert(copied[63 - rank] == 63 - rank);
}

CASE(tiles_of_several_warps)
{
    __shared__ cg::block_tile_memory<256> scratch;
    auto tile = cg::tiled_partition<128>(cg::this_thread_block(scratch));
    assert(tile.meta_group_rank() == threadIdx.x / 128);
    for (unsigned round = 0; round <= tile.meta_group_rank(); round++)
        check_collectives(tile);
}

CASE(coalesced_groups)
{
    unsigned lane = threadIdx.x % 32;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group thirds = cg::labeled_partition(warp, lane % 3);
    assert(thirds.thread_rank() == lane / 3 && thirds.size() == (34 - lane % 3) / 3);
    assert(thirds.meta_group_rank() == lane % 3 && thirds.meta_group_size() == 3);
    assert(cg::binary_partition(warp, lane < 5).size() == (lane < 5 ? 5 : 27));
    if (lane % 5 != 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        assert(active.size() == 25 && active.thread_rank() == lane - lane / 5 - 1);
        assert(cg::tiled_partition(active, 8).size() == (lane == 31 ? 1 : 8));
        check_lanes(active);
    }
}

CASE(places_and_wrapping)
{
    unsigned lane = threadIdx.x;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    assert(cg::labeled_partition(warp, lane < 5).meta_group_rank() == (lane < 5));
    assert(cg::labeled_partition(warp, (int)(lane < 5)).meta_group_rank() == (lane >= 5));
    cg::coalesced_group all = cg::coalesced_threads();
    assert(all.shfl(lane, lane + 1) == (lane + 1) % 32 &&
           all.shfl(lane, lane - 1) == (lane - 1) % 32);
    assert(all.shfl_down(lane, 33) == min(lane + 1, 31u) &&
           all.shfl_up(lane, 33) == max(lane, 1u) - 1);

    cg::coalesced_group thirds = cg::labeled_partition(warp, lane % 3);
    cg::coalesced_group whole = cg::tiled_partition(thirds, 16);
    assert(whole.meta_group_rank() == lane % 3 && whole.meta_group_size() == 3);
    /* Every member gets the same answer, though the operation does not commute. */
    range joined = cg::reduce(thirds, range{ lane / 3, lane / 3 + 1 }, join);
    assert(joined.first == 0 && joined.end == thirds.size());
}

/* Launched with 37 units, so that the last tiles have five. */
CASE(partial_tiles)
{
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(block);
    unsigned rank = threadIdx.x, first = rank & ~7;
    int all_equal;
    assert(cg::reduce(warp, 1, cg::plus<int>()) == (rank < 32 ? 32 : 5));
    assert(cg::reduce(eight, rank, cg::plus<unsigned>()) ==
           sum_of_range(first, min(first + 8, 37u)));
    assert(cg::reduce(eight, rank, cg::less<unsigned>()) == first);
    assert(warp.all(true) == (rank < 32) && warp.match_all(7, all_equal) != 0 && all_equal);
}

/* Each unit that is left counts for itself and, one in each tile, for those that are not. */
extern "C" __global__ void tiles_with_gaps(int *, unsigned *finished)
{
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    unsigned present = (hash(threadIdx.x / 16 + 1) & 0xffff) | 0x400, own = 1 << tile.thread_rank();
    if (!(present & own))
        return;
    assert(cg::reduce(tile, (float)own, cg::plus<float>()) == present);
    atomicAdd(finished, own == 0x400 ? 17 - __popc(present) : 1);
}

CASE(tile_without_a_warp)
{
    auto tile = cg::tiled_partition<128>(cg::this_thread_block());
    assert(tile.any(true));
    if (threadIdx.x < 96)
        memory[threadIdx.x] = cg::reduce(tile, 1, cg::plus<int>()); // Blamed.
}

static __device__ unsigned tree_sum(cg::thread_group group, unsigned *cells, unsigned value)
{
    unsigned rank = group.thread_rank();
    for (unsigned step = group.size() / 2; step > 0; step /= 2) {
        cells[rank] = value;
        group.sync();
        value += cells[rank ^ step];
        group.sync();
    }
    return value;
}

/* this_grid() without its sync() must not make the kernel one with a grid barrier. */
CASE(generic_groups)
{
    __shared__ unsigned cells[16];
    cg::thread_block block = cg::this_thread_block();
    unsigned own = threadIdx.x, first = own / 4 * 4;
    assert(cg::this_grid().thread_rank() == blockIdx.x * 16 + own);
    assert(tree_sum(block, cells, own) == sum_of_range(0, 16));
    assert(tree_sum(cg::tiled_partition(block, 4), cells + first, own) ==
           sum_of_range(first, first + 4));
}
