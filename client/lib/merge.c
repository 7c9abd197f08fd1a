#include "client/lib/merge.h"

#include "client/lib/move.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Unchanged stretches of this length are passed over at the speed of memcmp(). */
enum { STRETCH_BYTES = 256 };
enum { PAGE_BYTES = 4096 };

struct merge {
    uint8_t *to, *twin;
    const uint8_t *from;
    atomic_size_t changed_bytes;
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
/* Returns whether any has changed. */
__attribute__((target("avx512bw"))) static bool merge_with_masks(uint8_t *to, uint8_t *twin,
                                                                 const uint8_t *from, size_t bytes)
{
    bool any = false;
    for (size_t done = 0; done < bytes; done += sizeof(__m512i)) {
        __m512i values = _mm512_loadu_si512(from + done);
        __mmask64 changed = _mm512_cmpneq_epi8_mask(values, _mm512_loadu_si512(twin + done));
        if (!changed)
            continue;
        _mm512_mask_storeu_epi8(to + done, changed, values);
        _mm512_storeu_si512(twin + done, values);
        any = true;
    }
    return any;
}
#endif

static bool merge_page(uint8_t *to, uint8_t *twin, const uint8_t *from, size_t bytes)
{
    size_t done = 0;
    bool any = false;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw"))
        any = merge_with_masks(to, twin, from, done = bytes - bytes % sizeof(__m512i));
#endif
    for (size_t step; done < bytes; done += step) {
        step = MIN(bytes - done, STRETCH_BYTES);
        if (memcmp(twin + done, from + done, step) == 0)
            continue;
        merge_stretch(to + done, twin + done, from + done, step);
        any = true;
    }
    return any;
}

static void merge_piece(void *data, size_t start, size_t bytes)
{
    struct merge *merge = data;
    size_t changed_bytes = 0;
    for (size_t end = start + bytes; start < end; start += bytes) {
        bytes = MIN(end - start, PAGE_BYTES);
        if (merge_page(merge->to + start, merge->twin + start, merge->from + start, bytes))
            changed_bytes += bytes;
    }
    merge->changed_bytes += changed_bytes;
}

size_t kiln_merge_changes(uint8_t *to, uint8_t *twin, const uint8_t *from, size_t bytes,
                          const kiln_device *device)
{
    struct merge merge = { to, twin, from };
    kiln_share_bytes(merge_piece, &merge, bytes, device);
    return merge.changed_bytes;
}
