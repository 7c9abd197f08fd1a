/* opencl-kernels: times kernels of many kinds, written as for a GPU, and checks their results. */
#include "bench/measure.h"
#include "bench/opencl/contest.h"
#include "bench/opencl/platform.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    char *only;
    double scale;
    int samples, rounds;
    gboolean list;
} flags = { .scale = 1, .samples = 9, .rounds = 1 };

static const GOptionEntry entries[] = {
    { "only", 0, 0, G_OPTION_ARG_STRING, &flags.only, "Run just these kernels", "NAME[,NAME...]" },
    { "scale", 0, 0, G_OPTION_ARG_DOUBLE, &flags.scale, "Multiply the work, by up to 16", "N" },
    { "samples", 0, 0, G_OPTION_ARG_INT, &flags.samples, "Timed launches (default: 9)", "N" },
    { "rounds", 0, 0, G_OPTION_ARG_INT, &flags.rounds, "Turns of each runtime (default: 1)", "N" },
    { "list", 0, 0, G_OPTION_ARG_NONE, &flags.list, "Name the kernels", NULL },
    { NULL },
};

static GPtrArray *choose_benchmarks(void)
{
    static const struct benchmark *const kinds[] = { sparse_benchmarks,    integer_benchmarks,
                                                     search_benchmarks,    wavefront_benchmarks,
                                                     transform_benchmarks, image_benchmarks };
    g_auto(GStrv) wanted = g_strsplit(flags.only ? flags.only : "", ",", -1);
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        for (const struct benchmark *each = kinds[i]; each->name; each++)
            if (!*wanted || g_strv_contains((const char **)wanted, each->name))
                g_ptr_array_add(chosen, (void *)each);
    if (chosen->len < g_strv_length(wanted))
        give_up("not all of %s are kernels; see --list", flags.only);
    return chosen;
}

static bool measure_all(const GPtrArray *benchmarks)
{
    bool right = true;
    printf("# %s\nname\tmedian\tbuild_ms\tunit\tcheck\n", platform_open());
    for (guint i = 0; i < benchmarks->len; i++) {
        const struct benchmark *benchmark = benchmarks->pdata[i];
        struct workload work = { .scale = flags.scale, .random = g_rand_new_with_seed(1) };
        benchmark->describe(&work);
        struct timing timing = platform_measure(benchmark->name, &work, flags.samples);
        printf("%s\t%.4f\t%.1f\tms\t%s\n", benchmark->name, timing.run_ms, timing.build_ms,
               timing.right ? "ok" : "WRONG");
        right &= timing.right;
        workload_clear(&work);
    }
    return right;
}

static bool compare_runtimes(char **entrants, const GPtrArray *benchmarks)
{
    for (char **entrant = entrants; *entrant; entrant++) {
        const char *equals = strchr(*entrant, '=');
        if (!equals || !g_file_test(equals + 1, G_FILE_TEST_EXISTS))
            give_up("%s is not NAME=VENDORS_FOLDER", *entrant);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < benchmarks->len; i++)
        g_ptr_array_add(names, (void *)((const struct benchmark *)benchmarks->pdata[i])->name);
    g_autofree char *line =
        g_strdup_printf("/proc/self/exe --scale=%g --samples=%d --only=%s", flags.scale,
                        flags.samples, flags.only ? flags.only : "");
    g_auto(GStrv) command = g_strsplit(line, " ", -1);
    return hold_contest(entrants, command, names, flags.rounds);
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) options = g_option_context_new("[NAME=VENDORS_FOLDER...]");
    g_option_context_set_summary(
        options, "Times the kernels on the first OpenCL platform, or on each runtime given.\n"
                 "'vs best' is how many times as fast the first runtime is as the best other one.");
    g_option_context_add_main_entries(options, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(options, &argc, &argv, &error))
        give_up("%s", error->message);
    if (!(flags.scale > 0 && flags.scale <= 16) || flags.samples < 1 || flags.rounds < 1)
        give_up("--scale is above 0 and up to 16, and --samples and --rounds are 1 or more");

    setvbuf(stdout, NULL, _IOLBF, 0);
    g_autoptr(GPtrArray) benchmarks = choose_benchmarks();
    for (guint i = 0; flags.list && i < benchmarks->len; i++)
        puts(((const struct benchmark *)benchmarks->pdata[i])->name);
    bool right =
        flags.list || (argc > 1 ? compare_runtimes(argv + 1, benchmarks) : measure_all(benchmarks));
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
