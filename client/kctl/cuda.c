/* kctl cuda: runs a program with Kiln as its CUDA toolkit and driver. */
#include "client/kctl/cuda.h"

#include "client/kctl/cli.h"
#include "client/kctl/json.h"
#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define CAPABILITY "KILN_COMPUTE_CAPABILITY"

enum joining {
    REPLACE,
    PREPEND,  /* To a list that colons part. */
    FALL_BACK /* The user's own value stays. */
};

/* A value that starts with a slash is a path in the toolkit's folder. */
static const struct variable {
    const char *name, *value;
    enum joining joining;
} variables[] = {
    { "PATH", "/bin", PREPEND },
    { "LD_LIBRARY_PATH", "/lib64", PREPEND },
    { "LD_PRELOAD", "/lib64/libkiln-first.so", PREPEND },
    /* AddressSanitizer will not start behind a preloaded library, even one that replaces nothing.
     */
    { "ASAN_OPTIONS", "verify_asan_link_order=0", PREPEND },
    { "CUDA_HOME", "/", REPLACE },
    { "CUDA_PATH", "/", REPLACE },
    /* Triton brings NVIDIA's assembler, and asks ldconfig for the driver. */
    { "TRITON_PTXAS_PATH", "/bin/ptxas", REPLACE },
    { "TRITON_LIBCUDA_PATH", "/lib64", REPLACE },
    /* For the lines of Numba's kernels. */
    { "PYTHONPATH", "/python", PREPEND },
    /* At 9.0 compilers write wgmma and tensor copies. */
    { CAPABILITY, "8.9", FALL_BACK },
};

static struct {
    gboolean prints, as_json;
    char *capability;
} flags;

static const GOptionEntry entries[] = {
    { "capability", 0, 0, G_OPTION_ARG_STRING, &flags.capability,
      "The compute capability to report (default: $" CAPABILITY ", or 8.9)", "X.Y" },
    { "env", 0, 0, G_OPTION_ARG_NONE, &flags.prints,
      "Print the variables as commands for a shell, and run nothing", NULL },
    { "json", 0, 0, G_OPTION_ARG_NONE, &flags.as_json,
      "With --env, print them as the \"env\" of a notebook's kernel.json", NULL },
    { NULL },
};

static char *own_value(const struct variable *variable, const char *toolkit)
{
    if (variable->value[0] != '/')
        return g_strdup(variable->value);
    /* That list is also parted by spaces. A bare name is found through LD_LIBRARY_PATH. */
    if (g_str_equal(variable->name, "LD_PRELOAD") && strchr(toolkit, ' '))
        return g_path_get_basename(variable->value);
    return g_canonicalize_filename(variable->value + 1, toolkit);
}

/* Names it only once, however often it is done. */
static char *prepended(const char *first, const char *list)
{
    GString *joined = g_string_new(first);
    g_auto(GStrv) items = g_strsplit(list, ":", -1);
    for (char **item = items; *item; item++)
        if (!g_str_equal(*item, first))
            g_string_append_printf(joined, ":%s", *item);
    return g_string_free(joined, false);
}

bool put_cuda_first(void)
{
    g_autofree char *toolkit = path_in_prefix(KILN_LIBDIR "/kiln/cuda");
    if (strchr(toolkit, ':'))
        return complain(false, "%s cannot be put on a search path, since it has a colon", toolkit);
    for (const struct variable *at = variables; at < variables + G_N_ELEMENTS(variables); at++) {
        const char *old = g_getenv(at->name) ?: "";
        g_autofree char *own = own_value(at, toolkit);
        g_autofree char *value = at->joining == PREPEND ? prepended(own, old) : g_strdup(own);
        g_setenv(at->name, value, at->joining != FALL_BACK || !*old);
    }
    return true;
}

static void print_commands(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *quoted = g_shell_quote(g_getenv(variables[i].name));
        printf("export %s=%s\n", variables[i].name, quoted);
    }
}

static int print_object(void)
{
    g_autoptr(json_t) object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (json_object_set_new(object, variables[i].name,
                                json_string(g_getenv(variables[i].name))))
            return complain(EXIT_FAILURE, "%s is not UTF-8, which JSON needs", variables[i].name);
    g_autofree char *text = json_dumps(object, JSON_INDENT(2));
    puts(text);
    return EXIT_SUCCESS;
}

int command_cuda(char **words)
{
    static const struct usage usage = {
        "(-- PROGRAM [ARGUMENT...] | --env)",
        "Runs a program, unchanged, so that it and its children find Kiln's CUDA driver, "
        "libraries\n"
        "and compilers before any of NVIDIA's.",
        "The exit status is the program's.\n",
        .options_first = true,
    };
    g_auto(GStrv) operands = g_strdupv(words);
    if (!parse_options(&operands, &usage, entries))
        return EXIT_USAGE;
    char **program = operands + 1 + (g_strcmp0(operands[1], "--") == 0);
    if (flags.prints == (*program != NULL) || (flags.as_json && !flags.prints))
        return complain(EXIT_USAGE, "cuda needs either a PROGRAM or --env; see 'kctl cuda --help'");
    if (flags.capability &&
        !g_regex_match_simple("^([678]\\.\\d|9\\.0)\\z", flags.capability, G_REGEX_RAW, 0))
        return complain(EXIT_USAGE, "--capability is '%s', but must be from 6.0 to 9.0",
                        flags.capability);
    if (flags.capability)
        g_setenv(CAPABILITY, flags.capability, true);
    if (!put_cuda_first())
        return EXIT_FAILURE;
    if (flags.as_json)
        return print_object();
    if (flags.prints) {
        print_commands();
        return EXIT_SUCCESS;
    }
    execvp(program[0], program);
    return complain(EXIT_USAGE, "cannot run %s: %s", program[0], g_strerror(errno));
}
