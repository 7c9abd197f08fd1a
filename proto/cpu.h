/* The instruction set that variants are built for. */
#pragma once

/* This machine's, as LLVM's name of a level and then any further features, such as "x86-64-v3" or
 * "x86-64-v2,+avx". It never names a model. $KILN_CPU stands in for it. */
const char *kiln_cpu_name(void);

/* The width of that instruction set's vector registers. */
unsigned kiln_cpu_vector_bytes(const char *name);
