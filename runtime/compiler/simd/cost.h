/* Estimates the cycles that an out-of-order CPU spends on one chunk of a phase. */
#pragma once

#include "runtime/compiler/simd/plan.h"

/* `lanes` is the layout's, or one to ask what scalar code would cost. */
GArray *cost_measure(const struct simd_plan *plan, const struct flow *flow, unsigned lanes);
double cost_cycles(const struct simd_plan *plan, GArray *measured, unsigned across, unsigned down);

/* What masks add for each unit in loops of uneven length, however many vectors run together. */
double cost_lane_tests(const struct simd_plan *plan, const struct flow *flow);
