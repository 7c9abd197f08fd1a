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
    flagged *mixed = (flagged *)(memory + 128);
    race([=](int n) { __stcg(mixed, { (float)n, n }); },
         [=] {
             flagged seen = __ldcv(mixed);
             return seen.value == (float)seen.flag;
         });
}
