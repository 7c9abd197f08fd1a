/* Kernels that are compiled as both languages. twins.cu and twins.cl say how each spells the
 * capitalised words. */

KERNEL void saxpy(GLOBAL const float *x, GLOBAL const float *scale, GLOBAL float *y, int n)
{
    int i = GLOBAL_X;
    float a = scale[0];
    if (i < n)
        y[i] += a * x[i];
}

KERNEL void reduce(GLOBAL const float *in, GLOBAL const float *unused, GLOBAL float *sums, int n)
{
    SHARED float partial[256];
    int own = UNIT_X, i = GLOBAL_X;
    partial[own] = i < n ? in[i] : 0.0f;
    SYNC();
    for (int half_width = UNITS_X / 2; half_width > 0; half_width >>= 1) {
        if (own < half_width)
            partial[own] += partial[own + half_width];
        SYNC();
    }
    if (own == 0)
        sums[BLOCK_X] = partial[0];
}

KERNEL void sgemm_tiled(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, int n)
{
    SHARED float left[16][16], right[16][16];
    int x = UNIT_X, y = UNIT_Y, column = GLOBAL_X, row = GLOBAL_Y;
    float sum = 0.0f;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        SYNC();
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        SYNC();
    }
    c[row * n + column] = sum;
}

KERNEL void stencil(GLOBAL const float *in, GLOBAL const float *unused, GLOBAL float *out, int n)
{
    SHARED float patch[18][18];
    int x = UNIT_X + 1, y = UNIT_Y + 1, column = GLOBAL_X, row = GLOBAL_Y;
    patch[y][x] = in[row * n + column];
    if (x == 1)
        patch[y][0] = in[row * n + max(column - 1, 0)];
    if (x == 16)
        patch[y][17] = in[row * n + min(column + 1, n - 1)];
    if (y == 1)
        patch[0][x] = in[max(row - 1, 0) * n + column];
    if (y == 16)
        patch[17][x] = in[min(row + 1, n - 1) * n + column];
    SYNC();
    float around = patch[y][x - 1] + patch[y][x + 1] + patch[y - 1][x] + patch[y + 1][x];
    out[row * n + column] = 0.6f * patch[y][x] + 0.1f * around;
}

KERNEL void nbody(GLOBAL const float4 *bodies, GLOBAL const float *unused, GLOBAL float4 *pulls,
                  int n)
{
    SHARED float4 batch[128];
    float4 own = bodies[GLOBAL_X], pull = { 0, 0, 0, 0 };
    for (int start = 0; start < n; start += 128) {
        batch[UNIT_X] = bodies[start + UNIT_X];
        SYNC();
        for (int j = 0; j < 128; j++) {
            float4 other = batch[j];
            float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
            float nearness = rsqrt(x * x + y * y + z * z + 0.5f);
            float strength = other.w * nearness * nearness * nearness / 1024;
            pull.x += x * strength;
            pull.y += y * strength;
            pull.z += z * strength;
        }
        SYNC();
    }
    pulls[GLOBAL_X] = pull;
}

/* Abramowitz and Stegun, 26.2.17. */
FUNCTION float normal_distribution(float x)
{
    float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
    float series =
        t * (0.31938153f +
             t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

KERNEL void black_scholes(GLOBAL const float *prices, GLOBAL const float *years,
                          GLOBAL float *values, int n)
{
    int i = GLOBAL_X;
    if (i >= n)
        return;
    float spot = prices[i], strike = prices[n + i], growth = 0.02f * years[i];
    float spread = 0.3f * sqrt(years[i]), discounted = strike * exp(-growth);
    float d = (log(spot / strike) + growth) / spread + 0.5f * spread;
    float call = spot * normal_distribution(d) - discounted * normal_distribution(d - spread);
    values[i] = call;
    values[n + i] = call - spot + discounted;
}
