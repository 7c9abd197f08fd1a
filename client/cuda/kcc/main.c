/* kcc: builds whole CUDA programs for Kiln, from the command lines that nvcc takes. */
#include "client/cuda/kcc/job.h"
#include "client/cuda/kcc/toolkit.h"
#include "config.h"

#include <signal.h>
#include <stdio.h>

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kcc: error: %s\n", sentence);
    return false;
}

static int carry_out(const struct job *job)
{
    if (job->goal == GOAL_HELP) {
        print_usage();
    } else if (job->goal == GOAL_VERSION) {
        /* Build scripts look for the release in this form. */
        puts("kcc: Kiln " KILN_VERSION "\nCUDA language and runtime API, release 12.5, V12.5.0");
    } else if (job->goal == GOAL_TOOLKIT) {
        g_autofree char *folder = installed_path(KILN_LIBDIR "/kiln/cuda");
        puts(folder);
    } else {
        return job_run(job);
    }
    return 0;
}

int main(int argc, char **argv)
{
    (void)argc;
    /* A parent may have left it ignored, and then no child could be waited for. */
    (void)signal(SIGCHLD, SIG_DFL);
    drop_toolkit_from_environment();
    __attribute__((cleanup(job_done))) struct job job;
    job_init(&job);
    return job_parse(&job, argv + 1) ? carry_out(&job) : KCC_EXIT_USAGE;
}
