// A 7 by 7 convolution, from a tile with a halo in local memory. Outside the picture is zero.
#define TILE 16
#define RADIUS 3
#define SPAN (TILE + 2 * RADIUS)

__kernel void convolution(__global const float *in, __constant float *weights, __global float *out,
                          int width, int height)
{
    __local float tile[SPAN * SPAN];
    int lx = get_local_id(0), ly = get_local_id(1);
    for (int i = ly * TILE + lx; i < SPAN * SPAN; i += TILE * TILE) {
        int x = get_group_id(0) * TILE + i % SPAN - RADIUS;
        int y = get_group_id(1) * TILE + i / SPAN - RADIUS;
        tile[i] = x >= 0 && x < width && y >= 0 && y < height ? in[y * width + x] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0;
    for (int dy = 0; dy <= 2 * RADIUS; dy++)
        for (int dx = 0; dx <= 2 * RADIUS; dx++)
            sum += weights[dy * (2 * RADIUS + 1) + dx] * tile[(ly + dy) * SPAN + lx + dx];
    if (get_global_id(0) < width && get_global_id(1) < height)
        out[get_global_id(1) * width + get_global_id(0)] = sum;
}
