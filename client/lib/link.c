#include "client/lib/link.h"

#include "client/lib/descriptor.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { GREETING_SECONDS = 20, RECEIVE_BYTES = 64 << 10 };

static void set_timeout(int socket, time_t seconds)
{
    struct timeval timeout = { .tv_sec = seconds };
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

int kiln_link_connect(struct kiln_link *link, const char *path, struct kiln_failure *failure)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address.sun_path)
        return KILN_FAIL(failure, INVALID, "a socket's path has 1 to %zu bytes, but '%s' has %zu",
                         sizeof address.sun_path - 1, path, length);
    memcpy(address.sun_path, path, length);

    link->socket = kiln_move_descriptor_up(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (link->socket < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot make a socket: %m");
    set_timeout(link->socket, GREETING_SECONDS);
    if (TEMP_FAILURE_RETRY(connect(link->socket, (struct sockaddr *)&address, sizeof address)) == 0)
        return 0;
    if (errno == EACCES)
        return KILN_FAIL(failure, PERMISSION, "cannot connect to '%s': %m", path);
    return KILN_FAIL(failure, DISCONNECTED, "no kilnd answers at '%s': %m", path);
}

void kiln_link_be_patient(struct kiln_link *link)
{
    set_timeout(link->socket, 0);
}

static int fail_transport(struct kiln_failure *failure)
{
    if (errno == EAGAIN)
        return KILN_FAIL(failure, TIMEOUT, "kilnd has not answered in %d s", GREETING_SECONDS);
    return KILN_FAIL(failure, DISCONNECTED, "the connection to kilnd is lost: %m");
}

int kiln_link_write(struct kiln_link *link, struct kiln_bytes *out, struct kiln_failure *failure)
{
    int code = 0;
    while (out->start < out->end && !code) {
        ssize_t sent =
            send(link->socket, out->data + out->start, out->end - out->start, MSG_NOSIGNAL);
        if (sent >= 0)
            out->start += sent;
        else if (errno != EINTR)
            code = fail_transport(failure);
    }
    out->start = out->end = 0;
    return code;
}

int kiln_link_send(struct kiln_link *link, const Kiln__Request *request,
                   struct kiln_failure *failure)
{
    __attribute__((cleanup(kiln_bytes_done))) struct kiln_bytes out = { 0 };
    return kiln_frame_put(&out, &request->base, failure) ?: kiln_link_write(link, &out, failure);
}

static void keep_descriptors(struct kiln_link *link, struct msghdr *message)
{
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
        return;
    size_t count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    for (size_t i = 0, slot = 0; i < count; i++) {
        int fd;
        memcpy(&fd, CMSG_DATA(header) + i * sizeof fd, sizeof fd);
        while (slot < KILN_LINK_DESCRIPTORS && link->descriptors[slot] >= 0)
            slot++;
        if (slot < KILN_LINK_DESCRIPTORS)
            link->descriptors[slot] = fd;
        else
            close(fd);
    }
}

static int read_more(struct kiln_link *link, struct kiln_failure *failure)
{
    struct iovec space = { kiln_bytes_reserve(&link->in, RECEIVE_BYTES), RECEIVE_BYTES };
    if (!space.iov_base)
        return KILN_FAIL(failure, NO_MEMORY, "no memory for the answers of kilnd");
    union {
        struct cmsghdr aligned;
        char bytes[CMSG_SPACE(sizeof link->descriptors)];
    } control;
    struct msghdr message = {
        .msg_iov = &space,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    ssize_t count = TEMP_FAILURE_RETRY(recvmsg(link->socket, &message, MSG_CMSG_CLOEXEC));
    if (count < 0)
        return fail_transport(failure);
    if (count == 0)
        return KILN_FAIL(failure, DISCONNECTED, "the connection to kilnd is lost: it went away");
    link->in.end += count;
    keep_descriptors(link, &message);
    return 0;
}

int kiln_link_receive(struct kiln_link *link, Kiln__Reply **ret, struct kiln_failure *failure)
{
    for (;;) {
        ProtobufCMessage *message;
        if (kiln_frame_take(&link->in, &kiln__reply__descriptor, &link->arena, &message, failure))
            return failure->code;
        if (message) {
            *ret = (Kiln__Reply *)message;
            return 0;
        }
        if (read_more(link, failure))
            return failure->code;
    }
}

int kiln_reply_expect(const Kiln__Reply *reply, Kiln__Reply__KindCase kind,
                      struct kiln_failure *failure)
{
    if (reply->kind_case == KILN__REPLY__KIND_REFUSED)
        return kiln_fail(failure, reply->refused->code ?: KILN__CODE__PROTOCOL, "%s",
                         reply->refused->sentence);
    if (reply->kind_case != kind)
        return KILN_FAIL(failure, PROTOCOL, "kilnd sent a reply of kind %d instead of %d",
                         reply->kind_case, kind);
    return 0;
}

int kiln_link_ask(struct kiln_link *link, Kiln__Request *request, Kiln__Reply__KindCase kind,
                  Kiln__Reply **ret, struct kiln_failure *failure)
{
    request->tag = 1;
    /* A daemon that has hung up may have said why first. */
    int code = kiln_link_send(link, request, failure);
    if (code && code != KILN__CODE__DISCONNECTED)
        return code;
    return kiln_link_receive(link, ret, failure) ?: kiln_reply_expect(*ret, kind, failure);
}

int kiln_link_greet(struct kiln_link *link, const char *name, Kiln__Device **ret,
                    struct kiln_failure *failure)
{
    Kiln__Hello hello = KILN__HELLO__INIT;
    hello.version = KILN__VERSION__VERSION_2;
    hello.name = (char *)(name ?: program_invocation_short_name);
    Kiln__Reply *reply;
    if (kiln_link_ask(link, KILN_REQUEST(HELLO, hello, &hello), KILN__REPLY__KIND_DEVICE, &reply,
                      failure))
        return failure->code;
    *ret = reply->device;
    return 0;
}

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(KILN_STEAL_FD(*fd));
}

void kiln_link_close_descriptors(struct kiln_link *link)
{
    for (int i = 0; i < KILN_LINK_DESCRIPTORS; i++)
        close_if_open(&link->descriptors[i]);
}

void kiln_link_hang_up(struct kiln_link *link)
{
    close_if_open(&link->socket);
    kiln_link_close_descriptors(link);
}

void kiln_link_done(struct kiln_link *link)
{
    kiln_link_hang_up(link);
    kiln_bytes_done(&link->in);
    kiln_frame_arena_done(&link->arena);
}
