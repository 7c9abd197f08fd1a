/* What a client says of its spare buffers gains it no memory. */
#include "tests/daemon/peer.h"

#define RESIZE(id, bytes)                                                                          \
    REQUEST(RESIZE_BUFFER, .resize_buffer = MESSAGE(ResizeBuffer, resize_buffer, .buffer = (id),   \
                                                    .size = (bytes)))
#define DROP(id)                                                                                   \
    REQUEST(DROP_SPARE,                                                                            \
            .drop_spare = MESSAGE(DropSpare, drop_spare, .buffer = (id), .unreachable = true))

static void start_small(void)
{
    START_DAEMON("--memory", "64M");
}

TestSuite(spares, .init = start_small, .fini = stop_daemon, .timeout = 60);

Test(spares, a_resize_keeps_near_the_first_size_and_within_the_quota)
{
    struct peer *peer = peer_open();
    uint64_t id = peer_buffer(peer, 32 * KILN_MIB);
    assert_refused(peer_ask(peer, RESIZE(id, 32 * KILN_MIB + 1)), KILN__CODE__INVALID, "cannot");
    assert_refused(peer_ask(peer, RESIZE(id, 28 * KILN_MIB - 1)), KILN__CODE__INVALID, "cannot");
    assert_refused(peer_ask(peer, RESIZE(id + 1, 1)), KILN__CODE__INVALID, "does not exist");
    peer_do(peer, RESIZE(id, 28 * KILN_MIB));
    uint64_t other = peer_buffer(peer, 34 * KILN_MIB);
    assert_refused(peer_ask(peer, RESIZE(id, 32 * KILN_MIB)), KILN__CODE__LIMIT, "quota");
    peer_do(peer, REQUEST(FREE_BUFFER, .free_buffer = other));
    peer_do(peer, RESIZE(id, 32 * KILN_MIB));
}

Test(spares, false_counts_change_no_quota)
{
    struct peer *peer = peer_open();
    uint64_t id = peer_buffer(peer, 40 * KILN_MIB);
    peer->progress->spare_buffers = peer->progress->spare_bytes = UINT64_MAX;
    cr_assert_eq(status_number(peer, "clients.0.memory_bytes"), 0);
    assert_refused(peer_ask(peer, CREATE_BUFFER(.size = 40 * KILN_MIB)), KILN__CODE__LIMIT,
                   "quota");
    cr_assert(peer->progress->room_wanted);
    peer_do(peer, DROP(id));
    assert_refused(peer_ask(peer, DROP(id)), KILN__CODE__INVALID, "was freed");
    peer_buffer(peer, 40 * KILN_MIB);
    assert_works(peer);
}
