/* The launches that a client posts to its streams' direct queues. The daemon looks there whenever
 * it is awake for the context, and before any request. It only counts those that have succeeded by
 * then. The others become commands like any, so that they are cancelled, fail, spoil buffers and
 * keep them alive by the same rules. */
#pragma once

#include "daemon/work/context.h"

void direct_adopt(struct context *context);

int direct_name_event(struct context *context, const Kiln__NameEvent *request,
                      struct kiln_failure *failure);
