/* Framing for every socket: a little-endian 32-bit length, then that many bytes of protobuf. */
#pragma once

#include "proto/failure.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KILN_FRAME_HEADER_BYTES = 4 };

/* A queue of bytes: frames to send, or bytes received. All zero is an empty queue. */
struct kiln_bytes {
    uint8_t *data;
    size_t start, end, capacity;
};

/* Room for `count` more bytes at `end`, which the caller then advances. NULL without memory. */
uint8_t *kiln_bytes_reserve(struct kiln_bytes *bytes, size_t count);
void kiln_bytes_done(struct kiln_bytes *bytes);

/* Appends one frame. Fails without memory, or if the message is over the frame limit. */
int kiln_frame_put(struct kiln_bytes *out, const ProtobufCMessage *message,
                   struct kiln_failure *failure);

/* Memory for one unpacked message at a time. Its fixed size is the budget that keeps a frame of
 * empty sub-messages from costing much more than its own length. All zero is a fresh arena. */
struct kiln_frame_arena {
    uint8_t *data;
    size_t used;
};

void kiln_frame_arena_done(struct kiln_frame_arena *arena);

/* Takes the first frame off `in`. `*ret` lives until the arena's next use, and is NULL while the
 * frame is incomplete. After a failure the byte stream is beyond repair. */
int kiln_frame_take(struct kiln_bytes *in, const ProtobufCMessageDescriptor *type,
                    struct kiln_frame_arena *arena, ProtobufCMessage **ret,
                    struct kiln_failure *failure);

/* A deep copy, for protobuf_c_message_free_unpacked(). NULL without memory, or if it is malformed.
 */
void *kiln_message_copy(const ProtobufCMessage *message);
