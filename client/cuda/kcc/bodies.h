/* nvcc's host pass leaves out the bodies of device functions, so they may use what only the
 * device's side has. clang checks them on both sides, and is given copies without those that it
 * stumbles on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Empties each device function that `messages` has a place in. `mended` maps real paths to texts,
 * and gains the files that change. False if none does. */
bool drop_device_bodies(const char *messages, GHashTable *mended);

/* Silences each warning that a device function lacks a `return`, unless the device's side has it
 * too: the statement may stand under `#ifdef __CUDA_ARCH__`. Otherwise as above. */
bool close_device_bodies(const char *messages, const char *device_messages, GHashTable *mended);

/* Whether the host's side uses a function that was emptied. The messages from before say why. */
bool misses_a_body(const char *messages);
