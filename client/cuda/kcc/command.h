/* Command lines, as lists that own their words. */
#pragma once

#include "client/cuda/kcc/job.h"

G_GNUC_NULL_TERMINATED void add_words(GPtrArray *list, ...);
void add_list(GPtrArray *list, const GPtrArray *words);

/* Adds `form`, with the pattern's group in it, for each line of `nm FILE` that matches. */
void add_for_symbols(GPtrArray *command, const char *file, const char *pattern, const char *form);

/* Flags that were meant for GCC are no reason for it to fail. */
GPtrArray *new_clang_command(bool cxx);

void show_step(const char *program, const GPtrArray *words);

/* Runs a command, unless this is a dry run, and gives its exit status. */
int status_of(const struct job *job, GPtrArray *command);
