/* The socket that clients connect to: the service manager's, or one of our own. */
#pragma once

#include "daemon/base/loop.h"

#include <sys/un.h>

struct listener {
    uv_poll_t poll;
    uv_timer_t pause;
    int fd;
    bool owns_path;
    char path[sizeof(struct sockaddr_un)];
    void (*accepted)(struct listener *listener, int fd);
};

/* With no `path`, takes the one that this user's clients look for. */
int listener_open(struct listener *listener, struct loop *loop, const char *path,
                  void (*accepted)(struct listener *listener, int fd),
                  struct kiln_failure *failure);
void listener_close(struct listener *listener);
