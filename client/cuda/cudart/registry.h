/* The kernels and variables that a program's object files register as it starts, by the addresses
 * that its host code has for them. A module is loaded at its first use. */
#pragma once

#include "client/cuda/cudart/session.h"

struct function {
    kiln_kernel *kernel;
    const kiln_signature *signature;
    int architecture;
    int max_dynamic_shared_bytes, carveout;
    bool large_clusters;
    struct refusals refusals; /* Of its launches. */
};

cudaError_t registry_function(const void *stub, struct function **ret);
cudaError_t registry_variable(const void *shadow, char **ret_address, size_t *ret_size);

/* Gives every variable its first value again. */
cudaError_t registry_reset(void);

/* What the code that clang generates calls. It passes further arguments, which are not needed. */
struct fat_binary {
    int magic, version;
    const void *image;
};

#pragma GCC visibility push(default)
void *__cudaRegisterFatBinary(const struct fat_binary *binary);
void __cudaRegisterFunction(void *handle, const void *stub, char *unused, const char *symbol);
void __cudaRegisterVar(void *handle, char *shadow, char *unused, const char *symbol);
void __cudaRegisterFatBinaryEnd(void *handle);
void __cudaUnregisterFatBinary(void *handle);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream);
/* And kiln/program.h. */
void __kilnRegisterManagedPages(char *start, char *end);
#pragma GCC visibility pop
