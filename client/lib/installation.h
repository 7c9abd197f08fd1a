/* The installed tree that this library belongs to. */
#pragma once

#include "config.h"

/* The path of `relative` under its prefix, for the caller to free. NULL sets errno. */
char *kiln_installed_file(const char *relative);
