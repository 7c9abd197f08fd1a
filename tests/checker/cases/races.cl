#define BUFFERS global int *out, global const int *in

// launch: 1 x 16
// says: the write of part[1][0] by unit (4, 0, 0) of block (0, 0, 0) races with a read on line
// says: total += part[s][lane];
// says: a barrier is missing after the read on line 16 and before the write on line 12 in the loop
kernel void next_round_overwrites(BUFFERS)
{
    local int part[4][4];
    int lane = get_local_id(0) % 4, slice = get_local_id(0) / 4;
    for (int round = 0; round < in[3]; round++) {
        part[slice][lane] = in[round] + slice; // race
        barrier(CLK_LOCAL_MEM_FENCE);
        int total = 0;
        for (int s = 0; s < 4 && slice == 0; s++)
            total += part[s][lane]; // race
        out[get_local_id(0)] += total;
    }
}

// launch: 2 x 8
// says: a barrier is missing after the write on line 27 and before the read on line 28
kernel void read_runs_ahead_of_its_write(BUFFERS)
{
    local int cell[8];
    int t = get_local_id(0);
    cell[t] = in[t]; // race
    out[get_global_id(0)] = cell[7 - t]; // race
}

// launch: 1 x 8
// says: both units run this write
kernel void writes_collide(BUFFERS)
{
    out[get_local_id(0) / 2] = get_local_id(0); // race
}

// launch: 4 x 1
// says: a block's barrier cannot order two blocks
kernel void blocks_write_one_place(BUFFERS)
{
    if (get_group_id(0) == 1)
        out[3] = 5; // race
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_group_id(0) == 3)
        out[3] = 6; // race
}

// launch: 3 x 8
kernel void equal_stores(BUFFERS)
{
    local int size;
    size = in[8];
    out[0] = size;
}

// launch: 3 x 8 benign
// says: the units store the same value
kernel void equal_stores_on_request(BUFFERS)
{
    out[0] = 1; // race
}

// launch: 1 x 2
kernel void equal_store_then_another(BUFFERS)
{
    out[0] = 1; // race
    if (get_local_id(0) == 1)
        out[0] = 2; // race
}

// launch: 1 x 2
kernel void write_of_the_value_that_was_read(BUFFERS)
{
    if (get_local_id(0) == 0)
        out[1] = out[0]; // race
    else
        out[0] = 0; // race
}

// launch: 1 x 8
// says: unless they are meant to be one atomic operation
kernel void increments_collide(BUFFERS)
{
    out[0] += 1; // race
}

// launch: 1 x 8
kernel void last_of_many_readers_writes(BUFFERS)
{
    int seen = out[0]; // race
    if (get_local_id(0) == 7)
        out[0] = seen + 1; // race
}

// launch: 1 x 8
// says: races with an atomic write
kernel void total_is_read_too_early(BUFFERS)
{
    local int total;
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, 2); // race
    if (get_local_id(0) == 7)
        out[0] = total; // race
}

// launch: 1 x 8
kernel void counter_is_cleared_without_a_barrier(BUFFERS)
{
    local int count;
    if (get_local_id(0) == 0)
        count = 0; // race
    atomic_inc(&count); // race
}

// launch: 1 x 4
kernel void read_before_own_atomic(BUFFERS)
{
    if (get_local_id(0) == 0)
        out[1] = out[0]; // race
    atomic_inc(out); // race
}

// launch: 1 x 8
// says: lacks CLK_GLOBAL_MEM_FENCE
kernel void barrier_fences_the_wrong_memory(BUFFERS)
{
    int t = get_local_id(0);
    out[t] = t + 1; // race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[8 + t] = out[7 - t]; // race
}

// launch: 1 x 8
kernel void fence_is_no_barrier(BUFFERS)
{
    volatile local int cell[8];
    int t = get_local_id(0);
    cell[t] = t; // race
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[t] = t ? cell[t - 1] : 0; // race
}

// launch: 1 x 2
// says: byte 3 of out[0]
kernel void byte_overlaps_a_word(BUFFERS)
{
    if (get_local_id(0) == 0)
        out[0] = 7; // race
    else
        ((global char *)out)[3] = 1; // race
}

// launch: 1 x 4
kernel void vectors_overlap(BUFFERS)
{
    vstore4((int4)get_local_id(0), 0, out + 3 * get_local_id(0)); // race
}

void step(local int *to, local const int *from, int t, int distance)
{
    to[t] = from[t] + (t >= distance ? from[t - distance] : 0);
}

// launch: 3 x 16
kernel void buffers_take_turns(BUFFERS)
{
    local int first[16], second[16];
    local int *from = first, *to = second;
    int t = get_local_id(0);
    from[t] = in[t];
    for (int distance = 1; distance < 16; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        step(to, from, t, distance);
        local int *swap = from;
        from = to;
        to = swap;
    }
    out[get_global_id(0)] = from[t];
    ((global short *)out)[200 + get_global_id(0)] = t;
}

// launch: 4 x 8
kernel void lock_with_fences(BUFFERS)
{
    while (atomic_cmpxchg(out, 0, 1) != 0) {}
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    out[1] += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(out, 0);
}

// launch: 4 x 8
kernel void lock_without_fences(BUFFERS)
{
    while (atomic_cmpxchg(out, 0, 1) != 0) {}
    out[1] += 1; // race
    atomic_xchg(out, 0);
}

// launch: 2 x 1
kernel void release_covers_only_what_came_before(BUFFERS)
{
    global atomic_int *flag = (global atomic_int *)out;
    if (get_group_id(0) == 0) {
        out[1] = 1;
        atomic_store_explicit(flag, 1, memory_order_release);
        out[2] = 2; // race
    } else if (atomic_load_explicit(flag, memory_order_acquire)) {
        out[3] = out[1];
        out[4] = out[2]; // race
    }
}

// launch: 2 x 64
kernel void collectives_and_copies(BUFFERS)
{
    local int tile[64], cell[64];
    int t = get_local_id(0);
    event_t copied = async_work_group_copy(tile, in, 64, 0);
    wait_group_events(1, &copied);
    cell[t] = work_group_scan_inclusive_add(tile[63 - t]) + sub_group_reduce_max(t);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = cell[t ^ 1] + work_group_broadcast(t, 3);
}
