/* A connection's life. */
#pragma once

#include "daemon/peer/reply.h"

/* Takes `fd`. */
void client_open(struct server *server, int fd);
/* Ends its context too. `failure` is its last reply, or NULL. */
void client_close(struct client *client, const struct kiln_failure *failure);
