/* What a command line asks for. */
#pragma once

#include "client/cuda/sources.h"

#include <glib.h>
#include <stdbool.h>

enum { KCC_EXIT_FAILURE = 1, KCC_EXIT_USAGE = 2 };

enum goal {
    GOAL_LINK,
    GOAL_RUN,
    GOAL_COMPILE,
    GOAL_DEVICE_CODE,
    GOAL_PREPROCESS,
    GOAL_ARCHIVE,
    GOAL_DEVICE_LINK,
    GOAL_HELP,
    GOAL_VERSION,
    GOAL_TOOLKIT,
};

/* The lists own their strings. */
struct invocation {
    enum goal goal;
    GPtrArray *inputs;
    GPtrArray *source_flags; /* For every source, and both sides of a .cu file. */
    GPtrArray *device_flags;
    GPtrArray *host_flags; /* For the host's compiler, also when it links. */
    GPtrArray *dependency_flags;
    GPtrArray *link_flags;
    GPtrArray *run_arguments;
    char *output, *output_folder;
    char *standard, *language;
    const char *device_form; /* For GOAL_DEVICE_CODE: "cubin", "fatbin" or "ptx". */
    char *toolkit;           /* A folder of NVIDIA's headers that was named, and is left out. */
    unsigned architecture;   /* The highest that was named, such as 75. */
    bool relocatable, forward_unknown, verbose, dry_run, has_terminal;
};

void invocation_init(struct invocation *invocation);
void invocation_done(struct invocation *invocation);

/* These print why they fail. */
bool invocation_parse(struct invocation *invocation, char **arguments);
/* Gives the exit status. */
int invocation_run(const struct invocation *invocation);

void print_usage(void);

/* Prints "kcc: error: ..." and returns false. */
G_GNUC_PRINTF(1, 2) bool complain(const char *format, ...);

static inline void add_word(GPtrArray *list, const char *word)
{
    g_ptr_array_add(list, g_strdup(word));
}
