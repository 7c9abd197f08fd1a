/* Who sees what, and what each user may take. */
#include "tests/daemon/peer.h"

enum { ALICE = 60001, BOB = 60002 };

static void start(void)
{
    START_DAEMON("--memory", "1M", "--contexts", "2");
}

TestSuite(users, .init = start, .fini = stop_daemon, .timeout = 60);

static struct peer *open_as(uid_t uid)
{
    peers_act_as(0);
    struct peer *own = peer_connect();
    peer_do(own, HELLO);
    if (!json_is_true(
            json_at(peer_inspect(own, KILN__INSPECT__TOPIC__STATUS, 0), "daemon.sandbox")))
        cr_skip_test("without Landlock only one user is served");
    peers_act_as(uid);
    return peer_open();
}

Test(users, each_sees_and_cancels_only_their_own_work)
{
    struct peer *root = peer_open(), *alice = open_as(ALICE), *bob = open_as(BOB);
    peer_launch(alice, STREAM, NATIVE_FAULT, 0);
    peer_drain(alice, STREAM);
    peer_launch(alice, STREAM, NATIVE_SPIN, 0);
    AWAIT(*alice->word == 1);

    cr_assert(status_number(root, "clients") == 3 && status_number(root, "errors") == 1);
    cr_assert(status_number(alice, "clients") == 1 && status_number(alice, "errors") == 1);
    cr_assert_eq(status_number(bob, "clients.0.uid"), BOB);
    for (Kiln__Inspect__Topic topic = 0; topic <= KILN__INSPECT__TOPIC__TRACE; topic++) {
        g_autofree char *text = json_dumps(peer_inspect(bob, topic, 1000000), 0);
        cr_assert(!strstr(text, "native") && !strstr(text, ": 60001,"), "%s", text);
    }

    Kiln__Cancel *hers = MESSAGE(Cancel, cancel, .context = alice->context);
    Kiln__Cancel *all = MESSAGE(Cancel, cancel, .all = true);
    assert_refused(peer_ask(bob, REQUEST(CANCEL, .cancel = hers)), KILN__CODE__NOT_FOUND,
                   "context");
    cr_assert_eq(peer_do(bob, REQUEST(CANCEL, .cancel = all))->done->cancelled_streams, 0);
    cr_assert_eq(peer_do(root, REQUEST(CANCEL, .cancel = all))->done->cancelled_streams, 1);
    assert_outcome(peer_drain(alice, STREAM), KILN__CODE__CANCELLED, "user 0");
}

Test(users, a_quota_spans_a_users_contexts_and_returns_with_them)
{
    struct peer *first = peer_open(), *second = peer_open(), *third = peer_connect();
    peer_buffer(first, KILN_MIB - 128);
    Kiln__Request *create = CREATE_BUFFER(.size = 1);
    assert_refused(peer_ask(second, create), KILN__CODE__LIMIT, "over the quota of 1048576");
    peer_do(third, HELLO);
    Kiln__Request *open = REQUEST(OPEN_CONTEXT, .open_context = MESSAGE(OpenContext, open_context));
    assert_refused(peer_ask(third, open), KILN__CODE__LIMIT,
                   "3 contexts are over the user's quota of 2");

    peer_do(first, REQUEST(CLOSE_CONTEXT, .close_context = true));
    peer_do(third, open);
    peer_buffer(second, KILN_MIB - 64);
}

Test(users, one_user_cannot_use_up_anothers_quota)
{
    struct peer *alice = open_as(ALICE), *last = NULL;
    peer_buffer(alice, KILN_MIB - 64);
    for (int i = 0; i < KILN_SPARE_CONNECTIONS + 2; i++)
        last = peer_connect();
    assert_refused(peer_receive(last), KILN__CODE__LIMIT, "connections are over the user's quota");
    struct peer *bob = open_as(BOB);
    peer_buffer(bob, KILN_MIB - 64);
    assert_works(bob);
}
