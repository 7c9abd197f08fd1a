/* What the daemon tells an executor, and does to one that will not listen. */
#pragma once

#include "daemon/work/executor.h"

void executor_send_start(struct executor *executor);

/* Whether it can take the orders for one more command, and those orders. */
bool executor_has_room(const struct executor *executor);
int executor_prepare(struct executor *executor, const struct command *command,
                     struct kiln_failure *failure);

void executor_unload(struct executor *executor, const struct variant *variant);

/* Ends the commands of a cancelled stream that are in the ring. */
void executor_abort(struct executor *executor, struct feed *feed);

/* Kills it. Its commands fail once it is dead, since until then it can still write to buffers. */
__attribute__((format(printf, 2, 3))) void executor_kill(struct executor *executor,
                                                         const char *format, ...);
