// The SHA-1 digest of one 32-byte message for each work-item.
uint big_endian(uint word)
{
    return as_uint(as_uchar4(word).wzyx);
}

__kernel void sha1(__global const uint *messages, __global uint *digests)
{
    size_t id = get_global_id(0);
    const uint initial[5] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0 };
    uint w[16] = { [8] = 0x80000000, [15] = 256 };
    for (int i = 0; i < 8; i++)
        w[i] = big_endian(messages[id * 8 + i]);

    uint a = initial[0], b = initial[1], c = initial[2], d = initial[3], e = initial[4];
    for (int t = 0; t < 80; t++) {
        if (t >= 16)
            w[t & 15] = rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 1u);
        uint f;
        if (t < 20)
            f = bitselect(d, c, b) + 0x5a827999;
        else if (t < 40)
            f = (b ^ c ^ d) + 0x6ed9eba1;
        else if (t < 60)
            f = bitselect(b, c, b ^ d) + 0x8f1bbcdc;
        else
            f = (b ^ c ^ d) + 0xca62c1d6;
        uint next = rotate(a, 5u) + f + e + w[t & 15];
        e = d, d = c, c = rotate(b, 30u), b = a, a = next;
    }
    uint digest[5] = { a, b, c, d, e };
    for (int i = 0; i < 5; i++)
        digests[id * 5 + i] = big_endian(digest[i] + initial[i]);
}
