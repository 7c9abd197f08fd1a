/* Happens-before. */
#pragma once

#include "runtime/exec/check/objects.h"
#include "runtime/exec/check/timeline.h"

struct finding;

/* In the launch's first unit. */
void order_begin(void);

void order_fence(void);

/* For an atomic or volatile access with these flags. A write after a fence makes the place a flag,
 * and whoever reads a flag comes after all that preceded the fence. */
void order_through_flag(const struct place *place, uint32_t flags);
bool order_is_flag(const struct place *place);

/* Whether a record happened before the running unit. */
bool order_precedes(uint64_t record, enum kiln_check_space space);
bool order_is_same_warp(uint64_t record);

/* Tells a race who made the record, and what might have ordered it. */
void order_explain(uint64_t record, enum kiln_check_space space, struct finding *race);
