/* Instruments a kernel for the checker, in three steps of a variant's pipeline.
 * runtime/device/check.h describes the result. */
#pragma once

#include "runtime/compiler/variant/variant.h"

/* Needs the code as clang made it, and keeps what inlining and SROA would lose. */
int kiln_check_mark(struct kiln_variant *variant);

/* Needs the kernel inlined, in registers and with its sites, but not optimised, and its variables
 * not yet placed. Only adds calls of declarations. */
void kiln_check_instrument(struct kiln_variant *variant);

/* Defines those declarations and the tables, and inlines them. */
int kiln_check_finish(struct kiln_variant *variant);
