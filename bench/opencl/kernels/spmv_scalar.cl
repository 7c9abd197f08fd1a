// A sparse matrix in CSR form times a vector, one row for each work-item.
__kernel void spmv_scalar(__global const int *row_start, __global const int *column,
                          __global const float *value, __global const float *x, __global float *y,
                          int rows)
{
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = row_start[row]; i < row_start[row + 1]; i++)
        sum += value[i] * x[column[i]];
    y[row] = sum;
}
