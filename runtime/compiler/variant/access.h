#pragma once

#include "runtime/compiler/variant/variant.h"

/* Notes in the manifest which memory the wrapped and inlined kernel reads and writes. */
void kiln_find_accesses(struct kiln_variant *variant);
