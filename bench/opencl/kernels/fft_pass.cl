// One radix-2 pass of a Stockham FFT in global memory, with a table of twiddle factors.
__kernel void fft_pass(__global const float2 *in, __global const float2 *twiddle,
                       __global float2 *out, int span)
{
    int i = get_global_id(0), k = i & (span - 1);
    float2 a = in[i], b = in[i + get_global_size(0)], w = twiddle[k];
    float2 turned = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    int j = ((i - k) << 1) + k;
    out[j] = a + turned;
    out[j + span] = a - turned;
}
