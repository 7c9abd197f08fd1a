#pragma once

#include "daemon/work/executor.h"

/* Claims cores for what is in the queues, sets it going, and says whether the client may post. */
void publish_work(struct executor *executor);
