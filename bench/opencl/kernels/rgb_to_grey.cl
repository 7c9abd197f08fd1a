// The brightness of packed RGB pixels.
__kernel void rgb_to_grey(__global const uchar *rgb, __global uchar *grey, int pixels)
{
    int i = get_global_id(0);
    if (i < pixels) {
        uchar3 pixel = vload3(i, rgb);
        grey[i] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z + 128) >> 8;
    }
}
