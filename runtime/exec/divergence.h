/* Says why a barrier cannot complete. All these fail the job. */
#pragma once

#include "runtime/exec/fiber.h"

void diverge_at_barriers(const struct fiber *fiber, const struct fiber *other);
void diverge_in_block(struct kiln_unit *unit, uint32_t site, uint32_t other_site);
void diverge_alone(struct kiln_unit *unit, uint32_t count, uint32_t site);
void diverge_stuck(const struct team *team, const struct fiber *elsewhere);
