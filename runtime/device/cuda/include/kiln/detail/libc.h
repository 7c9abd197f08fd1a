/* The C library's functions that device code may call. Each overloads the host's by its side. */
#pragma once

extern "C" __device__ int printf(const char *, ...);

/* What <assert.h> calls. The line comes from the call itself. With NDEBUG, CCCL declares it
 * anew for both sides, which only a template can stand beside. */
__KILN_REPLACEABLE __KILN_DEVICE __attribute__((noreturn)) void
__assert_fail(const char *condition, const char *, unsigned, const char *)
{
    __kiln_assert_failed(condition);
}

static __KILN_DEVICE void *memcpy(void *to, const void *from, size_t bytes)
{
    return __builtin_memcpy(to, from, bytes);
}

static __KILN_DEVICE void *memset(void *to, int byte, size_t bytes)
{
    return __builtin_memset(to, byte, bytes);
}

__device__ void *malloc(size_t) __asm__("__kiln_malloc");
__device__ void free(void *) __asm__("__kiln_free");

typedef long clock_t;
__device__ clock_t clock() __asm__("__kiln_clock");
__device__ long long clock64() __asm__("__kiln_clock");

__device__ __attribute__((noreturn)) void __trap() __asm__("__kiln_trap");
__device__ __attribute__((noreturn)) void __brkpt() __asm__("__kiln_trap");
/* See client/cuda/kcc/bodies.h. */
__device__ __attribute__((noreturn)) void __kiln_emptied_body() __asm__("__kiln_trap");

/* clang refuses its own va_arg on the device. runtime/compiler/module/variadic.c makes the list. */
#ifdef __CUDA_ARCH__
namespace __kiln
{
template <class _Value, class _List> __KILN_ANYWHERE _Value next_argument(_List &list)
{
    __UINTPTR_TYPE__ &next = (__UINTPTR_TYPE__ &)list;
    next = (next + alignof(_Value) - 1) / alignof(_Value) * alignof(_Value) + sizeof(_Value);
    return ((_Value *)next)[-1];
}
} // namespace __kiln
#define __builtin_va_arg(list, ...) ::__kiln::next_argument<__VA_ARGS__>(list)
#define __builtin_va_copy(to, from) (void)__builtin_memcpy(&(to), &(from), sizeof(void *))
#define __builtin_va_end(list) (void)(list)
#endif

namespace std
{
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
using ::size_t;
} // namespace std
