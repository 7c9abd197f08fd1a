/* What kcc puts before each .cu file of a whole program. */
#pragma once

#define __NVCC__ 1

#include <cuda_runtime.h>

/* A managed variable has whole pages to itself, so that the runtime can map the device's copy over
 * the program's. The assembler pads the last one. */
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

#define __KILN_PAD_TO(bytes) __KILN_PAD_TO_TEXT(bytes)
#define __KILN_PAD_TO_TEXT(bytes)                                                                  \
    ".pushsection kiln_managed,\"aw\"\n.subsection 1\n.balign " #bytes "\n.popsection"
__asm__(__KILN_PAD_TO(__KILN_PAGE_BYTES));

extern "C" {
extern char __start_kiln_managed[] __attribute__((weak, visibility("hidden")));
extern char __stop_kiln_managed[] __attribute__((weak, visibility("hidden")));
void __kilnRegisterManagedPages(char *start, char *end);
}

/* Runs before the file's variables are registered. */
static __attribute__((constructor(101))) void __kiln_register_managed_pages()
{
    __kilnRegisterManagedPages(__start_kiln_managed, __stop_kiln_managed);
}
#endif

#ifdef __CUDACC_RDC__
/* clang registers no file that has only device functions, but other files may call them. */
static __device__ __attribute__((used)) char __kiln_anchor;
#ifndef __CUDA_ARCH__
/* By this name, a link takes the file out of an archive though no host code needs it. */
char __KILN_FILE_SYMBOL __attribute__((weak));
#endif
#endif
