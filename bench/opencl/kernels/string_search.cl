// Counts the places where a pattern starts, with a counter for each group.
__kernel void string_search(__global const char *text, __constant char *pattern,
                            __global uint *counts, int text_length, int pattern_length)
{
    __local uint found;
    if (get_local_id(0) == 0)
        found = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int start = get_global_id(0);
    if (start + pattern_length <= text_length) {
        int i = 0;
        while (i < pattern_length && text[start + i] == pattern[i])
            i++;
        if (i == pattern_length)
            atomic_inc(&found);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        counts[get_group_id(0)] = found;
}
