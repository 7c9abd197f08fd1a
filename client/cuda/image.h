/* What kcc embeds in an object file for the runtime to find: this header, then a module. */
#pragma once

#include <stdint.h>

#define KILN_IMAGE_MAGIC "KILNCUDA"

struct kiln_image_header {
    char magic[8];
    uint64_t module_bytes;
    uint64_t relocatable; /* Compiled with -rdc, so it must be linked with its like. */
};
