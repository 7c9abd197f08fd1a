// launch: 128 of 64
// never: gather
// never: scatter
KERNEL(reversed_and_strided)
{
    out[200 - gid] = in[300 - gid] + 3 * in[2 * gid] + 5 * in[3 * gid + 1] + 7 * in[gid / 2 & 0xfff];
}

// The first lanes' index has wrapped, and must not be the base of the others'.
// launch: 64 of 64
// never: gather
KERNEL(unsigned_index_below_zero)
{
    local uint shared[64];
    shared[lid] = in[lid];
    SYNC;
    uint index = (uint)lid - (uint)n;
    if (lid >= n)
        out[index] = in[index] + shared[index];
}

// LLVM turns this index into shifts of a 64-bit counter.
// launch: 64 of 32
// never: gather
KERNEL(grid_stride_with_a_wide_step)
{
    for (int i = get_global_id(0); i < 199 * n; i += get_global_size(0))
        out[i] = in[i + 1] + ((global const uchar *)in)[i];
}

// launch: 64x4 of 16x4
// says: unless its addresses
KERNEL(clamped_neighbours)
{
    int y = get_global_id(1);
    global const uchar *bytes = (global const uchar *)in;
    out[y * 64 + min(gid + n, 63 + n) - n] =
        in[y * 64 + max(gid - 1, 0)] + bytes[y * 64 + clamp(gid + n, 0, 60)] + in[(gid + n) % 13];
}

// launch: 128 of 64
// says: unless its addresses
KERNEL(mirrored_border)
{
    out[gid] = in[abs(gid - n)];
}

// launch: 128 of 64
// never: gather
KERNEL(butterflies)
{
    local uint keys[64];
    keys[lid] = in[gid ^ n];
    for (int gap = 1; gap < 13 * n - 1; gap += 3) {
        SYNC;
        uint mine = keys[lid];
        SYNC;
        if (mine % 3 || gap % 2)
            keys[lid ^ gap] = mine * 3 + gap;
    }
    SYNC;
    out[gid] = keys[lid];
}

// launch: 100 of 50
// says: is a gather
// says: is a scatter
KERNEL(indirect)
{
    uint r = in[gid];
    if (r % 3)
        ((global ushort *)out)[gid * 7 % 100] =
            in[r % 999] + ((global const uchar *)in)[r >> 20] + ((global const ulong *)in)[r & 63] / 7;
}

// An idle lane's address is far outside the context's memory.
// launch: 61 of 61
KERNEL(idle_lanes_do_not_fault)
{
    long far = in[gid] % 4 ? 0 : 1L << 44;
    if (!far || n < 0)
        out[gid + far] = in[gid + far] + ((global const uchar *)in)[far + 2 * gid];
}

// launch: 96 of 32 at 3
// launch: 96 of 32 at 64
KERNEL(ids_with_an_offset)
{
    out[gid] = in[gid / 8] + (gid & 7) + (gid < 40);
}

// launch: 128 of 64
KERNEL(atomics_on_one_address)
{
    local uint slots[64 * 3], next;
    next = 0;
    SYNC;
    uint count = in[gid] % 4, first = count ? atomic_add(&next, count) : 0;
    for (uint i = 0; i < count; i++)
        slots[first + i] = in[gid];
    SYNC;
    for (uint i = lid; i < next; i += 64) {
        atomic_add(out, slots[i]);
        atomic_max(out + 1, slots[i]);
        atomic_xor(out + 2 + slots[i] % 4, slots[i]);
    }
}

// launch: 16x24x2 of 8x12x2
// never: gather
KERNEL(row_from_the_first_id)
{
    uint column = get_global_id(1), sum = get_local_id(2) + get_local_id(0);
    for (int k = 0; k < n; k++)
        sum += in[gid * n + k] * in[k * 5 * n + column];
    out[(get_global_id(2) * 16 + gid) * 5 * n + column] = sum;
}

// launch: 48x4 of 16x2
// never: is a gather
KERNEL(rows_run_on_through_blocks)
{
    out[get_global_id(1) * 10 * n + gid] = in[gid] + in[lid] * get_group_id(0);
}

