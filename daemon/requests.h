/* What the daemon does for each kind of request. */
#pragma once

#include "daemon/client.h"

void request_serve(struct client *client, const Kiln__Request *request);
