/* What the daemon does for each kind of request. */
#pragma once

#include "daemon/peer/reply.h"

void request_serve(struct client *client, const Kiln__Request *request);
