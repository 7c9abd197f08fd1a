__constant__ int step = 11;

template <int extra> __global__ void swap(int *out)
{
    out[threadIdx.x] = __shfl_xor_sync(0xf, threadIdx.x * (step + extra), 1);
}
template __global__ void swap<3>(int *);

#define CHECK(condition) verdict = (condition) ? verdict : -__LINE__

/* Each unit of two blocks of four writes 1, or minus the line of a check that failed. */
__global__ void __cluster_dims__(2, 1, 1) dialect(int *out)
{
    __shared__ int mine, once;
    int verdict = 1, unit = threadIdx.x, block = blockIdx.x;
    CHECK(__kiln_cluster_size(0) == 2 && __kiln_dynamic_shared_bytes() == 0);
    CHECK(__kiln_space_of(out) == 1 && __kiln_space_of(&mine) == 3);
    CHECK(__kiln_warp_ballot(0xf, unit != 1) == 0xd && __kiln_warp_active() >> unit & 1);
    CHECK(__kiln_warp_match(0xf, (unsigned long)(unit / 2) << 40) == 3U << (unit & 2));
    if (unit == 3)
        mine = 10 + block;
    __kiln_warp_sync(0xf);
    CHECK(mine == 10 + block);
    __kiln_sync_cluster();
    CHECK(*(int *)__kiln_map_shared(&mine, 1 - block) == 11 - block);
    if (__kiln_once_begin()) {
        once = 5;
        __kiln_once_end();
    }
    CHECK(once == 5);
    out[4 * block + unit] = block;
    __kiln_sync_grid();
    CHECK(out[4 * (1 - block)] == 1 - block);
    __kiln_sync_grid();
    out[4 * block + unit] = verdict;
}

__global__ void waits(int *out)
{
    __shared__ int last;
    unsigned long start = __kiln_clock();
    if (threadIdx.x == 3)
        last = 7;
    __kiln_sync_object(2, 99, 4);
    int seen = last;
    if (threadIdx.x % 2)
        __kiln_sync_block_any();
    else
        __kiln_sync_block_any();
    __kiln_yield();
    out[threadIdx.x] = seen + (__kiln_clock() >= start);
}

struct shape {
    __device__ virtual int corners() const { return 0; }
};
struct square : shape {
    __device__ int corners() const override { return 4; }
};
__device__ __noinline__ int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
__device__ int (*function)(int) = factorial;

__global__ void language(int *out)
{
    int verdict = 1, unit = threadIdx.x, sum;
    shape round;
    square box;
    CHECK((unit % 2 ? &box : &round)->corners() == unit % 2 * 4 && function(4) == 24);
    /* These two have a GPU's results only while the module's lines are kept. */
    CHECK(1U << (32 + unit) == 0);
    CHECK((int)(1e20f + unit) == 0x7fffffff);
    asm("add.s32 %0, %1, 2;" : "=r"(sum) : "r"(unit));
    CHECK(sum == unit + 2 && __popc(unit) == (unit + 1) / 2 && exp2f(unit) == 1 << unit);
    out[4 * blockIdx.x + unit] = verdict;
}

__global__ void stops(int how)
{
    assert(how != 1);
    __trap();
}
