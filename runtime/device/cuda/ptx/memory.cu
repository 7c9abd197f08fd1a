/* Loads, stores, atomics and fences. Their spaces, scopes and cache hints are gone by now. */
#include "ptx.h"

#include <cuda_bf16.h>

typedef u64 b128 __attribute__((ext_vector_type(2)));

PTX("shared address", void *, (void *address), __cvta_shared_to_generic((size_t)address))
PTX("cvta.to.shared.u64", void *, (void *address), address)
PTX("cvta.u64", void *, (void *address), address)

#define SPACE_TEST(space, function) PTX("isspacep." space, pred, (u64 a), function((void *)a))
SPACE_TEST("global", __isGlobal)
SPACE_TEST("const", __isConstant)
SPACE_TEST("local", __isLocal)
SPACE_TEST("param", __isGridConstant)
SPACE_TEST("shared", __isShared)
SPACE_TEST("shared::cta", __isShared)
SPACE_TEST("shared::cluster", __isClusterShared)

#define IN_CLUSTER(name, type, pointer)                                                            \
    PTX("mapa" name, type, (type a, u32 rank), (u64)__kiln_map_shared(pointer, rank))              \
    PTX("getctarank" name, u32, (type a), __cluster_query_shared_rank(pointer))
IN_CLUSTER(".u64", u64, (void *)a)
IN_CLUSTER(".shared::cluster.u32", u32, __cvta_shared_to_generic(a))
IN_CLUSTER(".shared::cluster.u64", u64, __cvta_shared_to_generic(a))

#define ACCESSES(type)                                                                             \
    typedef type any_##type __attribute__((may_alias));                                            \
    PTX("ld." #type, type, (const any_##type *from), *from)                                        \
    PTX("ldu." #type, type, (const any_##type *from), *from)                                       \
    PTX("ld.volatile." #type, type, (const volatile any_##type *from), *from)                      \
    PTX("st." #type, void, (any_##type * to, type value), (void)(*to = value))                     \
    PTX("st.volatile." #type, void, (volatile any_##type * to, type value), (void)(*to = value))
#define ATOMIC_ACCESSES(type, ...)                                                                 \
    ACCESSES(type)                                                                                 \
    PTX("ld.relaxed." #type, type, (const type *from), __atomic_load_n(from, __ATOMIC_RELAXED))    \
    PTX("st.relaxed." #type, void, (type * to, type value),                                        \
        __atomic_store_n(to, value, __ATOMIC_RELAXED))
ATOMIC_ACCESSES(b8)
FOR_BITS(ATOMIC_ACCESSES)
ACCESSES(b128)

/* Relaxed atomic accesses, which clang does not have for 16 bytes. */
KILN_OP unsigned __int128 __kiln_load_whole(const void *);
KILN_OP void __kiln_store_whole(void *, unsigned __int128);
PTX("ld.relaxed.b128", unsigned __int128, (const void *from), __kiln_load_whole(from))
PTX("st.relaxed.b128", void, (void *to, unsigned __int128 value), __kiln_store_whole(to, value))

/* As in kiln/detail/cache_hints.h. */
#define WHOLE_ACCESSES(type)                                                                       \
    PTX("ld.whole." #type, type, (const any_##type *from), __builtin_nontemporal_load(from))       \
    PTX("st.whole." #type, void, (any_##type * to, type value),                                    \
        __builtin_nontemporal_store(value, to))
WHOLE_ACCESSES(b64)
WHOLE_ACCESSES(b128)

PTX("prefetch", void, (const void *address), (void)address)
PTX("prefetchu", void, (const void *address), (void)address)
PTX("cp.async.bulk.prefetch", void, (const void *, u32), (void)0)
PTX("applypriority", void, (const void *, u64), (void)0)
PTX("discard", void, (const void *, u64), (void)0)
PTX("createpolicy.fractional/1", u64, (), 0)
PTX("createpolicy.fractional/2", u64, (f32), 0)
PTX("createpolicy.range", u64, (const void *, u32, u32), 0)

/* A copy is complete at once, so there is nothing to wait for. */
PTX("cp.async/3", void, (void *to, const void *from, u32 bytes), (void)memcpy(to, from, bytes))
PTX("cp.async/4", void, (char *to, const void *from, u32 bytes, u32 given), memcpy(to, from, given),
    (void)memset(to + given, 0, bytes - given))
PTX("cp.async/4p", void, (void *to, const void *from, u32 bytes, pred ignores),
    (void)(ignores ? memset(to, 0, bytes) : memcpy(to, from, bytes)))
PTX("cp.async.commit_group", void, (), (void)0)
PTX("cp.async.wait_group", void, (u32), (void)0)
PTX("cp.async.wait_all", void, (), (void)0)

#define ATOMIC(name, function, type)                                                               \
    PTX("atom." name "." #type, type, (type * at, type value), function(at, value))                \
    PTX("red." name "." #type, void, (type * at, type value), (void)function(at, value))
#define ON_WORDS(name, function, kind)                                                             \
    ATOMIC(name, function, kind##32) ATOMIC(name, function, kind##64)
ON_WORDS("add", atomicAdd, u)
ON_WORDS("add", atomicAdd, f)
ATOMIC("add", atomicAdd, s32)
ON_WORDS("min", atomicMin, u)
ON_WORDS("min", atomicMin, s)
ON_WORDS("max", atomicMax, u)
ON_WORDS("max", atomicMax, s)
ON_WORDS("and", atomicAnd, b)
ON_WORDS("or", atomicOr, b)
ON_WORDS("xor", atomicXor, b)
ON_WORDS("exch", atomicExch, b)
ATOMIC("inc", atomicInc, u32)
ATOMIC("dec", atomicDec, u32)

#define NARROW_SUM(tag, type, word)                                                                \
    PTX("atom.add.noftz" tag, word, (type * at, word value),                                       \
        __kiln::bits_as<word>(atomicAdd(at, __kiln::bits_as<type>(value))))                        \
    PTX("red.add.noftz" tag, void, (type * at, word value),                                        \
        (void)atomicAdd(at, __kiln::bits_as<type>(value)))
NARROW_SUM(".f16", half, b16)
NARROW_SUM(".f16x2", half2, b32)
NARROW_SUM(".bf16", nv_bfloat16, b16)
NARROW_SUM(".bf16x2", nv_bfloat162, b32)

#define COMPARE_AND_SWAP(type, ...)                                                                \
    PTX("atom.cas." #type, type, (type * at, type expected, type value),                           \
        atomicCAS(at, expected, value))
FOR_BITS(COMPARE_AND_SWAP)

static __device__ unsigned __int128 exchange(unsigned __int128 *at, unsigned __int128 value)
{
    unsigned __int128 guess = 0, found;
    while ((found = __sync_val_compare_and_swap(at, guess, value)) != guess)
        guess = found;
    return found;
}
PTX("atom.cas.b128", unsigned __int128,
    (unsigned __int128 *at, unsigned __int128 expected, unsigned __int128 value),
    __sync_val_compare_and_swap(at, expected, value))
PTX("atom.exch.b128", unsigned __int128, (unsigned __int128 *at, unsigned __int128 value),
    exchange(at, value))

PTX("fence", void, (), __threadfence())
PTX("membar", void, (), __threadfence())

/* The functions that a file of PTX may call without defining them. */
PTX("call vprintf", s32, (const char *format, const void *values), __kiln_print(format, values))
PTX("call __assertfail", void, (const char *condition, const char *, u32, const char *, u64),
    __kiln_assert_failed(condition))
PTX("call malloc", void *, (u64 bytes), malloc(bytes))
PTX("call free", void, (void *memory), free(memory))
