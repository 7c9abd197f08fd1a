// Lays one RGBA picture over another.
__kernel void alpha_blend(__global const uchar4 *top, __global const uchar4 *bottom,
                          __global uchar4 *out, int pixels)
{
    int i = get_global_id(0);
    if (i < pixels) {
        uint4 a = convert_uint4(top[i]), b = convert_uint4(bottom[i]);
        out[i] = convert_uchar4_sat((a * a.w + b * (255 - a.w) + 127) / 255);
    }
}
