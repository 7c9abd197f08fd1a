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

/* The result of some statements, whose operands start at %1. */
#define RESULT(type, constraint, text, ...)                                                        \
    ({                                                                                             \
        type result;                                                                               \
        asm("{" text "}" : constraint(result) : __VA_ARGS__);                                      \
        result;                                                                                    \
    })
#define WORD(...) RESULT(unsigned, "=r", __VA_ARGS__)
#define LONG(...) RESULT(long long, "=l", __VA_ARGS__)
#define FLOAT(...) RESULT(float, "=f", __VA_ARGS__)

/* The values are those that ptxas folds these statements to. */
CASE(operand_forms)
{
    long long hundred = OPAQUE(100ll);
    assert(LONG("add.s64 %0, %1, %2;", "l"(hundred), "n"(-1)) == 99);
    assert(LONG("add.s64 %0, %1, %2;", "l"(hundred), "n"(0xfffffffeu)) == 98);
    assert(LONG("add.s64 %0, %1, %2;", "l"(hundred), "n"(true)) == 101);
    assert(WORD("add.s32 %0, 010, %1;", "n"((signed char)-3)) == 5);
    assert(WORD(".reg .pred p; mov.pred p, %1; selp.b32 %0, 7, 9, p;", "n"(2)) == 7);
    assert(WORD(".reg .pred p; mov.pred p, 4; selp.b32 %0, 7, 9, p;") == 7);
    assert(LONG("mov.b64 %0, 1.5;") == 0x3ff8000000000000);
    assert(RESULT(double, "=d", "mov.f64 %0, 0f00000001;") == 0x1p-1074);
    assert(LONG("bfe.u64 %0, 0xff0, %1, 8;", "r"(OPAQUE(260))) == 0);
    assert(WORD("bfe.u32 %0, 0xff0, %1, 8;", "r"(OPAQUE(260))) == 0xff);
    assert(signbit(FLOAT("min.f32 %0, %1, 0f80000000;", "f"(OPAQUE(0.0f)))));
    assert(!signbit(FLOAT("max.f32 %0, %1, %2;", "f"(OPAQUE(-0.0f)), "f"(OPAQUE(0.0f)))));

    float *own = (float *)memory + 2 * threadIdx.x;
    asm volatile(
        "st.v2.f32 [%0+0x100000000], {1.5, 0d4004000000000000};" ::"l"((size_t)own - (1ul << 32))
        : "memory");
    assert(own[0] == 1.5f && own[1] == 2.5f);
    assert(FLOAT("ld.global.L2::cache_hint.f32 %0, [%1+%2], %3;", "l"(own + 2), "n"(-4),
                 "l"(1ull << 60)) == 2.5f);
}

CASE(mixed_carries)
{
    unsigned a = threadIdx.x, b = OPAQUE(9);
    assert(WORD(".reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 0, 0;", "r"(a), "r"(b)) ==
           (a >= b));
    assert(WORD(".reg .u32 t; add.cc.u32 t, %1, -9; subc.u32 %0, 1, 0;", "r"(a)) == (a >= b));
    assert(WORD(".reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, 1, 0;", "r"(a), "r"(b)) ==
           (a >= b));
    assert(LONG(".reg .u64 t; sub.cc.u64 t, %1, 9; subc.cc.u64 t, 0, 0; madc.lo.u64 %0, 2, 3, 0;",
                "l"(0ll + a)) == 6 + (a >= b));
}

CASE(approximations)
{
    float denormal = OPAQUE(0x1p-140f);
    assert(FLOAT("lg2.approx.f32 %0, %1;", "f"(denormal)) == -140);
    assert(FLOAT("lg2.approx.ftz.f32 %0, %1;", "f"(denormal)) == -INFINITY);
    assert(FLOAT("ex2.approx.f32 %0, %1;", "f"(OPAQUE(-140.0f))) == denormal);
    assert(FLOAT("ex2.approx.ftz.f32 %0, %1;", "f"(OPAQUE(-140.0f))) == 0);
    assert(FLOAT("rsqrt.approx.ftz.f32 %0, %1;", "f"(-denormal)) == -INFINITY);
    assert(FLOAT("div.approx.f32 %0, %1, %1;", "f"(OPAQUE(2e38f))) == 0);
    assert(FLOAT("div.full.f32 %0, %1, %1;", "f"(OPAQUE(2e38f))) == 1);
    assert(RESULT(double, "=d", "rcp.approx.ftz.f64 %0, %1;", "d"(OPAQUE(0x1p1023))) == 0);
    /* Two to the powers -128 and 1. */
    assert(WORD("ex2.approx.ftz.bf16x2 %0, %1;", "r"(OPAQUE(0xc3003f80))) == 0x4000);
}

