/* The linker puts the wrappers below in the place of the calls that reach a real process. */
#include "tests/daemon/fuzz/stage.h"

#include "daemon/serve/client.h"
#include "daemon/server.h"
#include "daemon/work/context.h"
#include "proto/ring.h"

#include <sys/eventfd.h>
#include <sys/mman.h>

static struct server server;
static int client;

static struct {
    uv_process_t *process; /* NULL while there is none. */
    uv_exit_cb exited;
    int socket, notice;
    struct kiln_ring *ring;
    bool killed;
} executor;

__typeof__(uv_spawn) __wrap_uv_spawn;
__typeof__(uv_process_kill) __wrap_uv_process_kill;
__typeof__(tgkill) __wrap_tgkill;

static void end_executor(int status)
{
    if (!executor.process)
        return;
    close(executor.socket);
    close(executor.notice);
    munmap(executor.ring, sizeof *executor.ring);
    executor.exited(g_steal_pointer(&executor.process), status, 0);
}

int __wrap_uv_spawn(uv_loop_t *loop, uv_process_t *process, const uv_process_options_t *options)
{
    end_executor(0);                          /* That of a context that was closed. */
    uv_idle_init(loop, (uv_idle_t *)process); /* So that uv_close() takes it. */
    process->pid = INT_MAX;                   /* No process has this. */
    executor.process = process;
    executor.exited = options->exit_cb;
    executor.socket = dup(options->stdio[KILN_FD_ORDERS].data.fd);
    executor.notice = dup(options->stdio[KILN_FD_NOTIFY].data.fd);
    executor.ring = mmap(NULL, sizeof *executor.ring, PROT_READ | PROT_WRITE, MAP_SHARED,
                         options->stdio[KILN_FD_RING].data.fd, 0);
    executor.killed = false;
    return 0;
}

int __wrap_uv_process_kill(uv_process_t *process, int signal_number)
{
    (void)signal_number;
    executor.killed |= process == executor.process;
    return 0;
}

int __wrap_tgkill(pid_t process, pid_t thread, int signal_number)
{
    (void)process, (void)signal_number;
    return thread > 0 ? 0 : -1;
}

static void discard_input(int fd)
{
    static char bytes[1 << 16];
    while (recv(fd, bytes, sizeof bytes, MSG_DONTWAIT) == sizeof bytes)
        continue;
}

static void settle(void)
{
    do {
        uv_run(&server.loop.uv, server.loop.tasks ? UV_RUN_ONCE : UV_RUN_NOWAIT);
        if (executor.killed)
            end_executor(1);
    } while (server.loop.chores.head || server.loop.tasks);
}

static void send_bytes(int fd, const uint8_t *bytes, size_t count, bool framed)
{
    struct iovec parts[] = { { (uint8_t[]){ count, 0, 0, 0 },
                               framed ? KILN_FRAME_HEADER_BYTES : 0 },
                             { (void *)bytes, count } };
    sendmsg(fd, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = 2 }, MSG_NOSIGNAL);
}

/* The client can write all of this as well. */
static void scribble(const uint8_t *bytes, size_t count)
{
    struct kiln_control *control = &executor.ring->control;
    struct kiln_queue *queue = &executor.ring->queues[bytes[0] & 0x80 ? 0 : KILN_DIRECT_QUEUES];
    void *parts[] = {
        &queue->completed, &queue->succeeded, &queue->started,      &queue->submitted,
        &queue->notify_at, &queue->priority,  queue->times,         &queue->slots[1],
        &control->reports, &control->direct,  &control->used_bytes, &control->holding,
        &control->awake,   &control->leased,  &control->engaged,    control->open_queues,
    };
    memcpy(parts[bytes[0] % G_N_ELEMENTS(parts)], bytes + 1, count - 1);
}

