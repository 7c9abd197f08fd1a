/* Device code that belongs to no context. It becomes a module in each context that uses it, and its
 * kernels become functions there. */
#pragma once

#include "client/cuda/core/function.h"
#include "client/cuda/image.h"

/* A variable that the program also knows by an address of its own. */
struct managed {
    char *shadow;
    const struct kiln_image_header *image;
    const char *name;
    struct managed *next;
};

typedef struct CUlib_st {
    struct handle handle;
    const struct kiln_image_header **images; /* What `code` is made from, at its first use. */
    size_t image_count;
    bool links; /* They were compiled apart. */
    kiln_module *code;
    int architecture;
    cudaError_t error; /* Why it cannot be loaded. */
    CUmodule modules;
    struct CUkern_st **kernels; /* For each kernel of the code, once it has been asked for. */
    /* With any of these, all contexts share the primary one's module. */
    struct managed *managed;
    struct CUlib_st *prev, *next;
} *CUlibrary;

typedef struct CUkern_st {
    struct handle handle;
    CUlibrary library;
    size_t index;
    struct kernel_attributes attributes; /* For its functions in all contexts. */
} *CUkernel;

/* Takes the code, also if it fails. With NULL, images are added later. */
cudaError_t library_create(kiln_module *code, int architecture, CUlibrary *ret);
cudaError_t library_check(CUlibrary library);
cudaError_t library_destroy(CUlibrary library);

/* These two keep their pointers. An image makes its kernels and modules void. */
cudaError_t library_add_image(CUlibrary library, const struct kiln_image_header *image);
cudaError_t library_add_managed(CUlibrary library, struct managed variable);

/* The program may touch those at any time, so they cannot wait for a first call. Unless the library
 * `is_complete`, a later image may have what its link lacks. */
cudaError_t library_load_managed(CUlibrary library, bool is_complete);

cudaError_t library_open(CUlibrary library);

/* NULL is the current context. */
cudaError_t library_module(CUlibrary library, CUcontext context, CUmodule *ret);

/* Prints nothing for cudaErrorSymbolNotFound. */
cudaError_t library_kernel(CUlibrary library, const char *name, CUkernel *ret);
cudaError_t library_kernel_at(CUlibrary library, size_t index, CUkernel *ret);

/* These two take the names that host code has. */
cudaError_t library_host_kernel(CUlibrary library, const struct kiln_image_header *image,
                                const char *name, CUkernel *ret);
cudaError_t module_host_global(CUmodule module, const struct kiln_image_header *image,
                               const char *name, void **ret_address, size_t *ret_size);

cudaError_t kernel_check(CUkernel kernel);
cudaError_t kernel_function(CUkernel kernel, CUcontext context, CUfunction *ret);

/* A copy of its function with the kernel's own attributes. It needs no current context. */
cudaError_t kernel_view(CUkernel kernel, struct CUfunc_st *ret);
cudaError_t kernel_set_attribute(CUkernel kernel, int attribute, int value);

/* Launches and queries take a function, or a kernel in its place. */
cudaError_t function_find(const void *handle, CUcontext context, CUfunction *ret);
bool is_kernel(const void *handle);

void libraries_unload_from(CUcontext context);
cudaError_t libraries_load_managed(void);
