/* The two sides of a .cu file are compiled apart, and __CUDA_ARCH__ lets them read different text.
 * Their kernels must still be the same ones, and take the same bytes. */
#pragma once

#include "client/cuda/kcc/source.h"

/* Adds the aliases that image.h describes, or prints where the sides cannot agree. */
bool reconcile_sides(const struct source *source, GString *aliases);
