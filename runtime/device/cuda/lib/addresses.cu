/* Conversions between pointers and the addresses that inline PTX takes, and their spaces. */
#include "../../abi.h"

__device__ size_t __cvta_generic_to_global(const void *pointer)
{
    return (size_t)pointer;
}

__device__ void *__cvta_global_to_generic(size_t address)
{
    return (void *)address;
}

/* The upper half is that of the nearest such address to a place in the block's shared memory. */
__device__ void *__cvta_shared_to_generic(size_t address)
{
    size_t anchor = (size_t)__kiln_collective_memory();
    return (void *)(anchor + (int)(address - anchor));
}

__device__ void *__nv_associate_access_property(const void *pointer, unsigned long long)
{
    return (void *)pointer;
}

enum { global_space = 1, shared_space = 3 };

static __device__ bool is_global_or_constant(const void *pointer)
{
    unsigned space = __kiln_space_of(pointer);
    return space ? space == global_space : __kiln_is_in_code(pointer);
}

__device__ unsigned __isGlobal(const void *pointer)
{
    return is_global_or_constant(pointer) && !__isConstant(pointer);
}

__device__ unsigned __isConstant(const void *pointer)
{
    return __kiln_is_constant(pointer);
}

__device__ unsigned __isShared(const void *pointer)
{
    return __kiln_space_of(pointer) == shared_space;
}

static __device__ size_t shared_stride()
{
    return (__kiln_shared_bytes() + KILN_ABI_ALIGNMENT - 1) & -(size_t)KILN_ABI_ALIGNMENT;
}

static __device__ size_t offset_in_cluster(const void *pointer)
{
    return (size_t)pointer - __kiln_shared_start() + __clusterRelativeBlockRank() * shared_stride();
}

__device__ unsigned __isClusterShared(const void *pointer)
{
    return offset_in_cluster(pointer) < __clusterSizeInBlocks() * shared_stride();
}

__device__ unsigned __cluster_query_shared_rank(const void *pointer)
{
    return offset_in_cluster(pointer) / shared_stride();
}

__device__ unsigned __isLocal(const void *pointer)
{
    return pointer && !is_global_or_constant(pointer) && !__isClusterShared(pointer);
}

/* Such a parameter is like any other here. */
__device__ unsigned __isGridConstant(const void *)
{
    return false;
}
