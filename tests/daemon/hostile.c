/* A client that misbehaves harms only itself. */
#include "tests/daemon/peer.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

static struct peer *bystander;

static void start(void)
{
    START_DAEMON("--commands", "1000", "--queue-memory", "4M");
    bystander = peer_open();
}

TestSuite(hostile, .init = start, .fini = stop_daemon, .timeout = 60);

static void assert_dismissed(struct peer *peer, Kiln__Code code, const char *part)
{
    assert_refused(peer_receive(peer), code, part);
    cr_assert_null(peer_receive(peer));
    assert_works(bystander);
}

Test(hostile, half_a_frame_holds_up_nobody)
{
    peer_write(peer_connect(), "\x10\0", 2);
    peer_write(peer_connect(), "\x10\0\0\0abc", 7);
    assert_works(bystander);
}

Test(hostile, a_bad_frame_gets_a_reason)
{
    struct peer *peer = peer_connect();
    peer_write(peer, "GET / HTTP/1.1\r\n", 16);
    assert_dismissed(peer, KILN__CODE__LIMIT, "over the limit of 262144");
    peer_write(peer = peer_connect(), "\2\0\0\0\xff\xff", 6);
    assert_dismissed(peer, KILN__CODE__PROTOCOL, "no valid Request");
    peer_send(peer = peer_connect(), REQUEST(OPEN_STREAM, .open_stream = 1));
    assert_dismissed(peer, KILN__CODE__PROTOCOL, "must be Hello");
    peer_send(peer = peer_connect(), REQUEST(HELLO, .hello = MESSAGE(Hello, hello)));
    assert_dismissed(peer, KILN__CODE__PROTOCOL, "speaks version 2");
    peer_submit(peer = peer_open(), UINT32_MAX, COMMAND(DRAIN));
    assert_dismissed(peer, KILN__CODE__INVALID, "is not open");
}

Test(hostile, a_later_release_is_told_what_this_one_lacks)
{
    struct peer *peer = peer_connect();
    Kiln__Request *hello = HELLO;
    hello->hello->version = 7;
    cr_assert_eq(peer_do(peer, hello)->device->version, KILN__VERSION__VERSION_2);
    peer_write(peer, "\5\0\0\0\x08\x09\xf8\x07\x01", 9); /* Tag 9, and a field 127. */
    assert_refused(peer_receive(peer), KILN__CODE__UNSUPPORTED, "does not know");
    assert_refused(peer_ask(peer, REQUEST(OPEN_STREAM, .open_stream = 1)), KILN__CODE__PROTOCOL,
                   "needs an open context");
}

Test(hostile, one_that_never_reads_is_dismissed)
{
    struct peer *peer = peer_open();
    g_autofree char *sentence = g_strnfill(10000, 'x');
    Kiln__Error *error = MESSAGE(Error, error, .sentence = sentence);
    peer_submit(peer, STREAM, COMMAND(REFUSE, .refuse = error));
    peer_submit(peer, STREAM, COMMAND(RECORD_EVENT, .record_event = 1));
    Kiln__QueryEvent *query = MESSAGE(QueryEvent, query_event, .event = 1);
    while (peer_send(peer, REQUEST(QUERY_EVENT, .query_event = query)))
        continue;
    assert_logged("bytes of replies unread");
    assert_works(bystander);
}

Test(hostile, a_flood_of_questions_is_paced_and_all_are_answered)
{
    enum { QUESTIONS = 12 };
    struct peer *peer = peer_open();
    for (uint32_t id = STREAM + 1; id <= 1000; id++)
        peer_send(peer, REQUEST(OPEN_STREAM, .open_stream = id));
    for (int i = 0; i < QUESTIONS; i++)
        peer_send(peer, REQUEST(INSPECT, .inspect = MESSAGE(Inspect, inspect)));
    assert_works(bystander);
    for (int answered = 0; answered < QUESTIONS;)
        answered += peer_receive(peer)->kind_case == KILN__REPLY__KIND_DONE;
    assert_works(peer);
}

Test(hostile, one_may_hang_up_on_questions_that_wait)
{
    struct peer *peer = peer_open();
    for (uint32_t id = STREAM + 1; id <= KILN_MAX_STREAMS; id++)
        peer_send(peer, REQUEST(OPEN_STREAM, .open_stream = id));
    for (int i = 0; i < 50; i++)
        peer_send(peer, REQUEST(INSPECT, .inspect = MESSAGE(Inspect, inspect)));
    peer_receive(peer);
    g_usleep(300000); /* Until the socket is full, and the user's time is used up. */
    peer_hang_up(peer);
    AWAIT(status_number(bystander, "daemon.contexts") == 1);
}

