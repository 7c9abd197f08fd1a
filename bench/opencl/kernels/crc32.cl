// The CRC-32 of one record for each work-item, with a table that the group builds.
__kernel void crc32(__global const uchar *records, __global uint *sums, int length)
{
    __local uint table[256];
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) {
        uint entry = i;
        for (int bit = 0; bit < 8; bit++)
            entry = entry & 1 ? 0xedb88320 ^ (entry >> 1) : entry >> 1;
        table[i] = entry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    __global const uchar *record = records + get_global_id(0) * length;
    uint crc = ~0u;
    for (int i = 0; i < length; i++)
        crc = table[(crc ^ record[i]) & 255] ^ (crc >> 8);
    sums[get_global_id(0)] = ~crc;
}
