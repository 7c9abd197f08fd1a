/* One run of the compiler. The process ends with it, so what goes into the reply is never freed. */
#pragma once

#include "proto/compile.pb-c.h"
#include "runtime/compiler/llvm.h"

struct kiln_build {
    LLVMContextRef context;
    GString *log;                /* Messages with their own file and line. */
    struct kiln_failure failure; /* Its sentence stays empty if the log says it all. */
    GPtrArray *dependencies;     /* Of Kiln__Dependency. */
    GPtrArray *included;         /* The source's files, by the names that its messages use. */
    uint64_t frame_bytes;        /* The sum of the stack frames that code generation laid out. */
};

/* A message of the protocol with its defaults, such as KILN_NEW(Kiln__Site, KILN__SITE__INIT). */
#define KILN_NEW(type, initializer) ((type *)g_memdup2(&(type)initializer, sizeof(type)))

void kiln_build_init(struct kiln_build *build);

/* Logs an error at the source line of `instruction`, which may be NULL, and returns BUILD. */
__attribute__((format(printf, 3, 4))) int
kiln_error_at(struct kiln_build *build, LLVMValueRef instruction, const char *format, ...);

/* The path of a file in Kiln's data folder. */
char *kiln_data_path(const char *name);

/* The functions' bodies are read only if the module is linked into one that needs them. */
int kiln_read_lazily(struct kiln_build *build, const void *bitcode, size_t size,
                     LLVMModuleRef *ret);
int kiln_read_bitcode(struct kiln_build *build, const void *bitcode, size_t size,
                      LLVMModuleRef *ret);
ProtobufCBinaryData kiln_write_bitcode(LLVMModuleRef module);

/* Consumes `part`. The build of their context gets the reason for a failure. */
int kiln_link_into(LLVMModuleRef module, LLVMModuleRef part);
