// Looks keys up in a hash table with linear probing. Key 0 marks an empty slot.
uint mix_bits(uint key)
{
    key = (key ^ (key >> 16)) * 0x85ebca6b;
    key = (key ^ (key >> 13)) * 0xc2b2ae35;
    return key ^ (key >> 16);
}

__kernel void hash_probe(__global const uint2 *table, __global const uint *keys,
                         __global uint *values, uint mask, uint count)
{
    uint i = get_global_id(0);
    if (i >= count)
        return;
    uint key = keys[i];
    for (uint slot = mix_bits(key) & mask;; slot = (slot + 1) & mask) {
        uint2 entry = table[slot];
        if (entry.x == key || entry.x == 0) {
            values[i] = entry.y;
            return;
        }
    }
}
