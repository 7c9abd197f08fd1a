/* The JSON of docs/status.md. */
#pragma once

#include "daemon/peer/reply.h"

/* Answers `tag` with all that this client's user may see. */
void status_send(struct client *client, uint64_t tag);
