/* Conversions between pointers and the addresses that inline PTX takes. */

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
