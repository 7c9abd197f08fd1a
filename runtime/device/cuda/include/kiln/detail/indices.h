/* threadIdx and its siblings. They are objects, not macros, since host code uses the same names
 * for variables of its own. */
#pragma once

#define __KILN_INDEX(field, dimension, query)                                                      \
    static __KILN_DEVICE unsigned __get_##field()                                                  \
    {                                                                                              \
        return query(dimension);                                                                   \
    }                                                                                              \
    __declspec(property(get = __get_##field)) unsigned field;
#define __KILN_INDICES(name, query)                                                                \
    constexpr struct __kiln_##name {                                                               \
        __KILN_INDEX(x, 0, query)                                                                  \
        __KILN_INDEX(y, 1, query)                                                                  \
        __KILN_INDEX(z, 2, query)                                                                  \
        __KILN_DEVICE operator uint3() const                                                       \
        {                                                                                          \
            return uint3{ query(0), query(1), query(2) };                                          \
        }                                                                                          \
        __KILN_DEVICE operator dim3() const                                                        \
        {                                                                                          \
            return dim3(query(0), query(1), query(2));                                             \
        }                                                                                          \
    } name{};
__KILN_INDICES(threadIdx, __kiln_unit_id)
__KILN_INDICES(blockIdx, __kiln_block_id)
__KILN_INDICES(blockDim, __kiln_full_block_size)
__KILN_INDICES(gridDim, __kiln_grid_size)
#undef __KILN_INDICES
#undef __KILN_INDEX

constexpr int warpSize = 32;

namespace __kiln
{

constexpr unsigned all_lanes = 0xffffffff;

__KILN_DEVICE unsigned lane()
{
    return __kiln_unit_rank() % 32;
}

__KILN_DEVICE unsigned block_units()
{
    return __kiln_block_size(0) * __kiln_block_size(1) * __kiln_block_size(2);
}

__KILN_DEVICE unsigned long long volume_of(dim3 size)
{
    return (unsigned long long)size.x * size.y * size.z;
}

__KILN_DEVICE unsigned long long rank_of(dim3 place, dim3 size)
{
    return place.x + size.x * (place.y + (unsigned long long)size.y * place.z);
}

} // namespace __kiln

__device__ dim3 __clusterDim();
__device__ dim3 __clusterIdx();
__device__ dim3 __clusterGridDimInClusters();
__device__ dim3 __clusterRelativeBlockIdx();
__device__ unsigned __clusterRelativeBlockRank();
__device__ unsigned __clusterSizeInBlocks();
