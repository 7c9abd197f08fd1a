/* The rules of streams, sinks and events, as the protocol shows them. */
#include "tests/daemon/peer.h"

TestSuite(streams, .init = start_daemon, .fini = stop_daemon, .timeout = 60);

enum { OTHER = 2, THIRD = 3 };

static void submit_oversized(struct peer *peer, uint32_t stream)
{
    struct native_launch launch;
    native_launch(&launch, NATIVE, peer->buffer, NATIVE_ADD, 1);
    launch.block[0] = 2048;
    peer_submit(peer, stream, &launch.command);
}

static const Kiln__EventState *query(struct peer *peer, uint64_t event, bool wait)
{
    return peer_do(peer, REQUEST(QUERY_EVENT, .query_event = MESSAGE(QueryEvent, query_event,
                                                                     .event = event, .wait = wait)))
        ->event;
}

static void hold(struct peer *peer, uint32_t stream, uint64_t event)
{
    peer_do(peer, REQUEST(CREATE_USER_EVENT, .create_user_event = event));
    peer_submit(peer, stream, COMMAND(WAIT_EVENT, .wait_event = event));
}

static void let_go(struct peer *peer, uint64_t event)
{
    peer_send(peer, REQUEST(COMPLETE_USER_EVENT,
                            .complete_user_event =
                                MESSAGE(CompleteUserEvent, complete_user_event, .event = event)));
}

static void submit_read(struct peer *peer, uint64_t buffer, uint64_t size, bool drain)
{
    peer_submit(peer, STREAM,
                COMMAND(READ, .read = MESSAGE(Read, read, .tag = 77, .buffer = buffer, .size = size,
                                              .drain = drain)));
}

Test(streams, a_read_returns_the_refusal_and_no_data)
{
    struct peer *peer = peer_open();
    submit_oversized(peer, STREAM);
    peer_launch(peer, STREAM, NATIVE_ADD, 1);
    cr_assert_str_eq(status_text(peer, "clients.0.streams.0.state"), "failed");
    cr_assert_str_eq(status_text(peer, "errors.0.state"), "unread");
    const struct kiln_stream_progress *progress = &peer->progress->streams[STREAM];
    cr_assert(progress->executed == 0 && progress->settled == 0 && progress->failed == 2);

    submit_read(peer, peer->buffer, 4, true);
    const Kiln__Reply *reply = peer_receive(peer);
    cr_assert_eq(reply->kind_case, KILN__REPLY__KIND_OUTCOME);
    assert_outcome(reply->outcome, KILN__CODE__LIMIT, "2048 units is over the limit of 1024");
    cr_assert_eq(reply->outcome->skipped, 1);
    cr_assert_eq(reply->outcome->errors[0]->command, 1);
    cr_assert_str_eq(reply->outcome->errors[0]->kernel, "native");
    cr_assert_eq(*peer->word, 0);
    cr_assert_str_eq(status_text(peer, "errors.0.state"), "delivered");
    assert_works(peer);
}

Test(streams, a_read_that_does_not_block_is_skipped_and_leaves_the_sink)
{
    struct peer *peer = peer_open();
    submit_oversized(peer, STREAM);
    submit_read(peer, peer->buffer, 4, false);
    const Kiln__Outcome *outcome = peer_receive(peer)->outcome;
    cr_assert(outcome->failed && outcome->n_errors == 0);
    cr_assert_eq(peer_drain(peer, STREAM)->skipped, 1);
}

Test(streams, a_sink_keeps_the_first_errors_and_counts_the_rest)
{
    struct peer *peer = peer_open();
    g_autofree char *sentence = g_strnfill(20000, 'x');
    for (int i = 0; i < 300; i++)
        peer_submit(peer, STREAM,
                    COMMAND(REFUSE, .refuse = MESSAGE(Error, error, .sentence = sentence,
                                                      .kernel = sentence)));
    const Kiln__Outcome *outcome = peer_drain(peer, STREAM);
    cr_assert_eq(outcome->n_errors, KILN_MAX_SINK_ERRORS);
    cr_assert_eq(outcome->more_errors, 300 - KILN_MAX_SINK_ERRORS);
    for (size_t i = 0; i < outcome->n_errors; i++)
        cr_assert_eq(outcome->errors[i]->command, i + 1);
    cr_assert_eq(status_number(peer, "errors"), KILN_ERROR_HISTORY);
}

