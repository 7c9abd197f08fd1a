#define BUFFERS global int *out, global const int *in

// launch: 2 x 8
// says: unit (5, 0, 0) returns without reaching this barrier
kernel void return_before_a_barrier(BUFFERS)
{
    if (get_global_id(0) >= 13)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // divergence
    out[get_global_id(0)] = 1;
}

// launch: 1 x 4
kernel void trips_differ(BUFFERS)
{
    for (int i = 0; i <= get_local_id(0); i++)
        barrier(CLK_LOCAL_MEM_FENCE); // divergence
}

// launch: 1 x 4 fails
// says: on lines 25 and 27
kernel void two_barriers(BUFFERS)
{
    if (get_local_id(0) < 2)
        barrier(CLK_LOCAL_MEM_FENCE); // divergence
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

// launch: 3 x 4
kernel void whole_blocks_may_return(BUFFERS)
{
    if (get_group_id(0) == 1)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        return;
    out[get_global_id(0)] = 1;
}

// launch: 1 x 4
kernel void division_by_zero(BUFFERS)
{
    int t = get_local_id(0);
    out[t] = 12 / in[t]; // division-by-zero
    out[t] += 12u % (uint)in[3 - t]; // division-by-zero
    out[t] += ((int2)6 / (int2)(1, t)).x; // division-by-zero
    out[t] += t ? 12 / t : 0;
    out[t] += isinf(1.0f / t);
}
