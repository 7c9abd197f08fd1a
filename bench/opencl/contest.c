#include "bench/opencl/contest.h"

#include "bench/measure.h"

#include <math.h>
#include <stdio.h>

enum { LABEL_WIDTH = 14, CELL_WIDTH = 9 };

/* Stores each kernel's time at `stride` from the last. A kernel with no right result keeps NAN. */
static void run_entrant(const char *vendors, char **command, const GPtrArray *names, double *times,
                        size_t stride)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "OCL_ICD_VENDORS", vendors, TRUE);
    g_autofree char *output = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, command, environment, 0, NULL, NULL, &output, NULL, NULL, &error))
        give_up("%s", error->message);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *pattern = g_strdup_printf("^%s\t(\\S+)\t.*\tok$", (char *)names->pdata[i]);
        g_auto(GStrv) parts = g_regex_split_simple(pattern, output, G_REGEX_MULTILINE, 0);
        times[i * stride] = g_strv_length(parts) > 1 ? g_ascii_strtod(parts[1], NULL) : NAN;
    }
}

static double median_if_right(double *times, int rounds)
{
    for (int round = 0; round < rounds; round++)
        if (isnan(times[round]))
            return NAN;
    return median_of(times, rounds);
}

static void print_row(const char *label, const double *cells, size_t count)
{
    printf("%-*s", LABEL_WIDTH, label);
    for (size_t i = 0; i < count; i++) {
        if (isnan(cells[i]))
            printf("  %*s", CELL_WIDTH, "-");
        else
            printf("  %*.2f", CELL_WIDTH, cells[i]);
    }
    putchar('\n');
}

bool hold_contest(char **entrants, char **command, const GPtrArray *names, int rounds)
{
    size_t count = g_strv_length(entrants);
    g_autofree double *times = g_new(double, names->len *count *rounds);
    for (int round = 0; round < rounds; round++)
        for (size_t turn = 0, e = round % count; turn < count; turn++, e = (e + 1) % count)
            run_entrant(strchr(entrants[e], '=') + 1, command, names, &times[e * rounds + round],
                        count * rounds);

    printf("%-*s", LABEL_WIDTH, "run (ms)");
    for (size_t e = 0; e < count; e++)
        printf("  %*.*s", CELL_WIDTH, (int)strcspn(entrants[e], "="), entrants[e]);
    printf("  %*s\n", CELL_WIDTH, "vs best");

    g_autofree double *row = g_new(double, count + 1), *means = g_new0(double, count + 1);
    for (guint i = 0; i < names->len; i++) {
        double best = NAN;
        for (size_t e = 0; e < count; e++) {
            row[e] = median_if_right(&times[(i * count + e) * rounds], rounds);
            best = e ? fmin(best, row[e]) : best;
        }
        row[count] = best / row[0];
        print_row(names->pdata[i], row, count + 1);
        for (size_t e = 0; e <= count; e++)
            means[e] += log(row[e]) / names->len;
    }
    bool right = true;
    for (size_t e = 0; e <= count; e++) {
        means[e] = exp(means[e]);
        right &= e == count || !isnan(means[e]);
    }
    print_row("geomean", means, count + 1);
    return right;
}
