/* Block 0 stores values whose halves agree, while block 1 loads them. A failure needs the two to
 * run at once, but neither waits for the other. */
#include "case.h"

typedef unsigned long long u64;

template <class Store, class Load> static __device__ void race(Store store, Load load_is_whole)
{
    for (int trip = 0; trip < 200000; trip++) {
        if (blockIdx.x == 0)
            store(hash(trip + threadIdx.x));
        else
            assert(load_is_whole());
        __threadfence();
    }
}

#define RACE_IN_PTX(store, load, type, word, constraint)                                           \
    race(                                                                                          \
        [=](word n) {                                                                              \
            asm volatile(store ".v2." type " [%0], {%1, %1};" ::"l"(memory), constraint(n)         \
                         : "memory");                                                              \
        },                                                                                         \
        [=] {                                                                                      \
            word a, b;                                                                             \
            asm volatile(load ".v2." type " {%0, %1}, [%2];"                                       \
                         : "=" constraint(a), "=" constraint(b)                                    \
                         : "l"(memory)                                                             \
                         : "memory");                                                              \
            return a == b;                                                                         \
        });                                                                                        \
    memory += 64

CASE(in_ptx)
{
    RACE_IN_PTX("st.global", "ld.global", "u64", u64, "l");
    RACE_IN_PTX("st.cg", "ld.cg", "u64", u64, "l");
    RACE_IN_PTX("st.volatile", "ld.volatile", "u64", u64, "l");
    RACE_IN_PTX("st.release.gpu", "ld.acquire.gpu", "u64", u64, "l");
    RACE_IN_PTX("st.cs", "ld.lu", "u64", u64, "l");
    RACE_IN_PTX("st.cg", "ld.cg", "u32", unsigned, "r");
}

struct __align__(8) flagged {
    float value;
    int flag;
};

CASE(with_cache_hints)
{
    ulonglong2 *pair = (ulonglong2 *)memory;
    race([=](u64 n) { __stcg(pair, { n, n }); },
         [=] {
             ulonglong2 seen = __ldcg(pair);
             return seen.x == seen.y;
         });
    uint4 *quad = (uint4 *)(memory + 64);
    race([=](unsigned n) { __stwt(quad, { n, 1, 2, n }); },
         [=] {
             uint4 seen = __ldca(quad);
             return seen.x == seen.w;
         });
    float4 *reals = (float4 *)(memory + 192);
    race([=](unsigned n) { __stcs(reals, { (float)n, 1, 2, (float)n }); },
         [=] {
             float4 seen = __ldcs(reals);
             return seen.x == seen.w;
         });
    volatile unsigned __int128 *wide = (unsigned __int128 *)(memory + 256);
    race([=](u64 n) { *wide = (unsigned __int128)n << 64 | n; },
         [=] {
             unsigned __int128 seen = *wide;
             return (u64)seen == (u64)(seen >> 64);
         });
    flagged *mixed = (flagged *)(memory + 128);
    race([=](int n) { __stcg(mixed, { (float)n, n }); },
         [=] {
             flagged seen = __ldcv(mixed);
             return seen.value == (float)seen.flag;
         });
}

/* Each unit has its own slot, so on simd the lanes move neighbouring vectors. */
CASE(side_by_side)
{
    uint4 *own = (uint4 *)memory + threadIdx.x;
    for (unsigned trip = 0; trip < 20000; trip++) {
        if (blockIdx.x == 0) {
            __stcs(own, { trip, threadIdx.x * trip, 0, trip });
        } else {
            uint4 seen = __ldlu(own);
            assert(seen.x == seen.w && seen.y == threadIdx.x * seen.x);
        }
    }
}
