/* The Python literals that a .npy header is written in. */
#pragma once

#include "client/kctl/json.h"

/* Reads dicts, lists, tuples, strings, booleans and numbers from 0 up. Strings keep their escapes.
 * Gives NULL unless `text` is exactly one literal. */
json_t *python_literal_parse(const char *text);
