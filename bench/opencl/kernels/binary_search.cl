// For each key, the first place in a sorted array that is not below it.
__kernel void binary_search(__global const uint *sorted, __global const uint *keys,
                            __global uint *places, uint length)
{
    uint key = keys[get_global_id(0)], low = 0, high = length;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