CASE(asynchronous_copies)
{
    __shared__ unsigned tile[64][3];
    unsigned *own = tile[threadIdx.x], at = __cvta_generic_to_shared(own), odd = threadIdx.x % 2;
    int *source = &memory[threadIdx.x];
    *source = 0x11223344;
    own[0] = own[1] = own[2] = ~0;
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 4, p; }"
        "cp.async.ca.shared.global.L2::cache_hint [%0+4], [%3], 4, %4;"
        "cp.async.ca.shared.global.L2::cache_hint [%0+8], [%3], 4, %2, %4;"
        "cp.async.wait_all;" ::"r"(at),
        "l"(odd ? nullptr : source), "r"(odd), "l"(source), "l"(1ull << 60)
        : "memory");
    assert(own[0] == (odd ? 0 : 0x11223344) && own[1] == 0x11223344 && own[2] == (odd ? 0x44 : 0));
}

CASE(whole_vectors)
{
    uint4 *own = (uint4 *)memory + threadIdx.x, seen;
    asm volatile("st.global.v4.u32 [%0], {%1, 2, 3, -4};" ::"l"(own), "r"(threadIdx.x) : "memory");
    asm volatile("ld.relaxed.gpu.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(seen.x), "=r"(seen.y), "=r"(seen.z), "=r"(seen.w)
                 : "l"(own)
                 : "memory");
    assert(seen.x == threadIdx.x && seen.y == 2 && seen.z == 3 && seen.w == -4u);
    __stcg(own + 64, seen);
    assert(own[64].z == 3 && __ldcv(own + 64).x == threadIdx.x);
}

