// The median of each pixel's 3 by 3 surroundings, with the picture's edge repeated.
__kernel void median(__global const uchar *in, __global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    uchar window[9];
    for (int dy = -1, n = 0; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[n++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            uchar low = min(window[i], window[j]);
            window[j] = max(window[i], window[j]);
            window[i] = low;
        }
    }
    out[y * width + x] = window[4];
}
