/* Counting barriers, warp functions and a block's place in its cluster. */
#include <kiln/detail/collective.h>
#include <kiln/detail/lanes.h>

using namespace __kiln;

typedef unsigned __attribute__((may_alias)) counter;

/* Units that have returned cannot clear a vote of their own, so the votes go into one counter. */
__device__ int __syncthreads_count(int predicate)
{
    counter *count = (counter *)block_result();
    once([=] { *count = 0; });
    unsigned votes = __ballot_sync(all_lanes, predicate);
    if ((votes & -votes) == 1u << lane())
        __atomic_fetch_add(count, __builtin_popcount(votes), __ATOMIC_RELAXED);
    __kiln_sync_block();
    return *count;
}

__device__ int __syncthreads_or(int predicate)
{
    return __syncthreads_count(predicate) != 0;
}

__device__ int __syncthreads_and(int predicate)
{
    return __syncthreads_count(!predicate) == 0;
}

/* The count is in whole warps, so it may be above that of a block's units. */
__device__ void __barrier_sync_count(unsigned barrier, unsigned count)
{
    __kiln_sync_object(block_level, barrier, min(count, block_units()));
}

__device__ unsigned __ballot_sync(unsigned lanes, int predicate)
{
    return __kiln_warp_ballot(lanes, predicate != 0);
}

__device__ int __any_sync(unsigned lanes, int predicate)
{
    return __ballot_sync(lanes, predicate) != 0;
}

__device__ int __all_sync(unsigned lanes, int predicate)
{
    return __ballot_sync(lanes, !predicate) == 0;
}

__device__ int __uni_sync(unsigned lanes, int predicate)
{
    int all = __all_sync(lanes, predicate), any = __any_sync(lanes, predicate);
    return all == any;
}

__device__ unsigned __ballot(int predicate)
{
    return __ballot_sync(__activemask(), predicate);
}

__device__ int __any(int predicate)
{
    return __any_sync(__activemask(), predicate);
}

__device__ int __all(int predicate)
{
    return __all_sync(__activemask(), predicate);
}

/* Leaves out the lanes that do not exist or have returned. */
static __device__ unsigned present(unsigned lanes)
{
    return __ballot_sync(lanes, true);
}

#define WARP_FUNCTIONS(type)                                                                       \
    __KILN_DEFINE_SHUFFLES(__device__, type, int width)                                            \
    __device__ unsigned __match_any_sync(unsigned lanes, type value)                               \
    {                                                                                              \
        return match_any(lanes, value);                                                            \
    }                                                                                              \
    __device__ unsigned __match_all_sync(unsigned lanes, type value, int *all_equal)               \
    {                                                                                              \
        unsigned equal = match_any(lanes, value);                                                  \
        *all_equal = equal == present(lanes);                                                      \
        return *all_equal ? equal : 0;                                                             \
    }
__KILN_FOR_EACH_WARP_TYPE(WARP_FUNCTIONS)

#define REDUCE(name, type, expression)                                                             \
    __device__ type __reduce_##name##_sync(unsigned lanes, type value)                             \
    {                                                                                              \
        return reduce_lanes(present(lanes), value,                                                 \
                            [](type x, type y) -> type { return expression; });                    \
    }
REDUCE(add, int, (unsigned)x + y)
REDUCE(min, int, min(x, y))
REDUCE(max, int, max(x, y))
REDUCE(add, unsigned, x + y)
REDUCE(min, unsigned, min(x, y))
REDUCE(max, unsigned, max(x, y))
REDUCE(and, unsigned, (x & y))
REDUCE(or, unsigned, x | y)
REDUCE(xor, unsigned, x ^ y)

/* CUDA allows any delay from none to twice the time asked for. */
__device__ void __nanosleep(unsigned)
{
    __kiln_yield();
}

__device__ dim3 __clusterDim()
{
    return { __kiln_cluster_size(0), __kiln_cluster_size(1), __kiln_cluster_size(2) };
}

static __device__ dim3 in_clusters(dim3 blocks)
{
    dim3 size = __clusterDim();
    return { blocks.x / size.x, blocks.y / size.y, blocks.z / size.z };
}

__device__ dim3 __clusterIdx()
{
    return in_clusters(blockIdx);
}

__device__ dim3 __clusterGridDimInClusters()
{
    return in_clusters(gridDim);
}

__device__ dim3 __clusterRelativeBlockIdx()
{
    dim3 size = __clusterDim();
    return { blockIdx.x % size.x, blockIdx.y % size.y, blockIdx.z % size.z };
}

__device__ unsigned __clusterRelativeBlockRank()
{
    return rank_of(__clusterRelativeBlockIdx(), __clusterDim());
}

__device__ unsigned __clusterSizeInBlocks()
{
    return volume_of(__clusterDim());
}
