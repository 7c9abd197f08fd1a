/* CUDA's atomics are relaxed; only fences order memory. */

#define FETCH(name, type, builtin)                                                                 \
    __device__ type atomic##name(type *address, type value)                                        \
    {                                                                                              \
        return __atomic_##builtin(address, value, __ATOMIC_RELAXED);                               \
    }
#define FETCH_32(name, builtin) FETCH(name, int, builtin) FETCH(name, unsigned, builtin)
#define FETCH_INTEGERS(name, builtin)                                                              \
    FETCH_32(name, builtin) FETCH(name, long long, builtin) FETCH(name, unsigned long long, builtin)

FETCH_32(Add, fetch_add)
FETCH(Add, unsigned long long, fetch_add)
FETCH(Add, float, fetch_add)
FETCH_32(Sub, fetch_sub)
FETCH_32(Exch, exchange_n)
FETCH(Exch, unsigned long long, exchange_n)
FETCH_INTEGERS(Min, fetch_min)
FETCH_INTEGERS(Max, fetch_max)
FETCH_INTEGERS(And, fetch_and)
FETCH_INTEGERS(Or, fetch_or)
FETCH_INTEGERS(Xor, fetch_xor)

#define COMPARE_AND_SWAP(type)                                                                     \
    __device__ type atomicCAS(type *address, type expected, type value)                            \
    {                                                                                              \
        __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,            \
                                    __ATOMIC_RELAXED);                                             \
        return expected;                                                                           \
    }
COMPARE_AND_SWAP(int)
COMPARE_AND_SWAP(unsigned)
COMPARE_AND_SWAP(unsigned long long)
COMPARE_AND_SWAP(unsigned short)

__device__ float atomicExch(float *address, float value)
{
    float old;
    __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
    return old;
}

__device__ unsigned atomicInc(unsigned *address, unsigned limit)
{
    return __kiln::atomic_update(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}

__device__ unsigned atomicDec(unsigned *address, unsigned limit)
{
    return __kiln::atomic_update(
        address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

__device__ void __threadfence()
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
