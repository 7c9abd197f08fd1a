/* loop.cl as a C loop on one thread, which prints its time as `kctl run --time` does. */
#include "bench/measure.h"

#include <stdio.h>
#include <stdlib.h>

static size_t unit;

#define __kernel static
#define __global
#define get_global_id(dimension) unit
#include "loop.cl"

int main(int argc, char **argv)
{
    guint64 units, trips;
    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 1, INT_MAX, &units, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, INT_MAX, &trips, NULL))
        give_up("Usage: one-unit UNITS TRIPS");
    g_autofree uint *numbers = g_new(uint, units);
    for (unit = 0; unit < units; unit++)
        numbers[unit] = unit;

    double start = milliseconds_now();
    for (unit = 0; unit < units; unit++)
        loop(numbers, (int)trips);
    fprintf(stderr, "loop: %.3f ms\n", milliseconds_now() - start);
    return fwrite(numbers, sizeof *numbers, units, stdout) == units ? EXIT_SUCCESS : EXIT_FAILURE;
}
