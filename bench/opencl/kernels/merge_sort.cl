// Sorts each group's keys by merging runs: a key finds its rank in the other run by bisection.
__kernel void merge_sort(__global const uint *in, __global uint *out, __local uint *keys)
{
    int lid = get_local_id(0), size = get_local_size(0);
    keys[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int run = 1; run < size; run <<= 1) {
        uint key = keys[lid];
        int own = lid & ~(run - 1), other = own ^ run, low = 0, high = run;
        while (low < high) {
            int middle = (low + high) / 2;
            uint probe = keys[other + middle];
            if (probe < key || (probe == key && other < own))
                low = middle + 1;
            else
                high = middle;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        keys[min(own, other) + lid - own + low] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = keys[lid];
}
