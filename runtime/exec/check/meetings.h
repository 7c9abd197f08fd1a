/* Follows the units as they start and take turns. */
#pragma once

#include "runtime/device/abi.h"

/* Replaces the services at which units wait by ones that also note what that orders. */
void meetings_watch(struct kiln_services *services);

/* Stands in for the variant's entry. */
void meetings_enter(struct kiln_unit *unit, uint32_t count);
