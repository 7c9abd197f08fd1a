/* Gathers device code and links it, for libnvvm, nvJitLink and the driver API. */
#pragma once

#include "kiln.h"

enum link_outcome {
    LINK_DONE,
    LINK_NO_MEMORY,
    LINK_NO_FILE,
    LINK_FOREIGN, /* Machine code or LTO-IR of NVIDIA's, or no device code at all. */
    LINK_DAMAGED,
    LINK_BAD_SOURCE,
    LINK_FAILED,
};

/* It starts as zeros. */
struct link {
    kiln_module **parts;
    size_t part_count;
    char *log; /* Why calls have failed, or NULL. */
};

/* Leaves it as it started. */
void link_clear(struct link *link);

/* Adds a line to the log, and gives `outcome`. */
__attribute__((format(printf, 3, 4))) enum link_outcome
link_fail(struct link *link, enum link_outcome outcome, const char *format, ...);

enum link_outcome link_add_source(struct link *link, const kiln_source *source);

/* These take an image, PTX, or an object file or archive from kcc. `name` may be NULL. */
enum link_outcome link_add_data(struct link *link, const void *data, size_t size, const char *name);
enum link_outcome link_add_file(struct link *link, const char *path);

/* Gives an image as image_write() does. One of a library may lack definitions. */
struct image_recipe;
enum link_outcome link_write(struct link *link, kiln_module_kind kind,
                             const struct image_recipe *recipe, char **ret, size_t *ret_size);