Test(streams, an_error_outlives_its_client)
{
    struct peer *peer = peer_open(), *viewer = peer_open();
    hold(peer, STREAM, 1);
    submit_oversized(peer, STREAM);
    peer_hang_up(peer);
    AWAIT(status_number(viewer, "clients") == 1);
    cr_assert_str_eq(status_text(viewer, "errors.0.state"), "never-read");
    assert_logged("stream 1, command 2, kernel 'native': limit: a block of 2048");
}

Test(streams, a_fault_halts_only_its_stream)
{
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = OTHER));
    hold(peer, STREAM, 1);
    peer_launch(peer, STREAM, NATIVE_ADD, 1);
    peer_launch(peer, STREAM, NATIVE_FAULT, 0);
    peer_launch(peer, STREAM, NATIVE_ADD, 10);
    submit_oversized(peer, STREAM);
    let_go(peer, 1);
    AWAIT(peer->progress->streams[STREAM].failed == 5);
    cr_assert_eq(peer->progress->streams[STREAM].executed, 2);

    peer_launch(peer, OTHER, NATIVE_ADD, 100);
    cr_assert_not(peer_drain(peer, OTHER)->failed);
    const Kiln__Outcome *outcome = peer_drain(peer, STREAM);
    cr_assert(outcome->n_errors == 2 && outcome->skipped == 1);
    cr_assert_eq(outcome->errors[0]->code, KILN__CODE__MEMORY_FAULT);
    cr_assert_eq(outcome->errors[1]->code, KILN__CODE__LIMIT);
    cr_assert_eq(*peer->word, 101);
    assert_works(peer);
}

Test(streams, a_chain_of_waits_names_the_first_cause)
{
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = OTHER));
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = THIRD));
    submit_oversized(peer, STREAM);
    peer_submit(peer, STREAM, COMMAND(RECORD_EVENT, .record_event = 1));
    peer_submit(peer, OTHER, COMMAND(WAIT_EVENT, .wait_event = 1));
    peer_submit(peer, OTHER, COMMAND(RECORD_EVENT, .record_event = 2));
    peer_submit(peer, THIRD, COMMAND(WAIT_EVENT, .wait_event = 2));
    assert_outcome(peer_drain(peer, THIRD), KILN__CODE__DEPENDENCY,
                   "command 1 of stream 1, kernel 'native': a block of 2048");
    peer_drain(peer, STREAM);
    assert_error(query(peer, 2, true)->error, KILN__CODE__LIMIT, "2048");
}

Test(streams, a_waiting_stream_holds_up_no_other_and_an_empty_launch_waits_too)
{
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = OTHER));
    hold(peer, OTHER, 1);
    struct native_launch empty;
    native_launch(&empty, NATIVE, peer->buffer, NATIVE_ADD, 1);
    empty.grid[0] = 0;
    empty.block[0] = 5000;
    peer_submit(peer, OTHER, &empty.command);
    peer_submit(peer, OTHER, COMMAND(RECORD_EVENT, .record_event = 2));
    assert_works(peer);
    cr_assert(query(peer, 2, false)->pending);
    cr_assert_str_eq(status_text(peer, "clients.0.streams.1.state"), "waiting-for-event");
    let_go(peer, 1);
    cr_assert_null(query(peer, 2, true)->error);
    cr_assert_eq(*peer->word, 1000);
}

Test(streams, an_event_has_the_time_of_its_place)
{
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_SPIN, 0);
    peer_submit(peer, STREAM, COMMAND(RECORD_EVENT, .record_event = 1));
    AWAIT(*peer->word == 1);
    cr_assert(query(peer, 1, false)->pending);
    uint64_t before = g_get_monotonic_time();
    *peer->word = 2;
    uint64_t time = query(peer, 1, true)->time_ns / 1000;
    cr_assert(before <= time && time <= (uint64_t)g_get_monotonic_time());
}

Test(streams, nothing_waits_for_a_user_event_that_is_gone)
{
    struct peer *peer = peer_open();
    hold(peer, STREAM, 1);
    peer_send(peer, REQUEST(RELEASE_EVENT, .release_event = 1));
    assert_outcome(peer_drain(peer, STREAM), KILN__CODE__DEPENDENCY, "released before");
    hold(peer, STREAM, 2);
    assert_outcome(peer_do(peer, REQUEST(CLOSE_CONTEXT, .close_context = true))->outcome,
                   KILN__CODE__DEPENDENCY, "closed before");
}

