/* NumPy's .npy files, formats 1 to 3, as numpy.lib.format describes them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { NPY_MAX_DIMENSIONS = 64 };

/* An array in C order and this machine's byte order. */
struct npy {
    char kind; /* NumPy's letter: b, i, u, f, c for complex, or V for a record. */
    size_t item_size;
    char *fields; /* A record's fields, as a Python literal, or NULL. */
    unsigned dimensions;
    size_t shape[NPY_MAX_DIMENSIONS];
    uint8_t *data;
    size_t size; /* In bytes. */
};

void npy_clear(struct npy *array);

/* `ret` starts zeroed, and needs npy_clear() whatever the result. */
bool npy_load(const char *path, struct npy *ret, GError **error);
bool npy_save(const char *path, const struct npy *array, GError **error);

/* NumPy's name for the type, such as "float32". The caller frees it. */
char *npy_dtype_name(const struct npy *array);
