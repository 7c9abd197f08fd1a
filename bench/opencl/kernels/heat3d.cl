// One step of diffusion in a box, in double precision. The faces keep their values.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void heat3d(__global const double *in, __global double *out, int side, int depth)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    int plane = side * side, i = z * plane + y * side + x;
    if (x == 0 || y == 0 || z == 0 || x == side - 1 || y == side - 1 || z == depth - 1)
        out[i] = in[i];
    else
        out[i] = 0.25 * in[i] + 0.125 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] +
                                         in[i - plane] + in[i + plane]);
}
