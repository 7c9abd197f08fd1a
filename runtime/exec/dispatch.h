/* Takes entries off the ring, one after another, and publishes their ends. */
#pragma once

#include <stdbool.h>

struct worker;

/* Does whatever work there is for a leased worker. False if there was none. */
bool dispatch(struct worker *worker);

/* Whether no entry is running. */
bool dispatch_is_idle(void);

/* Lets other workers into a job that its driver began alone. */
void dispatch_call_helpers(struct worker *worker);
