/* An executor's life: its start, its death, and what that means for its commands. */
#include "daemon/work/executor.h"

#include "daemon/base/memfd.h"
#include "daemon/server.h"
#include "daemon/work/collect.h"
#include "daemon/work/direct.h"
#include "daemon/work/line.h"
#include "daemon/work/orders.h"
#include "daemon/work/reports.h"
#include "daemon/work/stream.h"
#include "proto/cleanup.h"

#include <sys/eventfd.h>

enum { STDERR_BYTES = 16384, MAX_COLLISIONS = 8 };

static void release(struct executor *executor)
{
    kiln_close_cleanup(&executor->notice_fd);
    kiln_close_cleanup(&executor->stderr_fd);
    g_free(executor->death_sentence);
    g_free(executor);
}

static void drop_handle(struct executor *executor)
{
    if (--executor->open_handles == 0)
        release(executor);
}

static void on_handle_closed(uv_handle_t *handle)
{
    drop_handle(handle->data);
}

static void close_handle(struct executor *executor, void *handle)
{
    ((uv_handle_t *)handle)->data = executor;
    uv_close(handle, on_handle_closed);
}

/* Its standard error is a small file, so it can neither flood the log nor forge a line there.
 * Returns the first line, or NULL. */
static char *log_last_words(const struct executor *executor)
{
    char text[STDERR_BYTES + 1] = "";
    if (pread(executor->stderr_fd, text, STDERR_BYTES, 0) <= 0)
        return NULL;
    struct log_subject subject = identity_subject(context_owner(executor->context));
    char *first = NULL, *rest;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        log_line(LOG_WARNING, &subject, "its executor said: %s", line);
        first = first ?: g_strdup(line);
    }
    return first;
}

static void detach(struct executor *executor)
{
    struct context *context = executor->context;
    meter_detach(executor);
    context->executor = NULL;
    executor->context = NULL;
    pool_withdraw(&context->server->pool, &context->lessee);
    channel_close(&executor->channel);
    close_handle(executor, &executor->notice);
    close_handle(executor, &executor->abort_timer);
}

void executor_abandon(struct executor *executor)
{
    uv_process_kill(&executor->process, SIGKILL);
    g_free(log_last_words(executor));
    detach(executor);
}

static char *describe_death(const struct executor *executor, int64_t status, int signal_number)
{
    g_autofree char *words = log_last_words(executor);
    if (executor->death_sentence)
        return g_strconcat("was killed because ", executor->death_sentence, NULL);
    if (signal_number)
        return g_strdup_printf("died of signal %d (%s)", signal_number, g_strsignal(signal_number));
    if (status == KILN_EXIT_COLLISION)
        return g_strdup("could not map the context's memory at the client's address");
    return g_strdup_printf("exited with status %d%s%s", (int)status, words ? ": " : "",
                           words ?: "");
}

static void fail_commands(struct context *context, const char *death)
{
    const struct identity *owner = context_owner(context);
    struct log_subject subject = identity_subject(owner);
    log_line(LOG_WARNING, &subject, "its executor %s", death);
    context->executors_lost++;

    for (struct command *command; (command = feeds_first(context));) {
        const struct stream *stream = command->stream;
        if (!command->error && !sink_cause(&stream->sink))
            command->error =
                stream_cancels(stream, command)
                    ? error_new(owner, KILN__CODE__CANCELLED, "%s", stream->cancel_reason)
                    : error_new(owner, KILN__CODE__EXECUTOR_LOST,
                                "the executor %s; the command may have run in part", death);
        collect_first(stream->feed, uv_hrtime());
    }
}

static void take_commands_back(struct context *context)
{
    FOR_EACH (struct feed, feed, &context->open_feeds) {
        if (feed_is_direct(feed))
            continue;
        feed->stream->unfed = &feed_first(feed)->link;
        feed->stream->feed = NULL;
        for (uint64_t sequence = feed->collected + 1; sequence <= feed->submitted; sequence++)
            feed_command(feed, sequence)->sequence = 0;
        feed_skip_to(feed, feed->submitted);
        feed_close(feed);
    }
}

static void handle_death(struct executor *executor, int64_t status, int signal_number)
{
    struct context *context = executor->context;
    executor->dying = true;
    context->ring->control.direct = 0;
    channel_pause(&executor->channel, false);
    channel_read_rest(&executor->channel);
    collect_feeds(context);
    direct_adopt(context);

    /* With no worker it has run nothing, and the next process will be laid out differently. */
    if (status == KILN_EXIT_COLLISION && executor->reports == 0 &&
        context->collisions++ < MAX_COLLISIONS) {
        take_commands_back(context);
    } else {
        context->collisions = 0;
    }
    if (context->collisions == 0 || feeds_first(context)) {
        g_autofree char *death = describe_death(executor, status, signal_number);
        fail_commands(context, death);
    }
    detach(executor);
    FOR_EACH (struct feed, feed, &context->open_feeds)
        feed->is_granted = false;
    FOR_EACH (struct stream, stream, &context->streams)
        stream_wake(stream);
    context_wake(context);
}

