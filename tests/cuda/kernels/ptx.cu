#include "case.h"

/* The result of an instruction on two or three words. */
#define BINARY(text, a, b)                                                                         \
    ({                                                                                             \
        unsigned result;                                                                           \
        asm(text " %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));                                  \
        result;                                                                                    \
    })
#define TERNARY(text, a, b, c)                                                                     \
    ({                                                                                             \
        unsigned result;                                                                           \
        asm(text " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));                      \
        result;                                                                                    \
    })

CASE(arithmetic)
{
    unsigned x = hash(threadIdx.x + 1), y = hash(x), word;
    assert(TERNARY("bfe.u32", x, 4, 8) == (x >> 4 & 255) && TERNARY("bfe.u32", x, 3, 0) == 0);
    assert(TERNARY("bfe.s32", x, 8, 8) == (signed char)(x >> 8) &&
           TERNARY("bfe.s32", x, 28, 9) == (int)x >> 28);
    assert(TERNARY("prmt.b32", x, y, 0x3c04) ==
           ((y & 255) | (x & 255) << 8 | (y & 128 ? 0xff0000 : 0) | (x & 0xff000000)));
    assert(BINARY("shl.b32", x, 40) == 0 && BINARY("shr.s32", x, 40) == (int)x >> 31);
    assert(BINARY("mul.hi.s32", x, y) == __mulhi(x, y) &&
           TERNARY("mad.lo.u32", x, y, 3) == x * y + 3);
    assert(TERNARY("sad.u32", x, y, 1) == max(x, y) - min(x, y) + 1);
    /* The halves 1 and 2, squared, plus 0.5 and 1. */
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(OPAQUE(1.0f)), "f"(2.0f));
    assert(word == 0x3c004000 && TERNARY("fma.rn.f16x2", word, word, 0x38003c00) == 0x3e004500);
    assert(BINARY("add.bf16x2", OPAQUE(0x3f804000), 0x3f804000) == 0x40004080);
    asm("{ .reg .pred p; setp.ltu.f32 p, %1, 0f00000000; selp.u32 %0, 1, 0, p; }"
        : "=r"(word)
        : "f"(OPAQUE(NAN)));
    assert(word == 1);
    asm("bfi.b32 %0, %1, %2, 0x10, 4;" : "=r"(word) : "r"(x), "r"(y));
    assert(word == ((y & ~0xf0000) | (x & 15) << 16));
    asm("lop3.b32 %0, %1, %2, -256, %3;" : "=r"(word) : "r"(x), "r"(y), "n"((0xf0 & 0xcc) ^ 0xaa));
    assert(word == ((x & y) ^ -256));

    unsigned long long wide = (unsigned long long)y << 32 | x, sum;
    asm("{ .reg .u32 half<2>; // The low one is first.\n"
        "  mov.b64 {half0, half1}, %1;\n"
        "  add.cc.u32 half0, half0, half0; addc.u32 half1, half1, half1;\n"
        "  mov.b64 %0, {half0, half1}; }"
        : "=l"(sum)
        : "l"(wide));
    assert(sum == 2 * wide);

    float real = threadIdx.x;
    int whole;
    asm("{ .reg .pred p; setp.lt.u32 p, %2, 10; @p add.f32 %0, %0, 0f3fc00000; @!p mul.rn.f32 %0, "
        "%0, -0.5; }"
        "cvt.rmi.s32.f32 %1, %0;"
        : "+f"(real), "=r"(whole)
        : "r"(threadIdx.x));
    assert(real == (threadIdx.x < 10 ? threadIdx.x + 1.5f : threadIdx.x * -0.5f) &&
           whole == floorf(real));
    asm volatile("" : "+r"(whole) : : "memory");
    assert(whole == floorf(real));
}

CASE(warp_instructions)
{
    unsigned own = threadIdx.x, lane, below, votes, scanned = own;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(lane), "=r"(below));
    assert(lane == own % 32 && below == (1u << lane) - 1);
    for (int step = 1; step < 16; step *= 2)
        asm volatile("{ .reg .u32 other; .reg .pred in_range;"
                     "  shfl.sync.up.b32 other|in_range, %0, %1, 0x1000, 0xffffffff;"
                     "  @in_range add.u32 %0, %0, other; }"
                     : "+r"(scanned)
                     : "r"(step));
    assert(scanned == sum_of_range(own / 16 * 16, own + 1));
    asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 3; vote.sync.ballot.b32 %0, !p, -1; }"
                 : "=r"(votes)
                 : "r"(lane));
    assert(votes == ~7u);
}

CASE(memory_instructions)
{
    __shared__ int4 quads[64];
    int own = threadIdx.x, other = 63 - own, small, old;
    int4 quad;
    asm volatile("st.global.cs.v4.s32 [%0], {%1, -2, 3, 4};" : : "l"(memory + 4 * own), "r"(own));
    unsigned cell = __cvta_generic_to_shared(&quads[own]);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;"
                 :
                 : "r"(cell), "l"(memory + 4 * own));
    asm volatile("bar.sync 0;");
    asm volatile("ld.shared.v4.s32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(quad.x), "=r"(quad.y), "=r"(quad.z), "=r"(quad.w)
                 : "r"(cell + 16 * (other - own)));
    assert(quad.x == other && quad.y == -2 && quad.w == 4 && quads[other].z == 3);
    asm("ld.global.nc.L2::128B.s8 %0, [%1+4];" : "=r"(small) : "l"(memory));
    assert(small == -2);
    asm volatile("atom.acq_rel.gpu.global.add.s32 %0, [%1], 2;" : "=r"(old) : "l"(memory + 1000));
    assert(__syncthreads_count(old == 0) == 1 && memory[1000] == 128);
}

CASE(named_barriers)
{
    __shared__ unsigned cells[128];
    unsigned own = threadIdx.x, side = own / 64, value = own;
    for (unsigned round = 0; round <= side; round++) {
        cells[own] = value;
        asm volatile("bar.sync %0, 64;" : : "r"(1 + side) : "memory");
        value = cells[own ^ 32];
        asm volatile("bar.sync %0, 64;" : : "r"(1 + side) : "memory");
    }
    assert(value == (side ? own : own ^ 32));
}

static __device__ __attribute__((noinline)) void leave_if(bool condition, int *finished)
{
    atomicAdd(finished, condition);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p exit; }" : : "r"((int)condition));
}

extern "C" __global__ void exits(int *, int *finished)
{
    leave_if(threadIdx.x >= 40, finished);
    assert(__syncthreads_count(1) == 40);
    atomicAdd(finished, 1);
}
