#define BUFFERS int *out, const int *in

// launch: 1 x 64
__global__ void last_warp_of_a_reduction_is_not_volatile(BUFFERS)
{
    __shared__ int cell[64];
    int t = threadIdx.x;
    cell[t] = in[t];
    __syncthreads();
    for (int width = 32; width > 0 && t < 32; width /= 2)
        cell[t] += cell[t + width]; // race
    if (t == 0)
        *out = cell[0];
}

// launch: 2 x 96
__global__ void warps_hand_their_sums_to_the_first(BUFFERS)
{
    __shared__ int sums[32];
    int value = in[threadIdx.x], lane = threadIdx.x % 32;
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_down_sync(~0u, value, step);
    if (lane == 0)
        sums[threadIdx.x / 32] = value;
    __syncthreads();
    value = sums[lane];
    for (int step = 2; step > 0; step /= 2) {
        int other = __shfl_down_sync(~0u, value, step);
        if (lane + step < 3)
            value += other;
    }
    if (threadIdx.x == 0)
        atomicAdd(out, value);
}

// launch: 1 x 96
__global__ void first_warp_adds_sums_of_warps_that_do_not_exist(BUFFERS)
{
    __shared__ int sums[32];
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = 1;
    __syncthreads();
    int value = sums[threadIdx.x % 32]; // uninitialized
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_xor_sync(~0u, value, step);
    if (threadIdx.x == 0)
        *out = value;
}

// launch: 1 x 64
__global__ void counting_barrier_orders_memory(BUFFERS)
{
    __shared__ int cell[64];
    cell[threadIdx.x] = in[threadIdx.x];
    int odd = __syncthreads_count(threadIdx.x & 1);
    out[threadIdx.x] = cell[63 - threadIdx.x] + odd;
}

// launch: 2 x 8
__global__ void maximum_by_compare_and_swap(BUFFERS)
{
    int seen = atomicAdd(out, 0), wanted = in[threadIdx.x + 8 * blockIdx.x];
    while (seen < wanted)
        seen = atomicCAS(out, seen, wanted) == seen ? wanted : atomicAdd(out, 0);
}

// launch: 1 x 8 shared 64
__global__ void parts_of_dynamic_memory_overlap(BUFFERS)
{
    extern __shared__ int keys[];
    short *values = (short *)(keys + 7);
    keys[threadIdx.x] = 1000 + threadIdx.x; // race
    values[threadIdx.x] = 1; // race
}

// launch: 2 x 32
__global__ void vector_load_is_misaligned(BUFFERS)
{
    int4 four = *(const int4 *)(in + 2); // out-of-bounds
    out[blockIdx.x * 32 + threadIdx.x] = four.x + four.w;
}

// launch: 1 x 32
__global__ void read_only_load_passes_the_end(BUFFERS)
{
    out[threadIdx.x] = __ldg(in + 4065 + threadIdx.x); // out-of-bounds
}

// launch: 1 x 64 fails
__global__ void mask_names_lanes_that_wait_for_the_block(BUFFERS)
{
    if (threadIdx.x < 16)
        out[threadIdx.x] = __shfl_sync(~0u, 1, 0); // divergence
    __syncthreads();
}

// launch: 1 x 32
__global__ void float_total_is_not_cleared(BUFFERS)
{
    __shared__ float total;
    atomicAdd(&total, 1.0f); // uninitialized
    __syncthreads();
    out[threadIdx.x] = total;
}

// launch: 1 x 32
__global__ void vote_on_what_was_never_written(BUFFERS)
{
    __shared__ int cell[32];
    if (threadIdx.x < 31)
        cell[threadIdx.x] = 1;
    unsigned votes = __ballot_sync(~0u, cell[threadIdx.x]); // uninitialized
    if (threadIdx.x == 0)
        *out = votes;
}

// launch: 1 x 32
__global__ void votes_of_idle_lanes_are_masked_out(BUFFERS)
{
    __shared__ int cell[32];
    if (threadIdx.x < 8)
        cell[threadIdx.x] = 1;
    out[threadIdx.x] = __ballot_sync(~0u, cell[threadIdx.x]) & 0xff;
}

// launch: 1 x 4
// says: the write of tile[0][5]
__global__ void halo_goes_before_its_row(BUFFERS)
{
    __shared__ int tile[5][6];
    tile[threadIdx.x + 1][in[0] - 1] = 1; // out-of-bounds
}
