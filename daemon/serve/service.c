#include "daemon/serve/service.h"

#include "config.h"
#include "daemon/base/priority.h"
#include "daemon/serve/client.h"
#include "daemon/serve/listener.h"
#include "daemon/server.h"
#include "daemon/work/context.h"

#include <systemd/sd-daemon.h>

enum {
    STOP_CHECK_MS = 10,
    LAST_WORDS_MS = 1500, /* For cancelled work to end, so that its errors reach the clients. */
};

static const int stop_signals[] = { SIGTERM, SIGINT, SIGHUP };

struct service {
    struct server server;
    struct listener listener;
    uv_signal_t signals[G_N_ELEMENTS(stop_signals)];
    uv_timer_t watchdog, idle, stop_check;
    uint64_t cancel_at;
    bool cancelled;
};

static void check_stop(uv_timer_t *timer)
{
    struct service *service = CONTAINER_OF(timer, struct service, stop_check);
    uint64_t now = uv_now(timer->loop);
    bool cancel = !service->cancelled && now >= service->cancel_at, busy = false;
    service->cancelled |= cancel;
    FOR_EACH (struct context, context, &service->server.contexts) {
        context_catch_up(context);
        if (cancel)
            context_cancel(context, 0, "kilnd is stopping, and the work did not end in time");
        busy |= context->tally.queued > 0;
    }
    if (!busy || now >= service->cancel_at + LAST_WORDS_MS) {
        uv_timer_stop(timer);
        uv_stop(timer->loop);
    }
}

static void begin_stop(struct service *service, const char *reason)
{
    struct server *server = &service->server;
    uint64_t now = uv_now(&server->loop.uv);
    if (server->stopping) {
        service->cancel_at = MIN(service->cancel_at, now);
        return;
    }
    log_line(LOG_INFO, NULL, "stopping: %s", reason);
    sd_notify(false, "STOPPING=1");
    server->stopping = true;
    listener_close(&service->listener);
    service->cancel_at = now + server->options->stop_timeout_ms;
    /* Never zero: libuv 1.44 would run such a timer before it has read the sockets again. */
    uv_timer_start(&service->stop_check, check_stop, 1, STOP_CHECK_MS);
}

static void on_signal(uv_signal_t *handle, int number)
{
    g_autofree char *name = g_strconcat("SIG", sigabbrev_np(number), NULL);
    begin_stop(handle->data, name);
}

static void on_idle(uv_timer_t *timer)
{
    struct service *service = CONTAINER_OF(timer, struct service, idle);
    if (service->server.clients.length == 0)
        begin_stop(service, "no client is left");
}

static void on_deserted(struct server *server)
{
    if (server->options->idle_exit_ms > 0)
        uv_timer_start(&CONTAINER_OF(server, struct service, server)->idle, on_idle,
                       server->options->idle_exit_ms, 0);
}

static void on_accepted(struct listener *listener, int fd)
{
    client_open(&CONTAINER_OF(listener, struct service, listener)->server, fd);
}

static void feed_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(false, "WATCHDOG=1");
}

static void open_handles(struct service *service)
{
    uv_loop_t *loop = &service->server.loop.uv;
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        uv_signal_init(loop, &service->signals[i]);
        service->signals[i].data = service;
        struct sigaction inherited;
        sigaction(stop_signals[i], NULL, &inherited);
        if (stop_signals[i] != SIGHUP || inherited.sa_handler != SIG_IGN) /* As under nohup. */
            uv_signal_start(&service->signals[i], on_signal, stop_signals[i]);
    }
    uv_timer_init(loop, &service->watchdog);
    uv_timer_init(loop, &service->idle);
    uv_timer_init(loop, &service->stop_check);
    uint64_t watchdog_us;
    if (sd_watchdog_enabled(true, &watchdog_us) > 0)
        uv_timer_start(&service->watchdog, feed_watchdog, 0, MAX(watchdog_us / 3000, 1));
}

static void close_handles(struct service *service)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
        uv_close((uv_handle_t *)&service->signals[i], NULL);
    uv_close((uv_handle_t *)&service->watchdog, NULL);
    uv_close((uv_handle_t *)&service->idle, NULL);
    uv_close((uv_handle_t *)&service->stop_check, NULL);
}

static void announce(const struct server *server)
{
    const struct machine *machine = &server->machine;
    log_line(LOG_INFO, NULL, "Kiln %s listens on '%s' with %u worker%s", KILN_VERSION,
             server->socket, machine->workers, machine->workers == 1 ? "" : "s");
    if (machine->shares_cpus)
        log_line(LOG_WARNING, NULL, "there are more workers than CPUs, so some share one");
    if (!machine->can_sandbox)
        log_line(LOG_WARNING, NULL,
                 "Linux offers no Landlock or no seccomp here, so only user %u is served",
                 server->uid);
    sd_notifyf(false, "READY=1\nSTATUS=Lending %u cores", machine->workers);
    int ready = server->options->ready_fd;
    if (ready >= 0) {
        dprintf(ready, "\n");
        if (ready > STDERR_FILENO)
            close(ready);
    }
}

int service_run(const struct options *options, struct kiln_failure *failure)
{
    g_autofree struct service *service = g_new0(struct service, 1);
    struct server *server = &service->server;
    if (server_init(server, options, failure))
        return failure->code;
    open_handles(service);
    int code =
        listener_open(&service->listener, &server->loop, options->socket, on_accepted, failure);
    if (code == 0) {
        server->socket = service->listener.path;
        server->deserted = on_deserted;
        on_deserted(server);
        priority_favour_this_thread();
        announce(server);
        uv_run(&server->loop.uv, UV_RUN_DEFAULT);
    }
    close_handles(service);
    server_done(server);
    return code;
}
