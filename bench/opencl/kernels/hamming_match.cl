// For each 128-bit descriptor, the first of the candidates that differs in the fewest bits.
__kernel void hamming_match(__global const uint4 *queries, __global const uint4 *candidates,
                            __global int *best, int count)
{
    uint4 query = queries[get_global_id(0)];
    uint fewest = UINT_MAX;
    int winner = -1;
    for (int i = 0; i < count; i++) {
        uint4 bits = popcount(query ^ candidates[i]);
        uint distance = bits.x + bits.y + bits.z + bits.w;
        if (distance < fewest) {
            fewest = distance;
            winner = i;
        }
    }
    best[get_global_id(0)] = winner;
}
