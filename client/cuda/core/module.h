/* Device code that is loaded in a context, with its own variables, and its functions. */
#pragma once

#include "client/cuda/core/context.h"

typedef struct CUmod_st *CUmodule;

/* What the calls from before CUDA 4 have set for a function's next launch. */
struct staged_launch {
    dim3 block;
    unsigned shared_bytes;
    size_t argument_bytes;
    char arguments[4096];
};

typedef struct CUfunc_st {
    struct handle handle;
    CUmodule module; /* Whoever keeps a function retains that. */
    kiln_kernel *kernel;
    const kiln_signature *signature;
    size_t argument_bytes;
    int max_dynamic_shared_bytes, carveout;
    bool large_clusters;
    unsigned own_attributes;      /* A bit for each that was set on it, and not on its kernel. */
    struct refusals refusals;     /* Of its launches. */
    struct staged_launch *staged; /* NULL until it is needed. */
} *CUfunction;

struct CUmod_st {
    struct handle handle;
    kiln_program *program;
    const kiln_module *code;
    int architecture;
    CUfunction *functions; /* For each kernel of the code, once it has been asked for. */
    bool is_of_library;
    CUmodule next; /* In that library. */
};

cudaError_t module_load(CUcontext context, kiln_module *code, int architecture, CUmodule *ret);
cudaError_t module_check(CUmodule module);
cudaError_t module_unload(CUmodule module);

/* Programs probe for names, so these two print nothing for cudaErrorSymbolNotFound. */
cudaError_t module_function(CUmodule module, const char *name, CUfunction *ret);
/* Both results may be NULL. */
cudaError_t module_global(CUmodule module, const char *name, void **ret_address, size_t *ret_size);

/* Only by its whole symbol. */
bool code_has_kernel(const kiln_module *code, const char *symbol, size_t *ret_index);

cudaError_t module_function_at(CUmodule module, size_t index, CUfunction *ret);

void function_reset_attributes(CUfunction function);

bool is_function(const void *handle);
