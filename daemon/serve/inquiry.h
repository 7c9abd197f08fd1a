/* Paces requests for the status, which can take the loop a thousand times as long as any other. */
#pragma once

#include "daemon/peer/reply.h"

/* Answers now, or stops reading from the client until its user's turn has come. */
void inquiry_make(struct client *client, uint64_t tag);
/* Its client has gone. */
void inquiry_abandon(struct inquiry *inquiry);
