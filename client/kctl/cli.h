/* What kctl's commands share: exit statuses, messages and option parsing. */
#pragma once

#include "kiln.h"

#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

enum { EXIT_USAGE = 2 };

/* Each takes the words from its own name on, and returns the exit status. */
int command_run(char **words);
int command_build(char **words);
int command_status(char **words);
int command_top(char **words);
int command_check(char **words);
int command_cuda(char **words);
int command_cancel(char **words);
int command_trace(char **words);

/* A copy of `text` in which nothing can steer a terminal. */
char *plain_text(const char *text);

/* A path under the prefix that kctl is installed in, for the caller to g_free(). */
char *path_in_prefix(const char *relative);

/* "s", unless the count is one. */
const char *plural(long long count);

/* Prints one line on standard error and returns `status`. */
int complain(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints the report of the libkiln call that just failed and returns EXIT_FAILURE. */
int complain_of_kiln(void);

/* Sets `error` and returns false. */
bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct usage {
    const char *operands, *summary, *details;
    bool options_first; /* All from the first operand on are operands. */
};

/* Takes the options out of `words`, leaving the command's name and its operands. */
bool parse_options(char ***words, const struct usage *usage, const GOptionEntry *entries);

/* As parse_options(), for a command that takes no operands. */
bool parse_only_options(char **words, const struct usage *usage, const GOptionEntry *entries);

#define SOCKET_OPTION(variable)                                                                    \
    { "socket",   0,                                                                               \
      0,          G_OPTION_ARG_FILENAME,                                                           \
      (variable), "The daemon's socket (default: $KILN_SOCKET, the system's, or your own)",        \
      "PATH" }

/* Whether any number of a list is like the 010 of C, or the 000 of 1,000. */
bool has_leading_zero(const char *numbers);
/* What to append to the refusal of `text`: why it is ambiguous, or "". */
const char *number_advice(const char *text);
/* A decimal number that can be read in only one way. */
bool read_count(const char *text, uint64_t lowest, uint64_t *ret);

struct extents {
    uint32_t count; /* Zero if the option was not given. */
    uint64_t sizes[3];
};

/* `text` may be NULL in each of these: the option was not given, and `ret` is left alone. */
bool parse_extents(const char *option, const char *text, struct extents *ret);
bool parse_count(const char *option, const char *text, uint64_t *ret);
bool parse_seconds(const char *option, const char *text, double *ret);
bool parse_engine(const char *text, kiln_engine *ret);

const char *engine_name(kiln_engine engine);

/* Complains, before the work is done, of a path that could not take its result. NULL passes. */
bool check_output(const char *path);

/* Replaces a file whole, or leaves it as it was. Devices, pipes and "-", which is standard output,
 * are simply written. */
bool write_file(const char *path, const void *bytes, size_t count, GError **error);
