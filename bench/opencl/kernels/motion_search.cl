// The sum of absolute differences between each 16 by 16 block of a frame and the 8 by 8 nearest
// places in the frame before. A group takes a block, and a work-item one displacement.
__kernel void motion_search(__global const uchar *frame, __global const uchar *before,
                            __global uint *sums, int pitch)
{
    int origin = get_group_id(1) * 16 * pitch + get_group_id(0) * 16;
    int moved = origin + get_local_id(1) * pitch + get_local_id(0);
    ushort16 total = 0;
    for (int row = 0; row < 16; row++)
        total += convert_ushort16(abs_diff(vload16(0, frame + origin + row * pitch),
                                           vload16(0, before + moved + row * pitch)));
    ushort8 eight = total.lo + total.hi;
    ushort4 four = eight.lo + eight.hi;
    sums[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        four.x + four.y + four.z + four.w;
}
