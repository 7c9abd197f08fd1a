#define BUFFERS global int *out, global const int *in

// launch: 1 x 8
kernel void all_clear_what_the_leader_reads(BUFFERS)
{
    local int total;
    if (get_local_id(0) == 0)
        total = in[5];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        out[0] = total; // race
    total = 0; // race
}

// launch: 4 x 1
kernel void all_blocks_raise_what_the_first_reads(BUFFERS)
{
    if (get_group_id(0) == 0)
        out[1] = out[0]; // race
    out[0] = 1; // race
}

// launch: 2 x 8
kernel void equal_stores_in_a_loop(BUFFERS)
{
    local int size;
    for (int round = 0; round < 3; round++) {
        size = in[8];
        out[get_global_id(0)] += size;
    }
}

// launch: 2 x 8
kernel void flags_are_raised_many_times(BUFFERS)
{
    local int changed;
    for (int i = 1; i < 4; i++)
        if (in[i]) {
            changed = 1;
            out[0] = 1;
        }
}

// launch: 1 x 8
kernel void flag_is_cleared_without_a_barrier(BUFFERS)
{
    local int found;
    if (get_local_id(0) == 0)
        found = 0; // race
    if (in[get_local_id(0)] % 2 == 0)
        found = 1; // race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = found;
}

// launch: 2 x 8
kernel void flag_is_cleared_and_raised_in_rounds(BUFFERS)
{
    local int found;
    for (int round = 0; round < 3; round++) {
        if (get_local_id(0) == 0)
            found = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (in[get_local_id(0)] % 2 == 0)
            found = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] += found;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// launch: 1 x 16
kernel void scan_in_place(BUFFERS)
{
    local int cell[16];
    int t = get_local_id(0);
    cell[t] = in[t];
    for (int step = 1; step < 16; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = t >= step ? cell[t - step] : 0; // race
        cell[t] += left; // race
    }
    out[t] = cell[t];
}

// launch: 2 x 16
kernel void scan_between_two_arrays(BUFFERS)
{
    local int a[16], b[16];
    local int *from = a, *to = b;
    int t = get_local_id(0);
    from[t] = in[t];
    for (int step = 1; step < 16; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[t] = from[t] + (t >= step ? from[t - step] : 0);
        local int *other = from;
        from = to;
        to = other;
    }
    out[get_global_id(0)] = from[t];
}

// launch: 1 x 8
kernel void flag_is_cleared_while_others_test_it(BUFFERS)
{
    local int changed;
    int t = get_local_id(0), value = in[t];
    do {
        if (t == 0)
            changed = 0; // race
        barrier(CLK_LOCAL_MEM_FENCE);
        if (value > 0) {
            value /= 2;
            changed = 1;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[t] += changed; // race
    } while (++out[8 + t] < 3);
}

// launch: 1 x 8
static int neighbour(local int *cell, int value)
{
    cell[get_local_id(0)] = value; // race
    barrier(CLK_LOCAL_MEM_FENCE);
    return cell[get_local_id(0) ^ 1]; // race
}

kernel void helper_is_called_twice(BUFFERS)
{
    local int cell[8];
    out[get_local_id(0)] = neighbour(cell, neighbour(cell, in[get_local_id(0)]));
}

// launch: 1 x 8 fails
static void meet(void)
{
    barrier(CLK_LOCAL_MEM_FENCE); // divergence
}

kernel void helper_with_a_barrier_is_called_in_both_branches(BUFFERS)
{
    if (get_local_id(0) < 4) {
        out[get_local_id(0)] = 1;
        meet();
    } else {
        meet();
        out[get_local_id(0)] = 2;
    }
}

// launch: 1 x 8
kernel void reduction_leaves_the_loop_early(BUFFERS)
{
    local int cell[8];
    int t = get_local_id(0);
    cell[t] = in[t];
    for (int width = 4; width > t; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // divergence
        out[t] = width;
    }
}

// launch: 1 x 8
kernel void built_ins_pass_on_what_was_never_written(BUFFERS)
{
    local float cell[8];
    int t = get_local_id(0);
    if (t % 2)
        cell[t] = t;
    barrier(CLK_LOCAL_MEM_FENCE);
    float value = cell[t]; // uninitialized
    out[t] = convert_int_sat(fmax(sqrt(value), 1.0f));
}

// launch: 1 x 2
kernel void vector_load_takes_in_the_unwritten_tail(BUFFERS)
{
    local int cell[8];
    for (int i = get_local_id(0); i < 7; i += 2)
        cell[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 four = vload4(get_local_id(0), cell); // uninitialized
    out[get_local_id(0)] = four.x + four.y + four.z + four.w;
}

// launch: 1 x 63
kernel void vector_store_passes_the_end(BUFFERS)
{
    vstore4((int4)(1), get_local_id(0), out); // out-of-bounds
}

// launch: 1 x 8
kernel void bin_is_one_too_high(BUFFERS)
{
    local int bins[7];
    if (get_local_id(0) < 7)
        bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_local_id(0)]]); // out-of-bounds
}

