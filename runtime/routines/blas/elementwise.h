/* cuBLAS's geam and dgmm, which BLAS lacks. */
#pragma once

#include "runtime/routines/blas/tile.h"

void add_matrices(const struct tile *tile);
void scale_vector(const struct tile *tile, struct view x);
void scale_by_diagonal(const struct tile *tile);