/* As the library posts a launch of the first variant to the first stream. */
static void post(const uint8_t *bytes, size_t count)
{
    struct kiln_queue *queue = executor.ring->queues;
    struct kiln_entry *entry = &queue->slots[kiln_slot_of(queue->submitted + 1)].entry;
    *entry = (struct kiln_entry){ .command = bytes[0],
                                  .payload_bytes = (count - 1) & -8,
                                  .launch = { 1, .blocks = { 2, 1, 1 } } };
    memcpy(queue->payload, bytes + 1, count - 1);
    queue->submitted++;
}

static void complete(struct kiln_queue *queue, uint8_t count)
{
    queue->succeeded = queue->completed = MIN(queue->completed + count, queue->submitted);
}

static void play_executor(enum move_kind kind, const uint8_t *bytes, size_t count)
{
    struct kiln_ring *ring = executor.ring;
    discard_input(executor.socket);
    eventfd_write(executor.notice, 1);
    if (kind == MOVE_POST) {
        post(bytes, count);
    } else if (kind == MOVE_COMPLETE) {
        complete(&ring->queues[0], bytes[0]);
        for (size_t i = 0; i < 4; i++)
            complete(&ring->queues[KILN_DIRECT_QUEUES + i], bytes[0]);
    } else if (kind == MOVE_SCRIBBLE) {
        scribble(bytes, count);
    } else if (kind == MOVE_EXIT) {
        end_executor(bytes[0]);
    } else {
        send_bytes(executor.socket, bytes, count, kind == MOVE_REPORT);
        ring->control.reports++;
    }
}

/* A move with the top bit set reaches the daemon in the same turn of its loop as the next. */
static void play(const uint8_t *script, size_t size, unsigned kinds, bool at_once)
{
    for (size_t at = 0, count; at + MOVE_HEADER_BYTES < size; at += MOVE_HEADER_BYTES + count) {
        enum move_kind kind = (script[at] & 0x7f) % kinds;
        const uint8_t *bytes = script + at + MOVE_HEADER_BYTES;
        count = MIN(script[at + 1], size - at - MOVE_HEADER_BYTES);
        if (kind <= MOVE_REQUEST_BYTES)
            send_bytes(client, bytes, count, kind == MOVE_REQUEST);
        else if (executor.process && count > 0)
            play_executor(kind, bytes, count);
        if (!at_once && !(script[at] & 0x80)) {
            settle();
            discard_input(client);
        }
    }
    settle();
}

static void start_server(void)
{
    static const struct options options = {
        .workers = 3,
        .working_bytes = 64 * KILN_MIB,
        .quota = { .memory_bytes = KILN_MIB,
                   .queue_bytes = 64 * KILN_MIB,
                   .commands = 12,
                   .contexts = 1 },
    };
    struct kiln_failure failure;
    if (server_init(&server, &options, &failure))
        g_error("%s", failure.sentence);
}

static void assert_nothing_is_left(void)
{
    history_done(&server.errors);
    history_done(&server.findings);
    const struct account *account = account_of(server.accounts, geteuid(), &server.options->quota);
    g_assert(memcmp(&account->used, &(struct usage){ 0 }, sizeof account->used) == 0);
    g_assert(account->variants == 0 && account->connections == 0);
    for (unsigned core = 0; core < server.machine.workers; core++)
        g_assert(!pool_holder(&server.pool, core));
}

uint64_t stage_play(const uint8_t *script, size_t size, unsigned kinds)
{
    if (!server.options)
        start_server();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0)
        g_error("the daemon leaks descriptors: %s", g_strerror(errno));
    client = ends[0];
    client_open(&server, ends[1]);
    play(script_opening()->data, script_opening()->len, kinds, true);
    play(script, size, kinds, false);

    const struct context *context = g_queue_peek_head(&server.contexts);
    struct tally tally = context ? context->tally : (struct tally){ 0 };
    close(client);
    while (server.clients.head)
        settle();
    settle();
    settle(); /* Handles are closed at the end of a turn. */
    assert_nothing_is_left();
    return tally.finished + tally.failed + tally.skipped;
}
