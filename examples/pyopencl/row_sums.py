#!/usr/bin/python3
"""Sums the rows of a NumPy matrix on Kiln, through pyopencl.

Only the choice of the platform is particular to Kiln. If Kiln is not installed in /usr, set
OCL_ICD_VENDORS to PREFIX/etc/OpenCL/vendors.
"""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

BLOCK = 64
SOURCE = """
__kernel void row_sums(__global const float *matrix, __global float *sums, int columns,
                       __local float *partial)
{
    int row = get_group_id(0), unit = get_local_id(0), units = get_local_size(0);
    float sum = 0;
    for (int column = unit; column < columns; column += units)
        sum += matrix[row * columns + column];
    partial[unit] = sum;
    for (int stride = units / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (unit < stride)
            partial[unit] += partial[unit + stride];
    }
    if (unit == 0)
        sums[row] = partial[0];
}
"""


def main() -> None:
    platforms = [platform for platform in cl.get_platforms() if "Kiln" in platform.name]
    if not platforms:
        sys.exit("OpenCL does not list Kiln: set OCL_ICD_VENDORS to PREFIX/etc/OpenCL/vendors")
    context = cl.Context(platforms[0].get_devices())
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().row_sums

    rows, columns = 500, 1000
    matrix = np.random.default_rng(0).random((rows, columns), dtype=np.float32)
    on_device = cl_array.to_device(queue, matrix)
    sums = cl_array.empty(queue, rows, np.float32)
    partial = cl.LocalMemory(BLOCK * matrix.itemsize)
    kernel(queue, (rows * BLOCK,), (BLOCK,), on_device.data, sums.data, np.int32(columns), partial)

    np.testing.assert_allclose(sums.get(), matrix.sum(axis=1), rtol=1e-5)
    print(f"{rows} row sums from {platforms[0].name} agree with NumPy.")


if __name__ == "__main__":
    main()
