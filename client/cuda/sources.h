/* What kcc and NVRTC do alike to a source that was written for NVIDIA's compilers. */
#pragma once

#include <stdbool.h>

/* The targets that device code is compiled for, as in sm_60. */
enum { LOWEST_ARCHITECTURE = 60, HIGHEST_ARCHITECTURE = 90 };

/* For a name such as "sm_86". Sources choose their code by it, and a newer one may bring in what
 * Kiln lacks. Below the lowest they would define functions that Kiln has. */
unsigned architecture_named(const char *name);

/* What nvcc lets pass with at most a warning. It ends in NULL. */
extern const char *const lenient_flags[];

/* Whether a folder has a toolkit's own headers, for which Kiln's stand in. */
bool is_toolkit_include(const char *folder);

/* CCCL (Thrust, CUB and libcu++) is open source and comes with nvcc, so programs give no -I for it.
 * Kiln uses the one that is installed. This gives the folder to search, or NULL; the caller free()s
 * it. It has none of a toolkit's own headers. `toolkit` is a folder of those that the options have
 * named, or NULL. */
char *find_cccl(const char *own_prefix, const char *toolkit);
