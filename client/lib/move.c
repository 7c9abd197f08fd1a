#include "client/lib/move.h"

#include "client/lib/thread.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    /* One core cannot use all the bandwidth, and from this share on a thread repays its start. */
    MIN_SHARE_BYTES = 4 << 20,
    MAX_THREADS = 4,
    /* Threads claim pieces, so one that gets no core delays nobody. */
    PIECE_BYTES = 512 << 10,
    /* A larger cache is shared by so many cores that a copy cannot count on it. */
    MAX_CACHED_BYTES = 32 << 20,
};

struct move {
    uint8_t *to;
    const uint8_t *from;
    bool streaming;
};

struct share {
    kiln_piece_function *function;
    void *data;
    size_t bytes;
    atomic_size_t claimed;
};

/* A plain store first reads the line that it replaces, which takes a third of the bandwidth. */
static void stream_bytes(uint8_t *to, const uint8_t *from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    enum { LINE_BYTES = 64, PREFETCH_BYTES = 1024 };
    done = MIN(-(uintptr_t)to % LINE_BYTES, bytes);
    memcpy(to, from, done);
    for (; bytes - done >= LINE_BYTES; done += LINE_BYTES) {
        /* All loads come first: one that follows a store to a like address may have to wait. */
        const __m128i *line = (const __m128i *)(from + done);
        __m128i a = _mm_loadu_si128(line), b = _mm_loadu_si128(line + 1);
        __m128i c = _mm_loadu_si128(line + 2), d = _mm_loadu_si128(line + 3);
        __builtin_prefetch((const void *)((uintptr_t)line + PREFETCH_BYTES));
        _mm_stream_si128((__m128i *)(to + done), a);
        _mm_stream_si128((__m128i *)(to + done) + 1, b);
        _mm_stream_si128((__m128i *)(to + done) + 2, c);
        _mm_stream_si128((__m128i *)(to + done) + 3, d);
    }
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

static void *claim_pieces(void *data)
{
    struct share *share = data;
    for (size_t start; (start = atomic_fetch_add(&share->claimed, PIECE_BYTES)) < share->bytes;)
        share->function(share->data, start, MIN(share->bytes - start, PIECE_BYTES));
    return NULL;
}

void kiln_share_bytes(kiln_piece_function *function, void *data, size_t bytes,
                      const kiln_device *device)
{
    struct share share = { function, data, bytes };
    size_t wanted = MIN(MIN(bytes / MIN_SHARE_BYTES, MAX_THREADS), device->workers), count = 0;
    pthread_t helpers[MAX_THREADS];
    while (count + 1 < wanted &&
           !kiln_thread_start(&helpers[count], "kiln-copy", claim_pieces, &share))
        count++;
    claim_pieces(&share);
    while (count > 0)
        pthread_join(helpers[--count], NULL);
}

static void move_piece(void *data, size_t start, size_t bytes)
{
    const struct move *move = data;
    if (move->streaming)
        stream_bytes(move->to + start, move->from + start, bytes);
    else
        memcpy(move->to + start, move->from + start, bytes);
}

void kiln_move_bytes(void *to, const void *from, size_t bytes, const kiln_device *device)
{
    bool overlap =
        (uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes;
    if (bytes < 2 * MIN_SHARE_BYTES || overlap) {
        memmove(to, from, bytes);
        return;
    }
    struct move move = { to, from, bytes >= MIN(device->cache_bytes / 2, MAX_CACHED_BYTES) };
    kiln_share_bytes(move_piece, &move, bytes, device);
}
