#include "client/kctl/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const struct command {
    const char *name, *summary;
    int (*run)(char **words);
} commands[] = {
    { "run", "Run a kernel on values given on the command line", command_run },
    { "build", "Compile a source to a module, and explain the code it gets", command_build },
    { "cuda", "Run a program with Kiln as its CUDA driver and toolkit", command_cuda },
    { "check", "Run a program, and look for races and memory faults in its kernels",
      command_check },
    { "status", "Show the pool, the clients, their streams and the latest errors", command_status },
    { "top", "Watch the pool and its clients", command_top },
    { "cancel", "End the running and queued work of a client", command_cancel },
    { "trace", "Record a timeline for Perfetto", command_trace },
};

static void print_help(FILE *to)
{
    fputs("Usage:\n  kctl COMMAND [OPTION...]\n\n"
          "Runs OpenCL C and CUDA kernels on Kiln, and looks into its daemon.\n\nCommands:\n",
          to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-8s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'kctl COMMAND --help' describes a command, and 'kctl --version' the release.\n"
          "Exit status: 0 for success, 1 for a kernel, build or daemon error, 2 for a wrong\n"
          "command line.\n",
          to);
}

static int dispatch(char **words)
{
    if (!words[0]) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (g_str_equal(words[0], "help") && words[1] && !g_str_equal(words[1], "help"))
        return dispatch((char *[]){ words[1], "--help", NULL });
    if (g_strv_contains((const char *[]){ "--help", "-h", "help", NULL }, words[0])) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(words[0], "--version")) {
        printf("kctl %s\n", kiln_version());
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(words[0], commands[i].name)) {
            g_autofree char *name = g_strconcat("kctl ", words[0], NULL);
            g_set_prgname(name);
            return commands[i].run(words);
        }
    }
    return complain(EXIT_USAGE, "'%s' is not a command; see 'kctl --help'", words[0]);
}

/* GLib would convert its help to the locale's character set, which kctl never sets. */
static void print_unconverted(const char *text)
{
    fputs(text, stdout);
}

int main(int argc, char **argv)
{
    g_set_print_handler(print_unconverted);
    int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_FAILURE, "cannot write to standard output: %s", g_strerror(errno));
    return status;
}
