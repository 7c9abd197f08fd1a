/* What kcc puts before each .cu file of a whole program. */
#pragma once

#define __NVCC__ 1

#include <cuda_runtime.h>

/* For comparing the sides, which would otherwise leave out different kernels as unused. */
#ifdef __KILN_LIST_KERNELS
#undef __global__
#define __global__ __attribute__((global, used))
#endif

/* A managed variable has whole pages to itself, so that the runtime can map the device's copy over
 * the program's. kcc pads it in the assembly. */
#ifdef __x86_64__
#define __KILN_PAGE_BYTES 4096
#else
#define __KILN_PAGE_BYTES 65536
#endif
#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __device__ __align__(__KILN_PAGE_BYTES)
#else
#define __managed__ __device__ __align__(__KILN_PAGE_BYTES) __attribute__((section("kiln_managed")))

extern "C" {
extern char __start_kiln_managed[] __attribute__((weak, visibility("hidden")));
extern char __stop_kiln_managed[] __attribute__((weak, visibility("hidden")));
void __kilnRegisterManagedPages(char *start, char *end);
}

/* clang registers a file's kernels and variables only after the file's own constructors, which may
 * use them. So its function is also called here, before any constructor of the program's. */
static __attribute__((constructor(99))) void __kiln_register_managed_pages()
{
    __kilnRegisterManagedPages(__start_kiln_managed, __stop_kiln_managed);
}
__asm__(".pushsection .init_array.100,\"aw\",%init_array\n"
        ".balign 8\n.quad __cuda_module_ctor\n.popsection");
#endif

/* Without a kernel or a variable, a file would have no such function. With -rdc it must register
 * even then, since other files may call its device functions. */
#if defined(__CUDACC_RDC__) || !defined(__CUDA_ARCH__)
static __device__ __attribute__((used)) char __kiln_anchor;
#endif

#if defined(__CUDACC_RDC__) && !defined(__CUDA_ARCH__)
/* By this name, a link takes the file out of an archive though no host code needs it. */
char __KILN_FILE_SYMBOL __attribute__((weak));
#endif
