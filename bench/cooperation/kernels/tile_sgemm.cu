#include <kiln/tile.h>

/* c = a b for square matrices of any size. A block computes one tile of c. */
__global__ void tile_sgemm(const float *a, const float *b, float *c, int n)
{
    constexpr int side = 64;
    __shared__ kiln::tile<float, side, side> left, right, sum;
    int row = blockIdx.y * side, column = blockIdx.x * side;
    kiln::tile_fill(sum, 0);
    for (int k = 0; k < n; k += side) {
        kiln::tile_load(left, kiln::view(a, n, n), { row, k });
        kiln::tile_load(right, kiln::view(b, n, n), { k, column });
        kiln::tile_matmul(sum, left, right);
    }
    kiln::tile_store(kiln::view(c, n, n), sum, { row, column });
}
