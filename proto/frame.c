#include "proto/frame.h"

#include "proto/cleanup.h"
#include "proto/device_limits.h"

#include <endian.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#define ARENA_BYTES (32 * KILN_MAX_FRAME_BYTES)

uint8_t *kiln_bytes_reserve(struct kiln_bytes *bytes, size_t count)
{
    size_t held = bytes->end - bytes->start;
    /* Moving no more than was consumed keeps a long queue linear. */
    if (bytes->start > 0 && bytes->start >= held) {
        memmove(bytes->data, bytes->data + bytes->start, held);
        bytes->start = 0;
        bytes->end = held;
    }
    if (bytes->capacity - bytes->end < count) {
        size_t capacity = 2 * bytes->end + count;
        uint8_t *data = realloc(bytes->data, capacity);
        if (!data)
            return NULL;
        bytes->data = data;
        bytes->capacity = capacity;
    }
    return bytes->data + bytes->end;
}

void kiln_bytes_done(struct kiln_bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct kiln_bytes){ 0 };
}

static int check_length(size_t length, struct kiln_failure *failure)
{
    if (length > KILN_MAX_FRAME_BYTES)
        return KILN_FAIL(failure, LIMIT, "a frame of %zu bytes is over the limit of %" PRIu64,
                         length, KILN_MAX_FRAME_BYTES);
    return 0;
}

int kiln_frame_put(struct kiln_bytes *out, const ProtobufCMessage *message,
                   struct kiln_failure *failure)
{
    size_t length = protobuf_c_message_get_packed_size(message);
    if (check_length(length, failure))
        return failure->code;
    uint8_t *frame = kiln_bytes_reserve(out, KILN_FRAME_HEADER_BYTES + length);
    if (!frame)
        return KILN_FAIL(failure, NO_MEMORY, "no memory for a frame of %zu bytes", length);

    uint32_t header = htole32(length);
    memcpy(frame, &header, sizeof header);
    out->end += sizeof header + protobuf_c_message_pack(message, frame + sizeof header);
    return 0;
}

static void *arena_allocate(void *state, size_t size)
{
    struct kiln_frame_arena *arena = state;
    if (size > ARENA_BYTES - arena->used)
        return NULL;
    void *memory = arena->data + arena->used;
    arena->used += (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    return memory;
}

static void arena_keep(void *state, void *memory)
{
    (void)state;
    (void)memory;
}

void kiln_frame_arena_done(struct kiln_frame_arena *arena)
{
    free(arena->data);
    *arena = (struct kiln_frame_arena){ 0 };
}

int kiln_frame_take(struct kiln_bytes *in, const ProtobufCMessageDescriptor *type,
                    struct kiln_frame_arena *arena, ProtobufCMessage **ret,
                    struct kiln_failure *failure)
{
    *ret = NULL;
    uint32_t length;
    size_t held = in->end - in->start;
    if (held < sizeof length)
        return 0;
    memcpy(&length, in->data + in->start, sizeof length);
    length = le32toh(length);
    if (check_length(length, failure))
        return failure->code;
    if (held - sizeof length < length)
        return 0;

    if (!arena->data && !(arena->data = malloc(ARENA_BYTES)))
        return KILN_FAIL(failure, NO_MEMORY, "no memory to unpack a frame");
    arena->used = 0;
    ProtobufCAllocator allocator = { arena_allocate, arena_keep, arena };
    *ret =
        protobuf_c_message_unpack(type, &allocator, length, in->data + in->start + sizeof length);
    if (!*ret)
        return KILN_FAIL(failure, PROTOCOL,
                         "a frame of %" PRIu32 " bytes is no valid %s, or holds too many parts",
                         length, type->short_name);
    in->start += sizeof length + length;
    return 0;
}

void *kiln_message_copy(const ProtobufCMessage *message)
{
    KILN_AUTO_FREE uint8_t *packed = malloc(protobuf_c_message_get_packed_size(message) + 1);
    if (!packed)
        return NULL;
    size_t length = protobuf_c_message_pack(message, packed);
    return protobuf_c_message_unpack(message->descriptor, NULL, length, packed);
}