static __device__ unsigned add_and_carry(unsigned a, unsigned b)
{
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

static __device__ unsigned carry()
{
    unsigned flag;
    asm volatile("addc.u32 %0, 0, 0;" : "=r"(flag));
    return flag;
}

CASE(across_statements)
{
    unsigned x = hash(threadIdx.x), y = hash(x), low = add_and_carry(x, y), inner, outer;
    assert(low == x + y && carry() == (low < x));
    asm volatile("{ .reg .u32 kept; mov.u32 kept, %0;" ::"r"(x));
    asm volatile("{ .reg .u32 kept; mov.u32 kept, %0;" ::"r"(y));
    __syncthreads();
    asm volatile("mov.u32 %0, kept; }" : "=r"(inner));
    asm volatile("mov.u32 %0, kept; }" : "=r"(outer));

    /* A declaration is no instruction, so passing it again leaves the value. */
    unsigned again;
    asm volatile("{ .reg .pred p; mov.u32 %0, 0; top: .reg .u32 t; setp.eq.u32 p, %0, 0;"
                 "@p mov.u32 t, 7; mov.u32 %0, t; @p mov.u32 %0, 1; @p bra top; }"
                 : "=r"(again));
    assert(again == 7);
    assert(inner == y && outer == x);
}

CASE(branches)
{
    unsigned sum;
    asm("{ .reg .pred p; .reg .u32 i; mov.u32 i, 0; mov.u32 %0, 0;\n"
        "again%=: setp.ge.u32 p, i, %1; { @p bra done; }\n"
        "  { bra.uni done; trap; done: } add.u32 %0, %0, i; add.u32 i, i, 1; bra again%=;\n"
        "done: }"
        : "=r"(sum)
        : "r"(threadIdx.x));
    assert(sum == sum_of_range(0, threadIdx.x));
}

CASE(dots_and_elections)
{
    assert(BINARY("add.sat.s32", OPAQUE(INT_MAX), 1) == INT_MAX);
    int low, high, zero, same;
    asm("cvt.sat.s8.s32 %0, %4; cvt.sat.s8.u32 %1, %4; cvt.sat.u16.s32 %2, %4;"
        "cvt.sat.s16.s32 %3, %4;"
        : "=r"(low), "=r"(high), "=r"(zero), "=r"(same)
        : "r"(OPAQUE(-200)));
    assert(low == -128 && high == 127 && zero == 0 && same == -200);
    assert(TERNARY("dp2a.lo.u32.u32", OPAQUE(0x30002), 0x504, 1) == 24);
    assert(TERNARY("dp2a.hi.s32.u32", OPAQUE(0xffff0002), 0xff040000, 0) == 8 - 255);
    assert(TERNARY("dp4a.u32.s32", OPAQUE(0xff000002), 0xff000003, 0) == 6 - 255);
    assert(TERNARY("vabsdiff4.u32.u32.u32.add", OPAQUE(0xff000102), 0x01000301, 7) == 254 + 3 + 7);
    assert(TERNARY("vsub2.s32.s32.s32.sat", OPAQUE(0x80000005), 0x00010007, 9) == 0x8000fffe);
    unsigned leader, is_leader;
    if (threadIdx.x % 32 < 4)
        return;
    asm volatile("{ .reg .pred p; elect.sync %0|p, -16; selp.u32 %1, 1, 0, p; }"
                 : "=r"(leader), "=r"(is_leader));
    assert(leader == 4 && is_leader == (threadIdx.x % 32 == 4));
}

CASE(wide_atomics)
{
    unsigned long long low = 0, high = 0, expected;
    do {
        expected = low;
        asm volatile("{ .reg .b128 a, b; mov.b128 a, {%0, %1}; mov.b128 b, {%3, %3};"
                     "atom.cas.acq_rel.gpu.b128 a, [%2], a, b; mov.b128 {%0, %1}, a; }"
                     : "+l"(low), "+l"(high)
                     : "l"(memory), "l"(low + 1));
    } while (low != expected);
    __syncthreads();
    asm volatile("ld.acquire.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(memory));
    assert(low == blockDim.x && high == low);
}

__constant__ int changeable_constant[4];
static __constant__ int own_constant[4];
__constant__ const int fixed_constant[4] = { 1, 2, 3, 4 };
__device__ const int read_only[4] = { 1, 2, 3, 4 };
extern __device__ const int exported_read_only[4] = { 1, 2, 3, 4 };
__device__ int changeable[4];

enum { GLOBAL = 1, SHARED = 2, CLUSTER = 4, CONSTANT = 8, LOCAL = 16 };

static __device__ unsigned spaces_of(const void *pointer)
{
    unsigned by_ptx;
    asm("{ .reg .pred p; isspacep.global p, %1; selp.u32 %0, 1, 0, p;"
        "isspacep.shared p, %1; @p or.b32 %0, %0, 2;"
        "isspacep.shared::cluster p, %1; @p or.b32 %0, %0, 4;"
        "isspacep.const p, %1; @p or.b32 %0, %0, 8;"
        "isspacep.local p, %1; @p or.b32 %0, %0, 16; }"
        : "=r"(by_ptx)
        : "l"(pointer));
    assert(by_ptx == (__isGlobal(pointer) | __isShared(pointer) << 1 |
                      __isClusterShared(pointer) << 2 | __isConstant(pointer) << 3 |
                      __isLocal(pointer) << 4));
    return by_ptx;
}

CASE(address_spaces)
{
    __shared__ int shared[4];
    static const int table[4] = { 1, 2, 3, 4 };
    const int own_table[4] = { 1, 2, 3, 4 };
    int own[4], i = threadIdx.x % 4, other = !__clusterRelativeBlockRank();
    void *remote = __cluster_map_shared_rank(shared + i, other);
    assert(spaces_of(shared + i) == (SHARED | CLUSTER) && spaces_of(remote) == CLUSTER);
    assert(spaces_of(own + i) == LOCAL && spaces_of(own_table + i) == LOCAL);
    const void *constants[] = { changeable_constant + i, own_constant + i, fixed_constant + i };
    for (const void *pointer : constants)
        assert(spaces_of(pointer) == CONSTANT);
    const void *globals[] = { memory + i, changeable + i,         read_only + i,
                              table + i,  exported_read_only + i, &"text"[i] };
    for (const void *pointer : globals)
        assert(spaces_of(pointer) == GLOBAL);
    assert(__cluster_query_shared_rank(remote) == other);
    unsigned bytes;
    asm("mov.u32 %0, %%total_smem_size;" : "=r"(bytes));
    assert(bytes >= sizeof shared);
}

extern "C" __global__ void keep_a_literal(const void **kept)
{
    *kept = "text";
}

extern "C" __global__ void test_what_was_kept(const void **kept)
{
    assert(spaces_of(*kept) == GLOBAL);
}

static __device__ void await_phase(unsigned barrier, unsigned phase)
{
    asm volatile("{ .reg .pred p; wait: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;"
                 "@!p bra wait; }" ::"r"(barrier), "r"(phase % 2));
}

/* Each round has two phases: one for a bulk copy, and one for its readers. */
CASE(split_barriers)
{
    __shared__ unsigned long long word;
    __shared__ __align__(16) int tile[64];
    unsigned barrier = __cvta_generic_to_shared(&word), me = threadIdx.x;
    for (int round = 0; round < 3; round++)
        memory[64 * round + me] = hash(64 * round + me);
    if (me == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(barrier));
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        if (me == 63)
            asm volatile("mbarrier.expect_tx.relaxed.cta.shared.b64 [%2], 256;"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                         " [%0], [%1], 256, [%2];" ::"r"((unsigned)__cvta_generic_to_shared(tile)),
                         "l"(memory + 64 * round), "r"(barrier));
        asm volatile("mbarrier.arrive.release.cta.shared.b64 _, [%0];" ::"r"(barrier));
        await_phase(barrier, 0);
        assert(tile[63 - me] == hash(64 * round + 63 - me));
        asm volatile("{ .reg .pred p; .reg .b64 token; mbarrier.arrive.shared.b64 token, [%0], 1;"
                     "wait: mbarrier.test_wait.shared.b64 p, [%0], token; @!p bra wait; }" ::"r"(
                         barrier));
    }
}