// launch: 64 of 32
// launch: 50 of 32 at 3
// says: reads along rows
KERNEL(a_row_for_each_unit)
{
    unsigned sum = 0;
    for (int length = 1; length < 3 * n; length++)
        for (int j = 0; j < length; j++)
            sum = sum * 3 + in[gid * 3 * n + j] * in[j];
    out[gid] = sum;
}

// launch: 64 of 32
// launch: 50 of 32
// never: gather
KERNEL(neighbouring_pixels)
{
    global const uchar4 *pixels = (global const uchar4 *)in;
    uint4 sum = 0;
    for (int d = 0; d < 5; d++)
        sum += convert_uint4(pixels[gid + d]) * (d + 1);
    out[gid] = sum.x ^ sum.y << 8 ^ sum.z << 16 ^ sum.w << 20;
}

// launch: 64 of 32
// launch: 50 of 32
// says: reads along rows
KERNEL(rows_by_pointer_and_by_unsigned_index)
{
    GLOBAL const unsigned *at = in + in[gid] % 999;
    unsigned sum = 0, row = (unsigned)gid * n * 7;
    if (in[gid] & 3)
        for (unsigned j = 1; j < 7u * n; j++)
            sum = sum * 5 + *at++ + (in[row + j] ^ in[row + j + 1] << 1);
    out[gid] = sum + 1;
}

// launch: 64 of 32
// never: reads along rows
KERNEL(short_rows_that_were_not_to_be_unrolled)
{
    unsigned sum = 0;
    for (int row = 0; row < 2; row++) {
#pragma nounroll
        for (int j = 0; j < 2; j++)
            sum = sum * 3 + in[gid * 3 * n + row * n + j];
#pragma nounroll
        for (int j = 0; j < 8; j++)
            sum = sum * 3 + in[gid * 9 * n + row * n + j];
    }
    out[gid] = sum;
}

// launch: 64 of 32
// never: reads along rows
KERNEL(a_row_whose_short_index_wraps)
{
    unsigned sum = 0;
    unsigned char j = 250;
    for (int trip = 0; trip < 4 * n; trip++, j++)
        sum = sum * 3 + in[gid * 3 * n + j];
    out[gid] = sum;
}

// launch: 64 of 32
KERNEL(one_index_into_two_types)
{
    uint i = in[gid] % 999;
    global const uint *pair = (global const uint *)((global const uint2 *)in + i);
    out[gid] = in[i] + 3 * in[1] + pair[1];
}

// choices: separate-buffers,known-values,n=5
// launch: 256 of 64
// never: this store is a scatter
KERNEL(a_sum_in_memory_with_a_known_stride)
{
    for (int i = 0; i < n; i++)
        out[gid * (n - 4)] += in[gid + i * n];
}

// In the branch, LLVM makes the sum an `or`, which it then hoists to where the first lane runs too.
// choices: fewer-parts
// launch: 54 of 34
KERNEL(an_index_that_is_hoisted_from_a_branch_keeps_its_meaning)
{
    local uint shared[128];
    const int count = get_local_size(0);
    for (uint i = lid; i < 128; i += count)
        shared[i] = in[i];
    SYNC;
    uint sum = 1;
    for (uint i = lid; i < 69; i += count) {
        if ((gid & 3) != 0)
            goto skipped;
        volatile local uint *own = &shared[gid + 2];
        uint old;
        do
            old = *own;
        while (atomic_cmpxchg((local uint *)own, old, old ^ 1) != old);
        sum ^= 1;
    }
    sum += 33;
skipped:
    SYNC;
    for (uint i = lid; i < 128; i += count)
        sum = sum * 3 + shared[i];
    out[gid] = sum;
}

// Some lanes, all and none copy; and no copy may pass a store to its source.
// launch: 192 of 64
KERNEL(vectors_copied_under_a_mask)
{
    global const uint4 *from = (global const uint4 *)in;
    global uint4 *to = (global uint4 *)out;
    if (in[gid] % 3)
        to[gid] = from[in[gid + 1] % 999];
    if (gid / 32 % 3 == 0 || in[gid] % 64 == 0)
        to[200 + gid] = from[gid + n];
    if (in[gid] & 8)
        vstore8(vload8(gid * 3, in), 600 - gid, out);
    if (in[gid] & 16) {
        uint4 old = to[gid];
        out[4 * gid + in[gid] % 4] = 7;
        to[2000 + gid] = old;
        to[2200 + gid] = from[gid].wzyx;
    }
}