Test(hostile, a_download_and_output_wait_for_their_reader)
{
    enum { LINES = 200000 };
    struct peer *reader = peer_open(), *printer = peer_open();
    uint64_t size = 100 * KILN_MIB;
    peer_submit(reader, STREAM,
                COMMAND(READ, .read = MESSAGE(Read, read, .size = size,
                                              .buffer = peer_buffer(reader, size))));
    peer_launch(printer, STREAM, NATIVE_PRINT, LINES);
    AWAIT(strcmp(status_text(bystander, "clients.1.streams.0.state"), "waiting-for-client") == 0);
    assert_works(bystander);
    cr_assert_not(peer_drain(printer, STREAM)->failed);
    cr_assert_eq(printer->output_bytes, LINES * 32);
    cr_assert_eq(status_number(bystander, "clients.1.queued"), 1);
}

Test(hostile, a_flood_past_the_quota_is_one_error_and_takes_no_memory)
{
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(CREATE_USER_EVENT, .create_user_event = 1));
    peer_submit(peer, STREAM, COMMAND(WAIT_EVENT, .wait_event = 1));
    for (int i = 0; i < 20000; i++)
        peer_launch(peer, STREAM, NATIVE_ADD, 1);
    const Kiln__Backlog *backlog = peer_do(peer, REQUEST(QUERY_BACKLOG))->backlog;
    cr_assert(backlog->commands == 1001 && backlog->near_quota);

    peer_send(peer, REQUEST(COMPLETE_USER_EVENT,
                            .complete_user_event =
                                MESSAGE(CompleteUserEvent, complete_user_event, .event = 1)));
    const Kiln__Outcome *outcome = peer_drain(peer, STREAM);
    assert_outcome(outcome, KILN__CODE__LIMIT,
                   "1001 queued commands are over the user's quota of 1000");
    cr_assert(outcome->errors[0]->command == 1001 && outcome->skipped == 19000);
    cr_assert_eq(*peer->word, 999);
    assert_works(peer);
}

Test(hostile, a_flood_of_what_must_be_kept_ends_the_connection)
{
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(CREATE_USER_EVENT, .create_user_event = 1));
    peer_submit(peer, STREAM, COMMAND(WAIT_EVENT, .wait_event = 1));
    while (peer_send(peer, SUBMIT(STREAM, COMMAND(DRAIN))))
        continue;
    assert_dismissed(peer, KILN__CODE__LIMIT, "far over the quota of 4194304");
}

Test(hostile, stray_descriptors_are_not_kept)
{
    struct peer *peer = peer_open();
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
    struct msghdr message = {
        .msg_iov = &(struct iovec){ "\3\0\0\0\x80\x01\x09", 7 }, /* release_event = 9 */
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &ends[1], sizeof(int));
    for (int i = 0; i < 100; i++)
        cr_assert_eq(sendmsg(peer->fd, &message, 0), 7);
    close(ends[1]);
    assert_works(peer);
    cr_assert_eq(read(ends[0], control, 1), 0, "the pipe ends only once nobody holds it");
}

Test(hostile, shared_memory_cannot_be_truncated_and_its_content_is_not_trusted)
{
    struct peer *peer = peer_open();
    for (int i = 0; i < 2; i++) {
        cr_assert(ftruncate(peer->descriptors[i], 0) < 0 && errno == EPERM);
        cr_assert(fcntl(peer->descriptors[i], F_ADD_SEALS, F_SEAL_FUTURE_WRITE) < 0);
    }
    memset((void *)peer->progress, 0xff, sizeof *peer->progress);
    assert_works(peer);
}

Test(hostile, a_name_stays_plain_text)
{
    struct peer *peer = peer_connect();
    Kiln__Request *hello = HELLO;
    hello->hello->name = "a\033[2J\nb\"\xff\xc2\x9b\xe2\x80\xae é%n";
    peer_do(peer, hello);
    peer_do(peer, REQUEST(OPEN_CONTEXT, .open_context = MESSAGE(OpenContext, open_context)));
    const char *plain = "a?[2J?b\"??"
                        "? é%n";
    cr_assert_str_eq(status_text(bystander, "clients.1.name"), plain);
    peer_send(peer, REQUEST(FREE_BUFFER, .free_buffer = 1));
    assert_logged(plain);
}
