// A Gaussian blur of RGBA pixels. A block loads its tile of the picture and a halo into shared
// memory, blurs the rows there, and then the columns. RADIUS, TILE_WIDTH and TILE_HEIGHT are given
// with -D.
#define HALO_WIDTH (TILE_WIDTH + 2 * RADIUS)
#define HALO_HEIGHT (TILE_HEIGHT + 2 * RADIUS)

// Colours are weighed by their opacity, or those of invisible pixels would bleed into the rest.
float4 premultiply(uchar4 pixel)
{
    float4 colour = convert_float4(pixel);
    return (float4)(colour.xyz * colour.w, colour.w);
}

uchar4 unpremultiply(float4 sum)
{
    float scale = sum.w > 0 ? 1 / sum.w : 0;
    return convert_uchar4_sat((float4)(sum.xyz * scale, sum.w) + 0.5f);
}

__kernel __attribute__((reqd_work_group_size(TILE_WIDTH, TILE_HEIGHT, 1)))
void blur(__global const uchar4 *in, __global uchar4 *out, __constant float *weights, int width,
          int height)
{
    __local float4 tile[HALO_HEIGHT][HALO_WIDTH];
    __local float4 rows[HALO_HEIGHT][TILE_WIDTH];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE_WIDTH, top = get_group_id(1) * TILE_HEIGHT;

    for (int row = y; row < HALO_HEIGHT; row += TILE_HEIGHT) {
        long start = (long)clamp(top + row - RADIUS, 0, height - 1) * width;
        for (int column = x; column < HALO_WIDTH; column += TILE_WIDTH)
            tile[row][column] = premultiply(in[start + clamp(left + column - RADIUS, 0, width - 1)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int row = y; row < HALO_HEIGHT; row += TILE_HEIGHT) {
        float4 sum = 0;
        for (int tap = 0; tap <= 2 * RADIUS; tap++)
            sum += weights[tap] * tile[row][x + tap];
        rows[row][x] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float4 sum = 0;
    for (int tap = 0; tap <= 2 * RADIUS; tap++)
        sum += weights[tap] * rows[y + tap][x];
    if (left + x < width && top + y < height)
        out[(long)(top + y) * width + left + x] = unpremultiply(sum);
}
