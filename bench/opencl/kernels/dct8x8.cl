// The discrete cosine transform of each 8 by 8 block of a picture: the rows, then the columns.
__kernel void dct8x8(__global const float *in, __constant float *basis, __global float *out)
{
    __local float block[8][8], rows[8][8];
    int x = get_local_id(0), y = get_local_id(1);
    int at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    block[y][x] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += block[y][k] * basis[x * 8 + k];
    rows[y][x] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    sum = 0;
    for (int k = 0; k < 8; k++)
        sum += rows[k][x] * basis[y * 8 + k];
    out[at] = sum;
}
