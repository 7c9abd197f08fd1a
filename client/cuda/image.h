/* Kiln's cubin, fatbin, LTO-IR and PTX, and what kcc embeds in an object file for the runtime to
 * find: this header, a module, then the aliases. */
#pragma once

#include "kiln.h"

#include <stdbool.h>

#define KILN_IMAGE_MAGIC "KILNCUDA"
#define IMAGE_SIZE_UNKNOWN SIZE_MAX

struct kiln_image_header {
    char magic[8];
    uint64_t module_bytes;
    uint64_t architecture; /* A tenth of __CUDA_ARCH__. Libraries tune their host code by it. */
    /* Empty unless the file was compiled with -rdc, and must be linked with its like. Then the
     * symbols that are private to the file end in a dot and this. */
    char tag[20];
    /* Kernels that host and device code have different symbols for: the host's and then the
     * device's, each with a NUL. */
    uint32_t alias_bytes;
};

struct image_recipe {
    unsigned architecture;
    bool as_text;              /* In the place of PTX, which programs handle as a string. */
    const char *tag, *aliases; /* Each may be NULL. */
    size_t alias_bytes;
};

/* The caller free()s the result, which is NULL for lack of memory. A NUL follows it, and is not
 * counted. */
char *image_write(const kiln_module *module, const struct image_recipe *recipe, size_t *ret_size);

enum image_outcome {
    IMAGE_OPENED,
    IMAGE_FOREIGN, /* Not Kiln's: real PTX, perhaps. */
    IMAGE_UNSIZED, /* A bare module, which does not say where it ends. */
    IMAGE_CUT_SHORT,
    IMAGE_DAMAGED, /* kiln_last_report() says how. */
    IMAGE_NO_MEMORY,
};

/* Opens an image of either form or a bare module, whose architecture is zero. The caller releases
 * the module. */
enum image_outcome image_open(const void *data, size_t size, kiln_module **ret,
                              unsigned *ret_architecture);

/* Whether foreign data looks like PTX, which may then be compiled as `*ret` says. */
bool image_is_ptx(const void *data, size_t size, const char *name, kiln_source *ret);
