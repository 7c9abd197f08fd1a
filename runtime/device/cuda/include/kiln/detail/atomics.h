/* Atomics and fences. The forms for a block and for the system are the same functions: on a CPU
 * every scope is the whole machine. */
#pragma once

#define __KILN_ATOMIC(name, type, tag, ...)                                                        \
    __device__ type name(type *, __VA_ARGS__) __asm__("__kiln_" #name #tag);                       \
    __device__ type name##_block(type *, __VA_ARGS__) __asm__("__kiln_" #name #tag);               \
    __device__ type name##_system(type *, __VA_ARGS__) __asm__("__kiln_" #name #tag);
#define __KILN_INTEGER_ATOMIC(name)                                                                \
    __KILN_ATOMIC(name, int, _i32, int)                                                            \
    __KILN_ATOMIC(name, unsigned, _u32, unsigned)                                                  \
    __KILN_ATOMIC(name, unsigned long long, _u64, unsigned long long)

__KILN_INTEGER_ATOMIC(atomicAdd)
__KILN_ATOMIC(atomicAdd, float, _f32, float)
__KILN_ATOMIC(atomicSub, int, _i32, int)
__KILN_ATOMIC(atomicSub, unsigned, _u32, unsigned)
__KILN_INTEGER_ATOMIC(atomicExch)
__KILN_ATOMIC(atomicExch, float, _f32, float)
__KILN_INTEGER_ATOMIC(atomicMin)
__KILN_ATOMIC(atomicMin, long long, _i64, long long)
__KILN_INTEGER_ATOMIC(atomicMax)
__KILN_ATOMIC(atomicMax, long long, _i64, long long)
__KILN_INTEGER_ATOMIC(atomicAnd)
__KILN_ATOMIC(atomicAnd, long long, _i64, long long)
__KILN_INTEGER_ATOMIC(atomicOr)
__KILN_ATOMIC(atomicOr, long long, _i64, long long)
__KILN_INTEGER_ATOMIC(atomicXor)
__KILN_ATOMIC(atomicXor, long long, _i64, long long)
__KILN_ATOMIC(atomicInc, unsigned, _u32, unsigned)
__KILN_ATOMIC(atomicDec, unsigned, _u32, unsigned)
__KILN_ATOMIC(atomicCAS, int, _i32, int, int)
__KILN_ATOMIC(atomicCAS, unsigned, _u32, unsigned, unsigned)
__KILN_ATOMIC(atomicCAS, unsigned long long, _u64, unsigned long long, unsigned long long)
__KILN_ATOMIC(atomicCAS, unsigned short, _u16, unsigned short, unsigned short)
#undef __KILN_INTEGER_ATOMIC
#undef __KILN_ATOMIC

/* Older GPUs lack these. As on a GPU, each element of a vector is atomic, not the whole. */
#define __KILN_NEWER_ATOMICS(name)                                                                 \
    __KILN_REPLACEABLE __KILN_DEVICE double name(double *address, double value)                    \
    {                                                                                              \
        return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);                               \
    }                                                                                              \
    __KILN_REPLACEABLE __KILN_DEVICE float2 name(float2 *address, float2 value)                    \
    {                                                                                              \
        return { name(&address->x, value.x), name(&address->y, value.y) };                         \
    }                                                                                              \
    __KILN_REPLACEABLE __KILN_DEVICE float4 name(float4 *address, float4 value)                    \
    {                                                                                              \
        return { name(&address->x, value.x), name(&address->y, value.y),                           \
                 name(&address->z, value.z), name(&address->w, value.w) };                         \
    }
__KILN_NEWER_ATOMICS(atomicAdd)
__KILN_NEWER_ATOMICS(atomicAdd_block)
__KILN_NEWER_ATOMICS(atomicAdd_system)
#undef __KILN_NEWER_ATOMICS

__device__ void __threadfence() __asm__("__kiln_threadfence");
__device__ void __threadfence_block() __asm__("__kiln_threadfence");
__device__ void __threadfence_cluster() __asm__("__kiln_threadfence");
__device__ void __threadfence_system() __asm__("__kiln_threadfence");

namespace __kiln
{

/* Replaces a word by `change(word)`, and returns the old one. */
template <class _Word, class _Change>
__KILN_DEVICE _Word atomic_update(_Word *address, _Change change)
{
    _Word old = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(address, &old, change(old), false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
    return old;
}

} // namespace __kiln
