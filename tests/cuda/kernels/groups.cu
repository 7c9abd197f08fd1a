#include "case.h"

#include <kiln/group.h>

/* Passes each member's number to its neighbour in the group, `rounds` times. The group's members
 * have the `cells` from its first on. */
template <class Group>
static __device__ void rotate(const Group &group, int *cells, unsigned rounds)
{
    unsigned rank = group.rank(), count = group.count(), value = rank;
    assert(group.is_root_rank() == (rank == 0));
    for (unsigned round = 0; round < rounds; round++) {
        cells[rank] = value;
        group.sync();
        value = cells[(rank + 1) % count];
        group.sync_aligned();
    }
    assert(value == (rank + rounds) % count);
}

/* Four blocks of 40 units, in clusters of two. */
CASE(levels)
{
    kiln::this_thread thread;
    kiln::this_warp warp;
    kiln::this_block block;
    kiln::this_cluster cluster;
    kiln::this_grid grid;
    unsigned own = threadIdx.x, global = blockIdx.x * 40 + own;
    assert(thread.rank() == 0 && thread.count() == 1 && thread.rank(grid) == global);
    assert(warp.rank() == own % 32 && warp.count() == (own < 32 ? 32 : 8));
    assert(warp.rank(block) == own / 32 && warp.count(grid) == 8);
    assert(block.rank() == own && block.count() == 40 && block.rank(cluster) == blockIdx.x % 2);
    assert(cluster.rank() == global % 80 && cluster.count() == 80);
    assert(cluster.rank(grid) == blockIdx.x / 2 && cluster.count(grid) == 2 && grid.count() == 160);
    rotate(thread, memory + global, 2);
    rotate(warp, memory + global - warp.rank(), 2);
    rotate(block, memory + 200 + global - block.rank(), 2);
    rotate(cluster, memory + 400 + global - cluster.rank(), 2);
    rotate(grid, memory + 600, 2);
}

/* A block of 96 units. Groups make different numbers of rounds wherever they may. */
CASE(carved_from_a_block)
{
    __shared__ kiln::barrier barriers[3];
    kiln::this_block block;
    unsigned own = threadIdx.x;

    kiln::group eighths{ block, kiln::group_by{ 8 }, kiln::lane_synchronizer{} };
    assert(eighths.rank() == own % 8 && eighths.rank(block) == own / 8 &&
           eighths.count(block) == 12);
    rotate(eighths, memory + own / 8 * 8, own / 8);

    kiln::group listed{ block, kiln::group_as{ { 5, 50, 30 }, kiln::non_exhaustive },
                        kiln::barrier_synchronizer{ barriers } };
    unsigned first = own < 5 ? 0 : own < 55 ? 5 : 55;
    assert(listed.is_member() == (own < 85));
    if (listed.is_member()) {
        assert(listed.rank() == own - first && listed.count() == (own < 5    ? 5
                                                                  : own < 55 ? 50
                                                                             : 30));
        rotate(listed, memory + 100 + first, 1 + listed.rank(block));
    }
    listed.sync();

    kiln::group nested{ listed, kiln::group_by{ 5 }, kiln::level_synchronizer{} };
    if (nested.is_member())
        rotate(nested, memory + 200 + own - nested.rank(), 1 + listed.rank(block));

    kiln::group front{ block, kiln::take{ 70 }, kiln::level_synchronizer{} };
    assert(front.is_member() == (own < 70) && front.is_root_rank() == (own == 0));
    if (front.is_member())
        rotate(front, memory + 300, 3);
    front.sync();

    kiln::this_warp warp;
    kiln::group sides{ warp, kiln::binary_partition{ own % 4 == 0 }, kiln::lane_synchronizer{} };
    assert(sides.rank(warp) == (own % 4 == 0) && sides.count() == (own % 4 == 0 ? 8 : 24));
    rotate(sides, memory + 400 + own / 32 * 64 + sides.rank(warp) * 32, 2 + sides.rank(warp));
    __syncthreads();
}

/* Six blocks of 20 units, so that the groups begin and end inside blocks. */
CASE(carved_from_the_grid)
{
    kiln::this_grid grid;
    kiln::group part{ grid, kiln::group_by{ 30 },
                      kiln::barrier_synchronizer{ (kiln::barrier *)memory, 4 } };
    rotate(part, memory + 1 + part.rank(grid) * 30, 1 + part.rank(grid));
}

CASE(uneven_parts)
{
    kiln::group(kiln::this_block{}, kiln::group_by{ 24 }, kiln::level_synchronizer{}); // Blamed.
}

CASE(lanes_of_two_warps)
{
    kiln::group(kiln::this_block{}, kiln::take{ 40 }, kiln::lane_synchronizer{}); // Blamed.
}

CASE(member_stays_away)
{
    __shared__ kiln::barrier barrier[1];
    kiln::group front{ kiln::this_block{}, kiln::take{ 40 },
                       kiln::barrier_synchronizer{ barrier } };
    if (threadIdx.x != 7)
        front.sync(); // Blamed.
}
