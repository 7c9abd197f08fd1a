// Sorts each group's 256 keys by their low byte: a stable split, by a scan, on each bit.
#define KEYS 256

__kernel void radix_sort(__global const uint *in, __global uint *out)
{
    __local uint keys[KEYS], zeros[KEYS];
    uint lid = get_local_id(0), key = in[get_global_id(0)];
    for (uint bit = 0; bit < 8; bit++) {
        uint is_one = (key >> bit) & 1;
        zeros[lid] = !is_one;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = 1; step < KEYS; step *= 2) {
            uint before = lid >= step ? zeros[lid - step] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            zeros[lid] += before;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        keys[is_one ? zeros[KEYS - 1] + lid - zeros[lid] : zeros[lid] - 1] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[lid];
    }
    out[get_global_id(0)] = key;
}
