/* Ciphers, hashes and other work on bits. */
#include "bench/opencl/workload.h"

static void chacha_quarter(uint32_t *x, const int at[4])
{
    static const int rotations[] = { 16, 12, 8, 7 };
    for (int step = 0; step < 4; step++) {
        uint32_t *sum = &x[at[step % 2 * 2]], *turned = &x[at[step % 2 ? 1 : 3]];
        *sum += x[at[step % 2 * 2 + 1]];
        *turned ^= *sum;
        *turned = *turned << rotations[step] | *turned >> (32 - rotations[step]);
    }
}

static void chacha20(struct workload *work)
{
    int blocks = scale_count(work, 1 << 17, 64);
    const uint32_t *state = add_random_bytes(work, 64);
    uint32_t(*stream)[16] = add_output(work, blocks * sizeof *stream, SAME_BYTES);
    add_dimension(work, blocks, 64);
    for (int block = 0; block < blocks; block++) {
        uint32_t *x = memcpy(stream[block], state, sizeof *stream);
        x[12] = block;
        for (int round = 0; round < 20; round++)
            for (int c = 0, slant = round % 2; c < 4; c++)
                chacha_quarter(x, (int[]){ c, 4 + (c + slant) % 4, 8 + (c + 2 * slant) % 4,
                                           12 + (c + 3 * slant) % 4 });
        for (int i = 0; i < 16; i++)
            x[i] += i == 12 ? (uint32_t)block : state[i];
    }
}

static void sha1(struct workload *work)
{
    int count = scale_count(work, 1 << 17, 64);
    uint8_t(*messages)[32] = add_random_bytes(work, count * sizeof *messages);
    uint8_t(*digests)[20] = add_output(work, count * sizeof *digests, SAME_BYTES);
    add_dimension(work, count, 64);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    for (int i = 0; i < count; i++) {
        g_checksum_reset(checksum);
        g_checksum_update(checksum, messages[i], sizeof *messages);
        g_checksum_get_digest(checksum, digests[i], &(gsize){ sizeof *digests });
    }
}

static void crc32(struct workload *work)
{
    int count = scale_count(work, 1 << 15, 128), length = 200;
    const uint8_t *byte = add_random_bytes(work, (size_t)count * length);
    uint32_t *sums = add_output(work, count * sizeof *sums, SAME_BYTES);
    add_int(work, length);
    add_dimension(work, count, 128);
    for (int record = 0; record < count; record++) {
        uint32_t crc = UINT32_MAX;
        for (int i = 0; i < length; i++) {
            crc ^= *byte++;
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
        }
        sums[record] = ~crc;
    }
}

static void monte_carlo(struct workload *work)
{
    int count = scale_count(work, 1 << 15, 256), samples = 256;
    uint32_t *hits = add_output(work, count * sizeof *hits, SAME_BYTES);
    add_int(work, samples);
    add_dimension(work, count, 256);
    for (int id = 0; id < count; id++) {
        uint64_t state = id * UINT64_C(0x9e3779b97f4a7c15) + 1;
        for (int i = 0; i < samples; i++) {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
            uint64_t x = (uint32_t)state >> 1, y = state >> 33;
            hits[id] += (x * x >> 32) + (y * y >> 32) < 1u << 30;
        }
    }
}

static void hamming_match(struct workload *work)
{
    int count = scale_count(work, 1 << 13, 128), candidate_count = 700;
    uint64_t(*queries)[2] = add_random_bytes(work, count * sizeof *queries);
    uint64_t(*candidates)[2] = add_random_bytes(work, candidate_count * sizeof *candidates);
    int *best = add_output(work, count * sizeof *best, SAME_BYTES);
    add_int(work, candidate_count);
    add_dimension(work, count, 128);
    for (int q = 0; q < count; q++) {
        for (int c = 0, fewest = INT_MAX; c < candidate_count; c++) {
            int distance = __builtin_popcountll(queries[q][0] ^ candidates[c][0]) +
                           __builtin_popcountll(queries[q][1] ^ candidates[c][1]);
            best[q] = distance < fewest ? c : best[q];
            fewest = MIN(fewest, distance);
        }
    }
}

static void collatz(struct workload *work)
{
    int count = scale_count(work, 100000, 1);
    uint16_t *steps = add_output(work, count * sizeof *steps, SAME_BYTES);
    add_int(work, count);
    add_dimension(work, count, 256);
    for (int i = 0; i < count; i++)
        for (uint64_t n = i + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
            steps[i]++;
}

const struct benchmark integer_benchmarks[] = {
    { "chacha20", chacha20 },
    { "sha1", sha1 },
    { "crc32", crc32 },
    { "monte_carlo", monte_carlo },
    { "hamming_match", hamming_match },
    { "collatz", collatz },
    { NULL },
};
