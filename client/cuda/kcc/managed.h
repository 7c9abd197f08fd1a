/* The runtime maps pages over a __managed__ variable, and knows it in a launch's arguments by its
 * address. So nothing else may lie in its last page, nor start where it ends. */
#pragma once

#include "client/cuda/kcc/build.h"

/* Turns the host's assembly at `path` into an object file there, with a gap after each variable. */
bool assemble_with_gaps(struct build *build, const char *path);
