/* printf for OpenCL C and CUDA. One call's text is never mixed with another's. */
#pragma once

#include "runtime/exec/job.h"

int32_t print(struct kiln_unit *unit, const char *format, const void *arguments);

/* Sends what the launch printed and is still held. */
void print_end(struct job *job);
