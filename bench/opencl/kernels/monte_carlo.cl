// Counts random points that fall inside a quarter circle, with a 64-bit generator.
__kernel void monte_carlo(__global uint *hits, int samples)
{
    ulong state = get_global_id(0) * 0x9e3779b97f4a7c15ul + 1;
    uint inside = 0;
    for (int i = 0; i < samples; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        uint x = (uint)state >> 1, y = (uint)(state >> 33);
        if (mul_hi(x, x) + mul_hi(y, y) < 1u << 30)
            inside++;
    }
    hits[get_global_id(0)] = inside;
}
