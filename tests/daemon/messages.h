/* Short ways to write the protocol's messages. */
#pragma once

#include "proto/kiln.pb-c.h"

#define MESSAGE(type, name, ...)                                                                   \
    (&(Kiln__##type){ PROTOBUF_C_MESSAGE_INIT(&kiln__##name##__descriptor), __VA_ARGS__ })

#define REQUEST(kind, ...)                                                                         \
    MESSAGE(Request, request, .kind_case = KILN__REQUEST__KIND_##kind, __VA_ARGS__)
#define COMMAND(kind, ...)                                                                         \
    MESSAGE(Command, command, .kind_case = KILN__COMMAND__KIND_##kind, __VA_ARGS__)
#define ARGUMENT(kind, ...)                                                                        \
    MESSAGE(Argument, argument, .kind_case = KILN__ARGUMENT__KIND_##kind, __VA_ARGS__)

#define HELLO                                                                                      \
    REQUEST(HELLO,                                                                                 \
            .hello = MESSAGE(Hello, hello, .version = KILN__VERSION__VERSION_1, .name = "peer"))
#define SUBMIT(id, command)                                                                        \
    REQUEST(SUBMIT, .submit = MESSAGE(Submit, submit, .stream = (id), .n_commands = 1,             \
                                      .commands = (Kiln__Command *[]){ command }))
#define CREATE_BUFFER(...)                                                                         \
    REQUEST(CREATE_BUFFER, .create_buffer = MESSAGE(CreateBuffer, create_buffer, __VA_ARGS__))
#define REGION(...) MESSAGE(Region, region, __VA_ARGS__)
#define ROW(bytes) MESSAGE(Extent, extent, .row_bytes = (bytes), .rows = 1, .slices = 1)

/* A launch of the variant in native.h on one unit, with all that it points to. */
struct native_launch {
    Kiln__Command command;
    Kiln__Launch launch;
    Kiln__Argument arguments[3], *listed[3];
    uint32_t action, value;
    uint64_t grid[3], block[3];
};

Kiln__Command *native_launch(struct native_launch *storage, uint64_t variant, uint64_t buffer,
                             uint32_t action, uint32_t value);

/* That variant's, for a test to change. Each call makes it anew, in the same place. */
Kiln__Manifest *native_manifest(uint64_t library_bytes);
