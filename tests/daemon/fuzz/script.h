/* What the fuzzers play to the daemon: a list of moves, each a kind, a length and that many bytes.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

enum move_kind {
    MOVE_REQUEST,       /* A frame from the client. */
    MOVE_REQUEST_BYTES, /* With no framing. */
    MOVE_POST,          /* A launch in the direct ring: its number, then its payload. */
    MOVE_COMPLETE,      /* The executor ends so many entries, as an honest one would. */
    MOVE_EXIT,          /* It exits with this status. */
    MOVE_SCRIBBLE,      /* A byte that picks a part of the ring, then what to write there. */
    CLIENT_MOVES,
    MOVE_REPORT = CLIENT_MOVES,
    MOVE_REPORT_BYTES,
    ALL_MOVES,
};

enum { MOVE_HEADER_BYTES = 2 };

/* Opens a context with two streams, a buffer and a variant, and queues some work. */
const GByteArray *script_opening(void);

/* Changes `size` bytes in place, and returns their new number, at most `capacity`. */
typedef size_t byte_mutator(uint8_t *bytes, size_t size, size_t capacity);

/* Changes a script likewise: adds a valid move of the first `kinds`, drops one or mutates one. */
size_t script_mutate(uint8_t *script, size_t size, size_t capacity, unsigned kinds, GRand *random,
                     byte_mutator *mutate);
