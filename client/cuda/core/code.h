/* Opens the device code that a program loads by itself: what kcc or kctl wrote, or PTX. */
#pragma once

#include "client/cuda/core/session.h"

struct code {
    kiln_module *module; /* The caller releases it. */
    int architecture;
    /* From the caller: the program's buffer for errors in PTX, or NULL. */
    char *log;
    size_t log_room;
    void **log_length;
};

cudaError_t code_from_memory(const void *data, struct code *ret);

/* This may also be a bare module, which does not say where it ends. */
cudaError_t code_from_file(const char *path, struct code *ret);
