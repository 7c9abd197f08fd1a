// A 512-point radix-2 FFT for each group of 256, in local memory.
#define BITS 9
#define POINTS (1 << BITS)

__kernel void fft_local(__global const float2 *in, __global float2 *out)
{
    __local float2 data[POINTS];
    uint lid = get_local_id(0), first = get_group_id(0) * POINTS;
    for (uint i = lid; i < POINTS; i += POINTS / 2) {
        uint reversed = 0;
        for (int bit = 0; bit < BITS; bit++)
            reversed |= ((i >> bit) & 1) << (BITS - 1 - bit);
        data[reversed] = in[first + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint span = 1; span < POINTS; span <<= 1) {
        uint k = lid & (span - 1), i = 2 * (lid - k) + k;
        float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
        float2 a = data[i], b = data[i + span];
        float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        data[i] = a + turned;
        data[i + span] = a - turned;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[first + lid] = data[lid];
    out[first + lid + POINTS / 2] = data[lid + POINTS / 2];
}
