/* y = A x. A block takes one row after another: its threads each sum a share of the row, and the
 * first adds up the shares.
 *
 *   kcc gemv.cu -o gemv && kctl check -- ./gemv
 */
#include "driver.cuh"

__global__ void gemv(const float *a, const float *x, float *y, int rows, int columns)
{
    __shared__ float shares[THREADS];
    for (int row = blockIdx.x; row < rows; row += gridDim.x) {
        float share = 0;
        for (int column = threadIdx.x; column < columns; column += THREADS)
            share += a[row * columns + column] * x[column];
        shares[threadIdx.x] = share;
        __syncthreads();

        if (threadIdx.x == 0) {
            float total = 0;
            for (int i = 0; i < THREADS; i++)
                total += shares[i];
            y[row] = total;
        }
        __syncthreads(); /* The next row's shares must wait until these have been added. */
    }
}

int main()
{
    return run_and_verify(gemv);
}
