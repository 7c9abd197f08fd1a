/* Holds a launch against its variant's manifest and the device's limits, and places it. */
#pragma once

#include "daemon/work/command.h"

/* The command's payload has room for the variant's arguments. */
int launch_prepare(struct context *context, const Kiln__Launch *launch, struct command *command,
                   struct kiln_failure *failure);
