#pragma once

#include "runtime/exec/fiber.h"

void gang_begin(struct gang *gang, uint32_t teams);
void gang_arrive_at_object(struct fiber *fiber);

/* Makes ready the fibers that other teams have released. */
void gang_collect(struct team *team);

/* For a team with nothing ready. False if nothing ever will be; then `*ret_other` is a fiber of
 * another team that waits at the grid barrier, or NULL. */
bool gang_wait(struct team *team, const struct fiber **ret_other);
void gang_leave(struct gang *gang);
