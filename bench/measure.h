/* What the benchmarks share. */
#pragma once

#include <glib.h>

/* Says why on standard error, and ends the program. */
G_NORETURN void give_up(const char *format, ...) G_GNUC_PRINTF(1, 2);

double milliseconds_now(void);

/* Sorts the values. */
double median_of(double *values, size_t count);
