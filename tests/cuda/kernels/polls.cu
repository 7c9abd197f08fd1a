#include "case.h"

CASE(spin_lock)
{
    __shared__ int lock, count;
    if (threadIdx.x == 0)
        lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    count++;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    assert(count == blockDim.x);
}

CASE(flag_from_a_later_unit)
{
    volatile int *flags = memory;
    if (threadIdx.x + 1 < blockDim.x)
        while (flags[threadIdx.x + 1] == 0) {
        }
    flags[threadIdx.x] = flags[threadIdx.x + 1] + 1;
    assert(flags[threadIdx.x] == blockDim.x - threadIdx.x);
}

CASE(steps_from_a_later_unit)
{
    int *steps = memory, n = blockDim.x;
    if (threadIdx.x == 0)
        for (int i = 1; i < n;)
            i += steps[i];
    steps[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int *at = steps + 1; at < steps + n;)
            at += min(*at / 2, 1);
    steps[threadIdx.x] = 2;
    __syncthreads();
    if (threadIdx.x == 0)
        for (short left = 3; left > 0;)
            left -= steps[n - 1] & 1;
    steps[threadIdx.x] = 3;
}

__constant__ int gaps[] = { 1, 1 };

/* Steps that are never zero, that end the loop if they are, that are a stride, or constant. */
CASE(steps_that_do_not_wait)
{
    int n = blockDim.x, i, sum = 0;
    for (i = 0; i < n; i += 1 + memory[i])
        sum++;
    for (i = 0; memory[i]; i += memory[i])
        sum++;
    for (i = 0; i < n; i += memory[i] > 0 ? memory[i] : 1)
        sum++;
    for (i = 0; i < memory[1]; i += memory[0])
        sum += memory[i];
    for (i = 0; i < memory[1]; i += memory[0])
        sum += i * i;
    for (i = 0; i < n; i += gaps[i % 2])
        sum += gaps[0];
    assert(sum == 3 * n);
}

/* A block publishes its inclusive sum, plus one so that zero means "not yet". */
CASE(single_pass_scan)
{
    __shared__ unsigned own_sum, before;
    if (threadIdx.x == 0)
        own_sum = 0;
    __syncthreads();
    atomicAdd(&own_sum, blockIdx.x * blockDim.x + threadIdx.x);
    __syncthreads();
    if (threadIdx.x == 0) {
        int published = 1;
        while (blockIdx.x > 0 && (published = atomicAdd(&memory[blockIdx.x - 1], 0)) == 0) {
        }
        before = published - 1;
        atomicExch(&memory[blockIdx.x], published + own_sum);
    }
    __syncthreads();
    assert(before == sum_of_range(0, blockIdx.x * blockDim.x));
}

CASE(hand_made_grid_barrier)
{
    int *arrivals = memory, *marks = memory + 1;
    for (int round = 1; round <= 20; round++) {
        int *current = marks + round % 2 * gridDim.x;
        if (threadIdx.x == 1)
            current[blockIdx.x] = round;
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(arrivals, 1);
            while (*(volatile int *)arrivals < round * gridDim.x) {
            }
            __threadfence();
        }
        __syncthreads();
        assert(current[threadIdx.x % gridDim.x] == round);
    }
}

/* All lanes read one word, but only the later warps find it set at once. */
CASE(plain_flag_in_shared_memory)
{
    __shared__ int flag;
    if (threadIdx.x == 0)
        flag = 0;
    __syncthreads();
    if (threadIdx.x == 200)
        flag = 7;
    int seen;
    while (!(seen = flag)) {
    }
    memory[threadIdx.x] = seen;
    __syncthreads();
    assert(memory[blockDim.x - 1 - threadIdx.x] == 7);
}

/* In lock-step every unit would take its left lock, fail at the right one and start again. */
CASE(locks_that_are_given_up)
{
    int *locks = memory, *meals = memory + 1024;
    unsigned left = unit_rank(), right = (left + 1) % block_units();
    for (bool done = false; !done;) {
        if (atomicCAS(&locks[left], 0, 1))
            continue;
        if ((done = !atomicCAS(&locks[right], 0, 1))) {
            __threadfence();
            meals[left]++;
            meals[right]++;
            __threadfence();
            atomicExch(&locks[right], 0);
        }
        atomicExch(&locks[left], 0);
    }
    __syncthreads();
    assert(meals[left] == 2);
}

/* Each half of a warp passes a lock and adds up, while the other half may still be waiting. */
CASE(warp_operations_await_lanes_that_poll)
{
    unsigned lane = threadIdx.x % 32, half = 0xffffu << (lane & 16), sum = threadIdx.x;
    while (atomicCAS(memory, 0, 1)) {
    }
    atomicExch(memory, 0);
    for (int step = 8; step > 0; step /= 2)
        sum += __shfl_xor_sync(half, sum, step);
    assert(sum == sum_of_range(threadIdx.x & ~15, (threadIdx.x & ~15) + 16));
}

/* The low half must finish its operation, which does not name the high half, to set that free. */
CASE(lanes_that_are_not_named_are_not_awaited)
{
    unsigned lane = threadIdx.x % 32;
    volatile int *go = memory + threadIdx.x / 32;
    while (*go < (int)lane / 16) {
    }
    unsigned votes = __ballot_sync(0xffffu << (lane & 16), lane & 1);
    *go = 1;
    assert(votes == 0xaaaau << (lane & 16));
}

CASE(a_lane_may_poll_and_return)
{
    if (threadIdx.x == 5) {
        while (!atomicAdd(memory, 0)) {
        }
        return;
    }
    if (threadIdx.x == 40)
        atomicExch(memory, 1);
    assert(__ballot_sync(~0u, true) == (threadIdx.x < 32 ? ~(1u << 5) : ~0u));
}

/* Merrill and Garland's decoupled look-back. A state is a sum times four, plus its kind. */
CASE(decoupled_look_back)
{
    enum { OWN = 1, INCLUSIVE = 2 };
    __shared__ int tile, before;
    volatile int *states = memory + 1;
    if (threadIdx.x == 0)
        tile = atomicAdd(memory, 1);
    __syncthreads();
    if (threadIdx.x < 32) {
        if (threadIdx.x == 0)
            states[tile] = tile * 4 + OWN;
        int sum = 0;
        for (int at = tile - 1 - (int)threadIdx.x, whole = 0; !whole; at -= 32) {
            int state;
            do
                state = at < 0 ? INCLUSIVE : states[at];
            while (__any_sync(~0u, state == 0));
            whole = __ballot_sync(~0u, state & INCLUSIVE);
            sum += __reduce_add_sync(~0u, !whole || threadIdx.x < __ffs(whole) ? state / 4 : 0);
        }
        if (threadIdx.x == 0)
            states[tile] = ((before = sum) + tile) * 4 + INCLUSIVE;
    }
    __syncthreads();
    assert(before == sum_of_range(0, tile));
}

CASE(polls_before_different_warp_operations)
{
    while (atomicCAS(memory, 0, 1)) {
    }
    atomicExch(memory, 0);
    if (threadIdx.x < 16)
        memory[1] = __shfl_sync(~0u, threadIdx.x, 1); // Blamed.
    __syncwarp();                                     // Blamed.
}

CASE(polls_before_different_barriers)
{
    while (atomicCAS(memory, 0, 1)) {
    }
    atomicExch(memory, 0);
    if (threadIdx.x < 40) {
        memory[1] = 1;
        __syncthreads(); // Blamed.
    } else {
        __syncthreads(); // Blamed.
        memory[2] = 2;
    }
}
