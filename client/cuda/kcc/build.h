/* The steps of a build. Each prints why it fails. */
#pragma once

#include "client/cuda/kcc/command.h"

/* With -rdc, a file's object defines a symbol of this and its tag. */
#define FILE_SYMBOL_PREFIX "__kiln_file_"

enum kind { KIND_CUDA, KIND_C, KIND_CXX, KIND_FOR_LINKER };

struct build {
    const struct invocation *invocation;
    char *folder; /* Temporary. */
    GPtrArray *temporaries;
    GPtrArray *objects;
    char tag[17]; /* With -rdc, that of the file at hand. */
};

/* A new path whose file is removed when the build ends. */
const char *temporary(struct build *build, const char *extension);

/* The caller g_free()s the text. */
char *read_text(const char *path);
/* A negative `length` is up to the NUL. */
bool write_text(const char *path, const char *text, gssize length);

/* Where a result goes that the command line may not have named. The caller g_free()s it. */
char *output_path(const struct invocation *invocation, const char *default_name);

/* A NULL `output` is standard output. */
bool compile(struct build *build, const char *input, enum kind kind, const char *output);

/* Gives kcc's exit status, which with --run is the program's. */
int link_and_run(const struct build *build);
bool archive(const struct build *build);

/* The runtime links device code when the program starts, so this object only asks for files. */
bool link_device_code(const struct invocation *invocation);
