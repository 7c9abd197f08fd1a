// One 64-byte block of the ChaCha20 key stream for each work-item, counted by its id.
#define QUARTER(a, b, c, d)                                                                        \
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16u), x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12u),  \
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8u), x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7u)

__kernel void chacha20(__constant uint *state, __global uint *stream)
{
    uint block = get_global_id(0), start[16], x[16];
    for (int i = 0; i < 16; i++)
        x[i] = start[i] = i == 12 ? block : state[i];
    for (int round = 0; round < 10; round++) {
        QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13), QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
        QUARTER(0, 5, 10, 15), QUARTER(1, 6, 11, 12), QUARTER(2, 7, 8, 13), QUARTER(3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++)
        stream[block * 16 + i] = x[i] + start[i];
}
