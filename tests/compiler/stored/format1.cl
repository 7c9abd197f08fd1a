global int bias = 400;
global int *global bias_at = &bias;

kernel void mirror(global int *out)
{
    local int squares[4];
    int i = get_local_id(0);
    squares[i] = (int)pown((float)i, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = *bias_at + 100 * (3 - i) + squares[3 - i];
}