Test(streams, a_host_step_holds_its_stream)
{
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_ADD, 1);
    peer_submit(peer, STREAM,
                COMMAND(HOST_STEP, .host_step = MESSAGE(HostStep, host_step, .tag = 77)));
    peer_launch(peer, STREAM, NATIVE_ADD, 10);
    cr_assert_not(peer_receive(peer)->outcome->failed);
    cr_assert_str_eq(status_text(peer, "clients.0.streams.0.state"), "waiting-for-client");
    cr_assert_eq(*peer->word, 1);
    Kiln__Request *finish =
        REQUEST(FINISH_HOST_STEP,
                .finish_host_step = MESSAGE(FinishHostStep, finish_host_step, .stream = STREAM,
                                            .error = MESSAGE(Error, error, .sentence = "no luck")));
    peer_do(peer, finish);
    assert_refused(peer_ask(peer, finish), KILN__CODE__INVALID, "not at a host step");
    assert_outcome(peer_drain(peer, STREAM), KILN__CODE__HOST, "no luck");
    cr_assert_eq(*peer->word, 1);
}

Test(streams, closing_returns_the_unread_error_and_frees_the_id)
{
    struct peer *peer = peer_open();
    peer_launch(peer, STREAM, NATIVE_ADD, 1);
    peer_launch(peer, STREAM, NATIVE_FAULT, 0);
    assert_outcome(peer_do(peer, REQUEST(CLOSE_STREAM, .close_stream = STREAM))->outcome,
                   KILN__CODE__MEMORY_FAULT, "");
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = STREAM));
    const struct kiln_stream_progress *progress = &peer->progress->streams[STREAM];
    cr_assert(progress->executed == 0 && progress->settled == 0 && progress->failed == 0);
    assert_works(peer);
}

Test(streams, more_commands_than_the_ring_holds_each_run_once)
{
    enum { LAUNCHES = 7001 };
    struct peer *peer = peer_open();
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = OTHER));
    hold(peer, STREAM, 1);
    for (uint32_t i = 0; i < LAUNCHES; i++)
        peer_launch(peer, i % 3 ? STREAM : OTHER, NATIVE_ADD, i);
    let_go(peer, 1);
    cr_assert_not(peer_drain(peer, STREAM)->failed);
    cr_assert_not(peer_drain(peer, OTHER)->failed);
    cr_assert_eq(*peer->word, LAUNCHES * (LAUNCHES - 1) / 2);
}

Test(streams, data_goes_in_and_out_in_chunks_of_any_size)
{
    enum { BYTES = 3000001 };
    struct peer *peer = peer_open();
    uint64_t from = peer_buffer(peer, BYTES), to = peer_buffer(peer, BYTES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint8_t *data = g_malloc(BYTES);
    for (size_t i = 0; i < BYTES; i++)
        data[i] = g_rand_int(random);
    for (size_t offset = 0, size; offset < BYTES; offset += size) {
        size = g_rand_int_range(random, 0, KILN_MAX_CHUNK_BYTES + 1);
        size = MIN(size, BYTES - offset);
        peer_submit(peer, STREAM,
                    COMMAND(WRITE, .write = MESSAGE(Write, write, .buffer = from, .offset = offset,
                                                    .data = { size, data + offset })));
    }
    peer_submit(
        peer, STREAM,
        COMMAND(COPY, .copy = MESSAGE(Copy, copy, .to = REGION(.buffer = to),
                                      .from = REGION(.buffer = from), .extent = ROW(BYTES))));
    submit_read(peer, to, BYTES, true);
    /* A freed buffer lives until its commands are done. */
    peer_send(peer, REQUEST(FREE_BUFFER, .free_buffer = from));
    peer_send(peer, REQUEST(FREE_BUFFER, .free_buffer = to));

    size_t received = 0;
    const Kiln__Reply *reply;
    for (; (reply = peer_receive(peer))->kind_case == KILN__REPLY__KIND_DATA;
         received += reply->data.len)
        cr_assert_eq(memcmp(reply->data.data, data + received, reply->data.len), 0);
    cr_assert(received == BYTES && !reply->outcome->failed);

    submit_read(peer, peer_buffer(peer, BYTES), BYTES, true);
    while ((reply = peer_receive(peer))->kind_case == KILN__REPLY__KIND_DATA)
        for (size_t i = 0; i < reply->data.len; i++)
            if (reply->data.data[i] != 0)
                cr_assert_fail("a new buffer holds old data");
}
