/* Where the parts of an installed Kiln find each other. */
#pragma once

#include "config.h"
#include "proto/failure.h"

#include <stdbool.h>

#define KILN_SYSTEM_SOCKET "/run/kiln/kiln.sock"

enum { KILN_SOCKET_PATH_BYTES = 108 };

/* A digest of the sources: it names the per-user socket and keys the compile cache. */
extern const char kiln_build_id[];

/* The path of `relative` in the prefix that holds the file `anchor`, such as "/proc/self/exe".
 * `to_prefix` is the KILN_PREFIX_FROM_ macro of the anchor's folder. The caller frees the result;
 * NULL sets errno. */
char *kiln_installed_path(const char *anchor, const char *to_prefix, const char *relative);

/* The socket of the user's own daemon. Fails unless its folder is private to the user; `create`
 * makes that folder first. */
int kiln_user_socket(bool create, char ret[KILN_SOCKET_PATH_BYTES], struct kiln_failure *failure);