// launch: 1 x 8
kernel void halo_is_copied_from_before_the_start(BUFFERS)
{
    local int tile[10];
    event_t copy = async_work_group_copy(tile, in - 1, 10, 0); // out-of-bounds
    wait_group_events(1, &copy);
    out[get_local_id(0)] = tile[get_local_id(0) + 2];
}

// launch: 1 x 4
// says: the read of tile[4][0] gets there by a subscript
kernel void row_runs_into_the_next(BUFFERS)
{
    local int tile[5][4];
    int t = get_local_id(0);
    for (int row = 0; row < 5; row++)
        tile[row][t] = t;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = tile[t][t + 1]; // out-of-bounds
}

// launch: 1 x 16
kernel void rows_are_walked_with_a_pointer(BUFFERS)
{
    local int tile[4][4];
    int t = get_local_id(0);
    (&tile[0][0])[t] = t;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = tile[t % 4][t / 4] + *(tile[0] + t) + (&tile[t / 4][4])[-1];
}

// launch: 1 x 4
kernel void member_runs_into_the_next(BUFFERS)
{
    struct { int values[3], count; } list = { { 1, 2, 3 }, 3 };
    out[get_local_id(0)] = list.values[get_local_id(0)]; // out-of-bounds
}

// launch: 2 x 16
kernel void compaction_takes_places_with_atomics(BUFFERS)
{
    local int count, base, kept[16];
    int t = get_local_id(0);
    if (t == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in[t] % 3 == 0)
        kept[atomic_inc(&count)] = t;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t == 0)
        base = atomic_add(out, count);
    barrier(CLK_LOCAL_MEM_FENCE);
    int value = kept[t];
    out[t < count ? 1 + base + t : 100 + get_global_id(0)] = select(0, value, t < count);
}

// launch: 1 x 8
kernel void unused_lane_divides_by_zero(BUFFERS)
{
    int2 pair = (int2)(8, 9) % (int2)(1, in[get_local_id(0)]); // division-by-zero
    out[get_local_id(0)] = pair.x;
}

// launch: 1 x 8
kernel void minimum_starts_from_nothing(BUFFERS)
{
    int least;
    for (int i = 0; i < 4; i++)
        least = min(least, in[i]); // uninitialized
    out[get_local_id(0)] = least;
}

// launch: 1 x 8
kernel void comparison_goes_out(BUFFERS)
{
    local int cell[8];
    if (in[0])
        cell[0] = 1;
    out[get_local_id(0)] = cell[get_local_id(0)] > 3; // uninitialized
}

// launch: 2 x 8
kernel void atomic_total_is_read_by_another_block(BUFFERS)
{
    atomic_add(out, 1); // race
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_global_id(0) == 15)
        out[1] = out[0]; // race
}

// launch: 1 x 8
kernel void units_own_the_components_of_a_vector(BUFFERS)
{
    local int4 pairs[4];
    int id = get_local_id(0);
    if (id % 2) {
        pairs[id / 2].wx = (int2)(id, 1);
        out[id] = pairs[id / 2].xw.y;
    } else {
        pairs[id / 2].y = id;
        out[id] = pairs[id / 2].y++;
    }
}

// launch: 1 x 2
kernel void units_share_a_component_of_a_vector(BUFFERS)
{
    if (get_local_id(0))
        ((global int4 *)out)->xy = (int2)(1, 2); // race
    else
        ((global int4 *)out)->y = 3; // race
}
