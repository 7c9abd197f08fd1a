/* Validates the commands that move bytes, and fills in `command` for them. */
#pragma once

#include "daemon/work/command.h"

int transfer_prepare_copy(const struct context *context, const Kiln__Copy *copy,
                          struct command *command, struct kiln_failure *failure);
int transfer_prepare_fill(const struct context *context, const Kiln__Fill *fill,
                          struct command *command, struct kiln_failure *failure);
int transfer_prepare_write(const struct context *context, const Kiln__Write *write,
                           struct command *command, struct kiln_failure *failure);
int transfer_prepare_read(const struct context *context, const Kiln__Read *read,
                          struct command *command, struct kiln_failure *failure);
int transfer_prepare_host_step(const struct context *context, const Kiln__HostStep *step,
                               struct command *command, struct kiln_failure *failure);