static void on_exit_of(uv_process_t *process, int64_t status, int signal_number)
{
    struct executor *executor = CONTAINER_OF(process, struct executor, process);
    if (executor->context)
        handle_death(executor, status, signal_number);
    close_handle(executor, process);
}

static struct executor *executor_of(struct channel *channel)
{
    return CONTAINER_OF(channel, struct executor, channel);
}

static void on_report(struct channel *channel, ProtobufCMessage *message)
{
    executor_hear(executor_of(channel), (const Kiln__Report *)message);
}

static void on_orders_sent(struct channel *channel)
{
    streams_wake(&executor_of(channel)->context->awaiting_ring);
}

static void on_channel_ended(struct channel *channel, const struct kiln_failure *failure)
{
    struct executor *executor = executor_of(channel);
    if (failure) {
        executor_kill(executor, "it broke the protocol: %s", failure->sentence);
    } else if (!executor->dying) {
        /* Most likely it is exiting, and this signal does not change its status. */
        executor->dying = true;
        uv_process_kill(&executor->process, SIGKILL);
    }
}

static void on_channel_closed(struct channel *channel)
{
    drop_handle(executor_of(channel));
}

static void on_notice(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct executor *executor = CONTAINER_OF(poll, struct executor, notice);
    eventfd_read(executor->notice_fd, &(eventfd_t){ 0 });
    context_wake(executor->context);
}

/* The daemon's environment is none of a kernel's business. */
static GStrv executor_environment(void)
{
    static const char *const kept[] = {
        "ASAN_OPTIONS", "KILN_DEBUG", "LD_LIBRARY_PATH", "TSAN_OPTIONS", "UBSAN_OPTIONS",
    };
    GStrv environment = g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), true);
    return environment;
}

static int spawn(struct executor *executor, int orders, struct kiln_failure *failure)
{
    const struct context *context = executor->context;
    struct server *server = context->server;
    uv_stdio_container_t descriptors[] = {
        [STDERR_FILENO] = { UV_INHERIT_FD, .data.fd = executor->stderr_fd },
        [KILN_FD_ORDERS] = { UV_INHERIT_FD, .data.fd = orders },
        [KILN_FD_MEMORY] = { UV_INHERIT_FD, .data.fd = context->memory->fd },
        [KILN_FD_RING] = { UV_INHERIT_FD, .data.fd = context->ring_fd },
        [KILN_FD_NOTIFY] = { UV_INHERIT_FD, .data.fd = executor->notice_fd },
    };
    g_auto(GStrv) environment = executor_environment();
    uv_process_options_t options = {
        .exit_cb = on_exit_of,
        .file = server->executor_path,
        .args = (char *[]){ server->executor_path, NULL },
        .env = environment,
        .stdio_count = G_N_ELEMENTS(descriptors),
        .stdio = descriptors,
    };
    executor->open_handles = 1;
    int r = uv_spawn(&server->loop.uv, &executor->process, &options);
    if (r < 0) {
        close_handle(executor, &executor->process);
        return KILN_FAIL(failure, SYSTEM, "kilnd cannot start '%s': %s", server->executor_path,
                         uv_strerror(r));
    }
    return 0;
}

static int open_descriptors(struct executor *executor, int ends[2], struct kiln_failure *failure)
{
    executor->notice_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (executor->notice_fd < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) < 0)
        return KILN_FAIL(failure, SYSTEM, "kilnd cannot connect to an executor: %m");
    return memfd_open("kiln-stderr", STDERR_BYTES, &executor->stderr_fd, failure);
}

/* Of the doorbells, whose values mean nothing, most have never been touched. */
static void clear_control(struct context *context)
{
    memset(&context->ring->control, 0, offsetof(struct kiln_control, doorbells));
    context->ring->control.used_bytes = context->memory->used_bytes;
}

int executor_start(struct context *context, struct kiln_failure *failure)
{
    static const struct channel_handlers handlers = {
        &kiln__report__descriptor, on_report, on_orders_sent, on_channel_ended, on_channel_closed,
    };
    struct executor *executor = g_new0(struct executor, 1);
    executor->context = context;
    executor->stderr_fd = -1;
    int ends[2] = { -1, -1 };
    int code = open_descriptors(executor, ends, failure);
    KILN_AUTO_CLOSE int ours = ends[0];
    KILN_AUTO_CLOSE int theirs = ends[1];
    if (code) {
        release(executor);
        return code;
    }
    clear_control(context);
    if (spawn(executor, theirs, failure))
        return failure->code;

    struct loop *loop = &context->server->loop;
    channel_open(&executor->channel, loop, KILN_STEAL_FD(ours), &handlers);
    loop_watch(loop, &executor->notice, executor->notice_fd);
    uv_poll_start(&executor->notice, UV_READABLE, on_notice);
    uv_timer_init(&loop->uv, &executor->abort_timer);
    executor->open_handles += 3;
    executor->number = ++context->executors_started;
    context->executor = executor;
    context->ring->control.executor = executor->number;
    lease_init(&executor->lease, &context->server->machine, &context->ring->control,
               executor->process.pid);
    context->lessee.lease = &executor->lease;
    meter_attach(executor);
    memory_unannounce_all(context->memory);
    executor_send_start(executor);
    return 0;
}
