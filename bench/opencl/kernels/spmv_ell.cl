// A sparse matrix in ELLPACK form, stored by column and padded with -1, times a vector.
__kernel void spmv_ell(__global const int *column, __global const float *value,
                       __global const float *x, __global float *y, uint rows, uint width)
{
    uint row = get_global_id(0);
    if (row < rows) {
        float sum = 0;
        for (uint k = 0; k < width; k++) {
            int c = column[k * rows + row];
            if (c >= 0)
                sum += value[k * rows + row] * x[c];
        }
        y[row] = sum;
    }
}
