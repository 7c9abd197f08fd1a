#include "client/lib/merge.h"

#include "client/lib/move.h"

#include <string.h>
#include <sys/param.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Unchanged stretches of this length are passed over at the speed of memcmp(). */
enum { STRETCH_BYTES = 256 };

struct merge {
    uint8_t *to, *twin;
    const uint8_t *from;
};

/* Which bytes have changed cannot be predicted, so an unchanged one is stored too: in the twin. */
static void merge_stretch(uint8_t *to, uint8_t *twin, const uint8_t *from, size_t bytes)
{
    /* A kernel may still be writing, so each byte is read once. */
    uint8_t values[STRETCH_BYTES];
    memcpy(values, from, bytes);
    uint8_t *const targets[] = { twin, to };
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes; i++)
        targets[values[i] != twin[i]][i] = values[i];
    memcpy(twin, values, bytes);
}

#ifdef __x86_64__
/* Returns how many bytes it has done. */
__attribute__((target("avx512bw"))) static size_t
merge_with_masks(uint8_t *to, uint8_t *twin, const uint8_t *from, size_t bytes)
{
    size_t done = 0;
    for (; bytes - done >= sizeof(__m512i); done += sizeof(__m512i)) {
        __m512i values = _mm512_loadu_si512(from + done);
        __mmask64 changed = _mm512_cmpneq_epi8_mask(values, _mm512_loadu_si512(twin + done));
        if (!changed)
            continue;
        _mm512_mask_storeu_epi8(to + done, changed, values);
        _mm512_storeu_si512(twin + done, values);
    }
    return done;
}
#endif

static void merge_piece(void *data, size_t start, size_t bytes)
{
    const struct merge *merge = data;
    size_t end = start + bytes;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw"))
        start +=
            merge_with_masks(merge->to + start, merge->twin + start, merge->from + start, bytes);
#endif
    for (; start < end; start += bytes) {
        bytes = MIN(end - start, STRETCH_BYTES);
        if (memcmp(merge->twin + start, merge->from + start, bytes) != 0)
            merge_stretch(merge->to + start, merge->twin + start, merge->from + start, bytes);
    }
}

void kiln_merge_changes(uint8_t *to, uint8_t *twin, const uint8_t *from, size_t bytes,
                        const kiln_device *device)
{
    kiln_share_bytes(merge_piece, &(struct merge){ to, twin, from }, bytes, device);
}
