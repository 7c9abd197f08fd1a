/* What the search for polling loops needs to know of their reads. */
#pragma once

#include "runtime/compiler/variant/loops.h"

/* An atomic or volatile read of memory that is not private. */
bool kiln_is_fresh_read(LLVMValueRef instruction);

/* The set of such reads in the loop, less those that bring progress by themselves. */
GHashTable *kiln_polled_reads(const struct kiln_loop *loop);
