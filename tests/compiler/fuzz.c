/* A libFuzzer target for kiln_module_open(). The stored modules are its seeds. */
#include "client/lib/module.h"
#include "proto/cleanup.h"

#include <string.h>
#include <xxhash.h>

enum { HASH_OFFSET = 8, HEADER_BYTES = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reads all that a caller may, and checks what the program loader relies on. */
static void use(const kiln_module *module)
{
    const kiln_module_info *info = kiln_module_describe(module);
    for (size_t i = 0; i < info->kernel_count; i++) {
        size_t index;
        (void)kiln_module_find(module, info->kernels[i]->name, &index);
        (void)kiln_module_find(module, info->kernels[i]->attributes, &index);
    }
    const Kiln__Module *message = kiln_module_message(module);
    for (size_t i = 0; i < message->n_relocations; i++)
        if (message->globals_bytes < sizeof(uint64_t) ||
            message->relocations[i] > message->globals_bytes - sizeof(uint64_t))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    KILN_AUTO_FREE uint8_t *bytes = memcpy(malloc(size ? size : 1), data, size);
    /* No mutation would get past the hash by itself. */
    if (size >= HEADER_BYTES) {
        uint64_t hash = XXH3_64bits(bytes + HEADER_BYTES, size - HEADER_BYTES);
        memcpy(bytes + HASH_OFFSET, &hash, sizeof hash);
    }
    kiln_module *module;
    if (kiln_module_open(bytes, size, &module) == KILN_OK) {
        use(module);
        kiln_module_release(module);
    }
    return 0;
}
