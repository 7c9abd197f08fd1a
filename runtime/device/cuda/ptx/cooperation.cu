/* Special registers, warp instructions and barriers. */
#include "../../abi.h"
#include "ptx.h"

#include <kiln/detail/collective.h>
#include <kiln/detail/lanes.h>

using namespace __kiln;

#define SPECIAL(name, ...) PTX("%" name, u32, (), __VA_ARGS__)
#define SPECIAL_XYZ(name, triple)                                                                  \
    SPECIAL(name ".x", triple.x) SPECIAL(name ".y", triple.y) SPECIAL(name ".z", triple.z)
SPECIAL_XYZ("tid", threadIdx)
SPECIAL_XYZ("ntid", blockDim)
SPECIAL_XYZ("ctaid", blockIdx)
SPECIAL_XYZ("nctaid", gridDim)
SPECIAL_XYZ("clusterid", __clusterIdx())
SPECIAL_XYZ("nclusterid", __clusterGridDimInClusters())
SPECIAL_XYZ("cluster_ctaid", __clusterRelativeBlockIdx())
SPECIAL_XYZ("cluster_nctaid", __clusterDim())
SPECIAL("cluster_ctarank", __clusterRelativeBlockRank())
SPECIAL("cluster_nctarank", __clusterSizeInBlocks())
SPECIAL("laneid", lane())
SPECIAL("warpid", __kiln_unit_rank() / 32)
SPECIAL("nwarpid", 32)
SPECIAL("lanemask_eq", 1u << lane())
SPECIAL("lanemask_lt", lanes_below(lane()))
SPECIAL("lanemask_le", lanes_below(lane() + 1))
SPECIAL("lanemask_ge", ~lanes_below(lane()))
SPECIAL("lanemask_gt", ~lanes_below(lane() + 1))
SPECIAL("dynamic_smem_size", __kiln_dynamic_shared_bytes())
SPECIAL("total_smem_size", __kiln_shared_bytes())
SPECIAL("clock", __kiln_clock())
PTX("%clock64", u64, (), __kiln_clock())
PTX("%globaltimer", u64, (), __kiln_clock())
PTX("WARP_SZ", u32, (), 32)

/* The two halves of the address of a launch's own words, in which CCCL counts the blocks at a grid
 * barrier. Its count is as good as new after each barrier. */
static __device__ u64 grid_workspace()
{
    static u64 workspaces[KILN_ABI_SLOTS];
    return (u64)&workspaces[__kiln_launch_slot()];
}
SPECIAL("envreg1", grid_workspace() >> 32)
SPECIAL("envreg2", grid_workspace())

/* A shuffle's third operand holds the mask of its segment above the lane that bounds it. */
static __device__ int segment_bits(u32 bounds)
{
    return bounds >> 8 & 31;
}

static __device__ int bound(u32 bounds)
{
    return (lane() & segment_bits(bounds)) | (bounds & 31 & ~segment_bits(bounds));
}

#define SHUFFLE(mode, source, relation)                                                            \
    PTX("shfl.sync." mode ".b32|p", pred, (u32, u32 b, u32 c, u32),                                \
        (int)(source)relation bound(c))                                                            \
    PTX("shfl.sync." mode ".b32", u32, (u32 a, u32 b, u32 c, u32 lanes),                           \
        __kiln_warp_shuffle(lanes, a, (int)(source)relation bound(c) ? source : lane()))
SHUFFLE("up", lane() - b % 32, >=)
SHUFFLE("down", lane() + b % 32, <=)
SHUFFLE("bfly", lane() ^ b % 32, <=)
SHUFFLE("idx", (lane() & segment_bits(c)) | (b % 32 & ~segment_bits(c)), <=)

PTX("activemask.b32", u32, (), __activemask())
PTX("vote.sync.all.pred", pred, (pred vote, u32 lanes), __all_sync(lanes, vote))
PTX("vote.sync.any.pred", pred, (pred vote, u32 lanes), __any_sync(lanes, vote))
PTX("vote.sync.uni.pred", pred, (pred vote, u32 lanes), __uni_sync(lanes, vote))
PTX("vote.sync.ballot.b32", u32, (pred vote, u32 lanes), __ballot_sync(lanes, vote))
PTX("vote.ballot.sync.b32", u32, (pred vote, u32 lanes), __ballot_sync(lanes, vote))
PTX("match.any.sync.b32", u32, (b32 value, u32 lanes), match_any(lanes, value))
PTX("match.any.sync.b64", u32, (b64 value, u32 lanes), match_any(lanes, value))
template <class Bits> static __device__ u32 match_all(Bits value, u32 lanes)
{
    int all_equal;
    return __match_all_sync(lanes, value, &all_equal);
}
#define MATCH_ALL(type)                                                                            \
    PTX("match.all.sync." #type "|p", pred, (type value, u32 lanes), match_all(value, lanes))      \
    PTX("match.all.sync." #type, u32, (type value, u32 lanes), match_all(value, lanes))
MATCH_ALL(b32)
MATCH_ALL(b64)

static __device__ u32 elected(u32 lanes)
{
    return __builtin_ctz(__ballot_sync(lanes, true));
}
PTX("elect.sync", u32, (u32 lanes), elected(lanes))
PTX("elect.sync|p", pred, (u32 lanes), elected(lanes) == lane())

#define REDUCE(name, type)                                                                         \
    PTX("redux.sync." #name "." #type, type, (type value, u32 lanes),                              \
        __reduce_##name##_sync(lanes, value))
REDUCE(add, u32)
REDUCE(add, s32)
REDUCE(min, u32)
REDUCE(min, s32)
REDUCE(max, u32)
REDUCE(max, s32)
REDUCE(and, b32)
REDUCE(or, b32)
REDUCE(xor, b32)

#define BARRIERS(name)                                                                             \
    PTX(name ".sync/1", void, (u32), __kiln_sync_block_any())                                      \
    PTX(name ".sync/2", void, (u32 barrier, u32 count), __barrier_sync_count(barrier, count))      \
    PTX(name ".red.popc.u32", u32, (u32, pred vote), __syncthreads_count(vote))                    \
    PTX(name ".red.and.pred", pred, (u32, pred vote), __syncthreads_and(vote))                     \
    PTX(name ".red.or.pred", pred, (u32, pred vote), __syncthreads_or(vote))
BARRIERS("bar")
BARRIERS("barrier")
PTX("bar.warp.sync", void, (u32 lanes), __syncwarp(lanes))
/* The wait is the whole barrier. */
PTX("barrier.cluster.arrive", void, (), (void)0)
PTX("barrier.cluster.wait", void, (), __kiln_sync_cluster())

/* As cudaGridDependencySynchronize(). */
PTX("griddepcontrol.wait", void, (), (void)0)
PTX("griddepcontrol.launch_dependents", void, (), (void)0)

PTX("nanosleep.u32", void, (u32 time), __nanosleep(time))
PTX("trap", void, (), __trap())
