#include "daemon/serve/listener.h"

#include "daemon/base/log.h"
#include "proto/cleanup.h"
#include "proto/paths.h"

#include <poll.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

enum { PAUSE_MS = 200, LINGER_MS = 2000 };

static int inherit_socket(struct listener *listener, int count, struct kiln_failure *failure)
{
    if (count != 1 || sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, true, NULL, 0) <= 0)
        return KILN_FAIL(failure, INVALID,
                         "socket activation must pass one listening Unix stream socket");
    listener->fd = SD_LISTEN_FDS_START;
    struct sockaddr_un address = { 0 };
    getsockname(listener->fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address });
    memcpy(listener->path, address.sun_path, sizeof address.sun_path);
    return 0;
}

/* A daemon that was killed may leave its socket to a child that has not reached exec() yet. */
static bool was_left_behind(int probe)
{
    struct ucred owner;
    if (getsockopt(probe, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){ sizeof owner }) < 0 ||
        kill(owner.pid, 0) == 0 || errno != ESRCH)
        return false;
    return poll(&(struct pollfd){ .fd = probe }, 1, LINGER_MS) > 0;
}

static int remove_stale_socket(const struct sockaddr_un *address, struct kiln_failure *failure)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) < 0)
        return 0;
    if (!S_ISSOCK(status.st_mode))
        return KILN_FAIL(failure, SYSTEM, "'%s' exists and is not a socket", path);
    KILN_AUTO_CLOSE int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool answers = connect(probe, (const struct sockaddr *)address, sizeof *address) == 0;
    if (answers ? !was_left_behind(probe) : errno == EAGAIN)
        return KILN_FAIL(failure, SYSTEM, "another daemon listens on '%s'", path);
    bool is_stale = answers || errno == ECONNREFUSED;
    if (is_stale ? unlink(path) < 0 : errno != ENOENT)
        return KILN_FAIL(failure, SYSTEM, "cannot replace the socket '%s': %m", path);
    return 0;
}

static int bind_socket(struct listener *listener, const char *path, struct kiln_failure *failure)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    const char *chosen = g_getenv("KILN_SOCKET");
    path = path ?: chosen && *chosen ? chosen : NULL;
    if (!path && kiln_user_socket(true, address.sun_path, failure))
        return failure->code;
    if (path && (!*path || g_strlcpy(address.sun_path, path, sizeof address.sun_path) >=
                               sizeof address.sun_path))
        return KILN_FAIL(failure, INVALID, "a socket's path needs 1 to %zu bytes, but '%s' has %zu",
                         sizeof address.sun_path - 1, path, strlen(path));
    if (remove_stale_socket(&address, failure))
        return failure->code;

    KILN_AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(fd, SOMAXCONN) < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot listen on '%s': %m", address.sun_path);
    g_strlcpy(listener->path, address.sun_path, sizeof listener->path);
    listener->owns_path = true;
    listener->fd = KILN_STEAL_FD(fd);
    return 0;
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void resume(uv_timer_t *pause)
{
    uv_poll_start(&CONTAINER_OF(pause, struct listener, pause)->poll, UV_READABLE, on_connection);
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct listener *listener = CONTAINER_OF(poll, struct listener, poll);
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        listener->accepted(listener, fd);
    } else if (errno != EAGAIN && errno != ECONNABORTED) {
        /* The connection stays in the queue, and would wake the loop without end. */
        log_line(LOG_ERR, NULL, "cannot accept a connection: %s", g_strerror(errno));
        uv_poll_stop(poll);
        uv_timer_start(&listener->pause, resume, PAUSE_MS, 0);
    }
}

int listener_open(struct listener *listener, struct loop *loop, const char *path,
                  void (*accepted)(struct listener *listener, int fd), struct kiln_failure *failure)
{
    *listener = (struct listener){ .accepted = accepted };
    int inherited = sd_listen_fds(true);
    if (inherited ? inherit_socket(listener, inherited, failure)
                  : bind_socket(listener, path, failure))
        return failure->code;
    loop_watch(loop, &listener->poll, listener->fd);
    uv_timer_init(&loop->uv, &listener->pause);
    resume(&listener->pause);
    return 0;
}

void listener_close(struct listener *listener)
{
    /* First the name: once connections fail, another daemon may take it. */
    if (listener->owns_path)
        unlink(listener->path);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    uv_close((uv_handle_t *)&listener->pause, NULL);
    close(listener->fd);
}
