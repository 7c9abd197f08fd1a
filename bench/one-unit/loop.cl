// Valid as OpenCL C and, with a few macros, as C. Each unit runs a loop that no compiler widens.
__kernel void loop(__global const uint *in, __global uint *out, int trips)
{
    size_t i = get_global_id(0);
    uint state = in[i];
    for (int trip = 0; trip < trips; trip++)
        state = (state ^ state >> 15) * 0x2c1b3c6du + trip;
    out[i] = state;
}
