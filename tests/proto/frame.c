#include "proto/frame.h"

#include "proto/device_limits.h"

#include <criterion/criterion.h>
#include <glib.h>

static struct kiln_bytes bytes;
static struct kiln_frame_arena arena;
static struct kiln_failure failure;

TestSuite(frame, .timeout = 60);

static void receive(const void *data, size_t count)
{
    memcpy(kiln_bytes_reserve(&bytes, count), data, count);
    bytes.end += count;
}

static int put_data(struct kiln_bytes *out, uint64_t tag, size_t size)
{
    static uint8_t data[KILN_MAX_FRAME_BYTES];
    Kiln__Reply reply = KILN__REPLY__INIT;
    reply.tag = tag;
    reply.kind_case = KILN__REPLY__KIND_DATA;
    reply.data = (ProtobufCBinaryData){ size, data };
    return kiln_frame_put(out, &reply.base, &failure);
}

Test(frame, messages_survive_any_splitting)
{
    enum { MESSAGES = 500 };
    struct kiln_bytes sent = { 0 };
    for (uint64_t tag = 0; tag < MESSAGES; tag++)
        cr_assert_eq(put_data(&sent, tag, tag * 7), 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t taken = 0;
    while (sent.start < sent.end) {
        size_t count = 1 + g_rand_int(random) % (g_rand_boolean(random) ? 5 : 5000);
        count = MIN(count, sent.end - sent.start);
        receive(sent.data + sent.start, count);
        sent.start += count;
        ProtobufCMessage *message;
        while (!kiln_frame_take(&bytes, &kiln__reply__descriptor, &arena, &message, &failure) &&
               message) {
            const Kiln__Reply *reply = (const Kiln__Reply *)message;
            cr_assert(reply->tag == taken && reply->data.len == taken * 7);
            taken++;
        }
    }
    cr_assert_eq(taken, MESSAGES);
    kiln_bytes_done(&sent);
}

Test(frame, the_limit_holds_in_both_directions)
{
    ProtobufCMessage *message;
    cr_assert_eq(put_data(&bytes, 0, KILN_MAX_FRAME_BYTES - 3), KILN__CODE__LIMIT);
    cr_assert_eq(put_data(&bytes, 0, KILN_MAX_FRAME_BYTES - 4), 0);
    cr_assert(!kiln_frame_take(&bytes, &kiln__reply__descriptor, &arena, &message, &failure) &&
              message);
    receive("\1\0\4\0", 4);
    cr_assert_eq(kiln_frame_take(&bytes, &kiln__reply__descriptor, &arena, &message, &failure),
                 KILN__CODE__LIMIT);
}

Test(frame, a_frame_of_empty_parts_runs_out_of_budget)
{
    receive("\0\0\4\0", 4);
    for (size_t i = 0; i < KILN_MAX_FRAME_BYTES / 2; i++)
        receive("\x12\0", 2);
    ProtobufCMessage *message;
    cr_assert_eq(kiln_frame_take(&bytes, &kiln__outcome__descriptor, &arena, &message, &failure),
                 KILN__CODE__PROTOCOL);
}
