/* What the rest of the library needs of a module. */
#pragma once

#include "kiln.h"
#include "proto/module.pb-c.h"

const Kiln__Module *kiln_module_message(const kiln_module *module);
void kiln_module_retain(kiln_module *module);

/* A kernel's native code, from the cache or else from the compiler. The caller frees it with
 * kiln__variant__free_unpacked(). With ENGINE_DEFAULT, a kernel that simd cannot take gets fibers.
 * The manifest's key says what was really built: fibers code takes any block. */
kiln_code kiln_module_variant(kiln_module *module, size_t kernel_index, const Kiln__VariantKey *key,
                              Kiln__Variant **ret);
