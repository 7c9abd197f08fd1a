#include "tests/daemon/messages.h"

#include "proto/cpu.h"
#include "runtime/device/abi.h"
#include "tests/daemon/native.h"

#include <stddef.h>

Kiln__Command *native_launch(struct native_launch *storage, uint64_t variant, uint64_t buffer,
                             uint32_t action, uint32_t value)
{
    Kiln__Argument *arguments = storage->arguments;
    *storage = (struct native_launch){
        .command = *COMMAND(LAUNCH, .launch = &storage->launch),
        .launch = *MESSAGE(Launch, launch, .variant = variant, .n_grid = 1, .grid = storage->grid,
                           .n_block = 1, .block = storage->block, .n_arguments = 3,
                           .arguments = storage->listed),
        .arguments = { *ARGUMENT(BUFFER, .buffer = buffer),
                       *ARGUMENT(VALUE, .value = { 4, (uint8_t *)&storage->action }),
                       *ARGUMENT(VALUE, .value = { 4, (uint8_t *)&storage->value }) },
        .listed = { &arguments[0], &arguments[1], &arguments[2] },
        .action = action,
        .value = value,
        .grid = { 1, 1, 1 },
        .block = { 1, 1, 1 },
    };
    return &storage->command;
}

#define PARAMETER(type, field)                                                                     \
    *MESSAGE(Parameter, parameter, .kind = KILN__PARAMETER__KIND__##type, .name = #field,          \
             .offset = offsetof(struct native_arguments, field),                                   \
             .size = sizeof((struct native_arguments){ 0 }.field))

Kiln__Manifest *native_manifest(uint64_t library_bytes)
{
    static Kiln__Parameter parameters[3],
        *listed[] = { parameters, parameters + 1, parameters + 2 };
    static Kiln__VariantKey key;
    static Kiln__Manifest manifest;
    parameters[0] = PARAMETER(POINTER, word);
    parameters[1] = PARAMETER(VALUE, action);
    parameters[2] = PARAMETER(VALUE, value);
    key = *MESSAGE(VariantKey, variant_key, .engine = KILN__ENGINE__ENGINE_FIBERS,
                   .cpu = (char *)kiln_cpu_name());
    manifest = *MESSAGE(Manifest, manifest, .abi_version = KILN_ABI_VERSION, .kernel = "native",
                        .key = &key, .n_parameters = 3, .parameters = listed,
                        .argument_bytes = sizeof(struct native_arguments), .stack_bytes = 65536,
                        .library_bytes = library_bytes);
    return &manifest;
}
