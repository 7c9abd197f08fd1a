// A sparse matrix in CSR form times a vector, 32 work-items for each row.
#define TEAM 32

__kernel void spmv_vector(__global const int *row_start, __global const int *column,
                          __global const float *value, __global const float *x, __global float *y,
                          int rows)
{
    __local float partial[128];
    int lid = get_local_id(0), lane = lid & (TEAM - 1);
    int row = get_global_id(0) / TEAM;

    float sum = 0;
    if (row < rows)
        for (int i = row_start[row] + lane; i < row_start[row + 1]; i += TEAM)
            sum += value[i] * x[column[i]];
    partial[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int step = TEAM / 2; step > 0; step >>= 1) {
        if (lane < step)
            partial[lid] += partial[lid + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0 && row < rows)
        y[row] = partial[lid];
}
