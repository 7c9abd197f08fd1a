/* A program of NVRTC's, and what its latest compile gave. */
#pragma once

#include "client/cuda/libraries/nvrtc/words.h"
#include "kiln.h"
#include "nvrtc.h"

enum output_kind {
    OUTPUT_LOG,
    OUTPUT_PTX,
    OUTPUT_CUBIN,
    OUTPUT_LTO_IR,
    OUTPUT_OPTIX_IR,
    OUTPUT_KINDS
};

struct output {
    char *bytes;
    size_t size; /* Without the NUL that follows. */
};

struct _nvrtcProgram {         /* NOLINT: programs know it by this name. */
    struct words names, texts; /* The source's, then each header's. */
    struct words expressions;
    int (*cancels)(void *data, void *reserved);
    void *callback_data;

    bool has_been_compiled; /* If only in vain. */
    struct words symbols;   /* For each expression, after a success. */
    struct output outputs[OUTPUT_KINDS];
};

nvrtcResult program_compile(nvrtcProgram program, const char *const *options, size_t count);
void program_clear_results(nvrtcProgram program);
